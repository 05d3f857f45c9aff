"""Any model as a scikit-learn estimator."""

from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise.datasets.typing.target import MOST_NUMERIC_CLASSES
from foldwise.errors import StudyError, suggest
from foldwise.learners.encoding import EncodedLearner
from foldwise.models.build import build
from foldwise.models.fitting import final_seed
from foldwise.models.inputs import (
    Names,
    RowFacts,
    as_categories,
    as_frame,
    as_numbers,
    column_names,
    has_names,
    typed_features,
)
from foldwise.models.lookup import Lookup
from foldwise.models.study_data import StudyDataset, audited_features, dataset_of, study_datasets
from foldwise.models.x_reader import XReader, warn_of
from foldwise.records.arrays import Floats
from foldwise.records.learner import labels_of
from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.settings.base import TaskName
from foldwise.settings.datasets import Source

_USUAL = {"model": None, "task": None, "study": None, "random_state": "study"}
"""The parameters that are no settings of a model, with the values that go without saying."""


def estimator(
    model: str,
    *,
    task: TaskName | None = None,
    study: str | Path | None = None,
    random_state: Any = "study",
    **settings: Any,
) -> "Classifier | Regressor":
    """The model that a study would call `model`, such as `forest` or `bagging-tree`, ready to `fit`.

    `settings` are those of the study file, for the model or for one inside it. `study` is a study file whose own
    names, settings, columns and seed apply. Without a `task` from you or from the study's data, a model that can
    classify is a classifier.
    """
    if task not in (None, *_BY_TASK):
        raise StudyError(f"task: found {task!r}. {suggest(task, _BY_TASK)}")
    lookup = Lookup(model, study, settings)
    tasks = [each for each in _BY_TASK if lookup.does(each)]
    if not tasks or task not in (None, *tasks):
        raise StudyError(f"'{model}' does not do {task or 'any task'}. Choose other models.")
    if task is None and study is not None and len(tasks) > 1:
        found = {each.prepared.summary.task for each in study_datasets(lookup.catalogue.study, settings.get("dataset"))}
        task = found.pop() if len(found) == 1 else None
    return _BY_TASK[task or tasks[0]](model, task=task, study=study, random_state=random_state, **settings)


class _Estimator(BaseEstimator):
    """After `fit`, `model_` is the fitted model, `recipe_` its full settings, and `chosen_` what tuning chose."""

    TASK: ClassVar[TaskName]
    _classes: tuple[str, ...]

    def __init__(
        self,
        model: str = "tree",
        *,
        task: TaskName | None = None,
        study: str | Path | None = None,
        random_state: Any = "study",
        **settings: Any,
    ) -> None:
        self.model = model
        self.task = task
        self.study = study
        self.random_state = random_state
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, also the settings that were not given, where they make a model."""
        params = super().get_params(deep=False) | self._settings
        try:
            return Lookup(self.model, self.study, self._settings).settings() | params if deep else params
        except (ValueError, TypeError):
            return params

    def set_params(self, **params: Any) -> Self:
        """As elsewhere in scikit-learn, `fit` checks the values."""
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_settings", {}):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self._settings[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name.strip("_") == name and name not in _USUAL and not callable(value):
            self._settings = self._settings | {name: value}
        else:
            super().__setattr__(name, value)

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        params = self.get_params(deep=False).items()
        given = [
            f"{key}={value!r}" for key, value in params if key != "model" and repr(value) != repr(_USUAL.get(key, ...))
        ]
        return f"estimator({', '.join([repr(self.model), *given])})"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None) -> Self:
        """Inner splits keep `groups` together, and run forward in `time`."""
        lookup, frame = Lookup(self.model, self.study, self._settings), as_frame(X)
        y = validate_data(self, y=y) if self.study is None or y is None else column_or_1d(y)
        check_consistent_length(frame, y, sample_weight, groups, time)
        dataset, names = self._learn_columns(frame, lookup)
        given = RowFacts(sample_weight, groups, time)
        if self.study is not None:
            given = given if dataset is None else dataset.with_its_columns(given, frame, names)
            rows = np.flatnonzero(~np.isnan(self._known(y, lookup.source)) & given.have_weight(len(y)))
            frame, y, given = (frame, y, given) if len(rows) == len(y) else (frame.iloc[rows], y[rows], given.at(rows))
        codes = self._target(y, None if self.study is None else lookup.source)
        table = replace(self._reader.table(frame, self._classes, given.groups, given.time), y=codes)
        table = table if dataset is None else dataset.completed(table, given)
        sample = given.sample(frame).with_case_weights(table)
        self.recipe_ = lookup.recipe(table, () if dataset is None else dataset.prepared.summary.left_out)
        learner = build(self.recipe_)
        self._encodes = isinstance(learner, EncodedLearner)
        model, self._prior = learner.fit(self._laid_out(table), sample, self._seed(lookup)), sample.prior(table)
        self.model_, self.chosen_ = lookup.decided(model, table, self._prior), model.chosen
        return self

    def _learn_columns(self, frame: pd.DataFrame, lookup: Lookup) -> tuple[StudyDataset | None, Names]:
        """Settle which columns are read, and as what. Returns the study's dataset that X is, and X's names."""
        study, named, names, dataset = lookup.catalogue.study, has_names(frame), column_names(frame), None
        if self.study is None:
            features, findings = typed_features(frame, names, lookup.score_columns())
        elif dataset := dataset_of(study, self._settings.get("dataset"), names if named else None, len(names)):
            lookup.use(dataset.settings, dataset.prepared.summary.positive)
            features, findings = dataset.prepared.features, dataset.findings()
            names = names if named else dataset.names_of_array(len(names)) or names
        else:
            features, findings = audited_features(frame, names, study, lookup.source)
        warn_of(findings)
        features = features.with_scores(lookup.score_columns())
        places = features.places(names, "X")
        self._reader = XReader(features, lookup.source, frame.columns, places, named or dataset is not None)
        self.n_features_in_ = len(names)
        if named:
            self.feature_names_in_ = frame.columns.to_numpy(object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return dataset, names

    def _laid_out(self, table: Table) -> Table:
        """Column-major, but for a learner that copies the rows anyway as it encodes them."""
        return table if self._encodes else table.with_features(table.x, table.columns)

    def _seed(self, lookup: Lookup) -> Seed:
        """With a study, the same training rows give the model of its first split."""
        state = lookup.catalogue.study.top.seed if isinstance(self.random_state, str) else self.random_state
        seed = int(state) if isinstance(state, Integral) else int(check_random_state(state).randint(2**31))
        return seed if self.study is None else final_seed(seed)

    def _known(self, y: np.ndarray, source: Source) -> Floats:
        """NaN where a study would find no target."""
        raise NotImplementedError

    def _target(self, y: np.ndarray, source: Source | None) -> np.ndarray:
        """The table's `y`. With a `source`, the target is read as a study reads it."""
        raise NotImplementedError

    def _scored(self, X: Any, groups: Any, time: Any) -> tuple[Table, Floats]:
        check_is_fitted(self, "model_")
        frame = as_frame(X)
        check_consistent_length(frame, groups, time)
        table = self._laid_out(self._reader.table(frame, self._classes, groups, time))
        return table, self.model_.predict(table, np.arange(len(table)))


class Classifier(ClassifierMixin, _Estimator):
    TASK = "classification"

    def _known(self, y: np.ndarray, source: Source) -> Floats:
        return as_categories(y, str(source.target or "y"), source).values

    def _target(self, y: np.ndarray, source: Source | None) -> np.ndarray:
        y = pd.Series(y).infer_objects().to_numpy() if y.dtype == object else y
        many = y.dtype.kind in "iuf" and not self.task and len(np.unique(y)) > MOST_NUMERIC_CLASSES
        if y.dtype.kind in "iuf" and ((y % 1).any() or many):
            otherwise = "" if (y % 1).any() else ", or task='classification' if these are classes"
            raise StudyError(
                f"y looks continuous, but this is a classifier. Make it with task='regression'{otherwise}."
            )
        if y.dtype.kind not in "biu":
            check_classification_targets(y)
        if source is None:
            labels, codes = np.unique(y, return_inverse=True)
            self._classes = tuple(map(str, labels))
        else:
            typed = as_categories(y, str(source.target or "y"), source)
            codes, self._classes = typed.values.astype(np.int64), typed.levels
            labels = y[np.unique(codes, return_index=True)[1]]
        # The table's classes are in a study's order, and `classes_` in scikit-learn's.
        self._labels, self._order = labels, np.argsort(labels)
        self.classes_ = labels[self._order]
        return codes

    def predict_proba(self, X: Any, groups: Any = None, time: Any = None) -> Floats:
        """`groups` and `time` serve `fusion`, which takes each row alone without them."""
        scores = self._scored(X, groups, time)[1][:, self._order]
        return scores if self.model_.calibrated else scores / scores.sum(axis=1, keepdims=True)

    def predict(self, X: Any, groups: Any = None, time: Any = None) -> np.ndarray:
        """A tie goes to the class that was commonest in training."""
        table, scores = self._scored(X, groups, time)
        return self._labels[labels_of(self.model_, table, np.arange(len(table)), scores, self._prior)]


class Regressor(RegressorMixin, _Estimator):
    TASK = "regression"

    def _known(self, y: np.ndarray, source: Source) -> Floats:
        return as_numbers(y, str(source.target or "y"), source)

    def _target(self, y: np.ndarray, source: Source | None) -> np.ndarray:
        self._classes = ()
        return y.astype(np.float64) if source is None else self._known(y, source)

    def predict(self, X: Any) -> Floats:
        return self._scored(X, None, None)[1][:, 0]


_BY_TASK: dict[TaskName, type[Classifier | Regressor]] = {"classification": Classifier, "regression": Regressor}
