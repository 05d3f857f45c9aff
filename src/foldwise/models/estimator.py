"""Any model as a scikit-learn estimator."""

from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from foldwise.datasets.typing.target import MOST_NUMERIC_CLASSES
from foldwise.errors import StudyError, suggest
from foldwise.models.build import build
from foldwise.models.features import Features, as_frame, column_names, labels, moments
from foldwise.models.lookup import Lookup
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import labels_of
from foldwise.records.sample import Sample
from foldwise.records.table import Table
from foldwise.settings.base import Task

MOST_COPIES = 100
"""Whole-number weights count as copies of their rows, up to this mean."""
_USUAL = {"model": None, "task": None, "study": None, "random_state": 1}
"""The parameters that are no settings of a model, with the values that go without saying."""


def estimator(
    model: str, *, task: Task | None = None, study: str | Path | None = None, random_state: Any = 1, **settings: Any
) -> "Classifier | Regressor":
    """The model that a study would call `model`, such as `forest` or `bagging-tree`, ready to `fit`.

    `settings` are those of the study file, for the model or for one inside it. `study` is a study file whose own
    names and settings apply. Without a `task`, a model that can classify is a classifier.
    """
    if task not in (None, *_BY_TASK):
        raise StudyError(f"task: found {task!r}. {suggest(task, _BY_TASK)}")
    lookup = Lookup(model, study, settings)
    tasks = [each for each in _BY_TASK if lookup.does(each)]
    if not tasks or task not in (None, *tasks):
        raise StudyError(f"'{model}' does not do {task or 'any task'}. Choose other models.")
    return _BY_TASK[task or tasks[0]](model, task=task, study=study, random_state=random_state, **settings)


class _Estimator(BaseEstimator):
    """After `fit`, `model_` is the fitted model, `recipe_` its full settings, and `chosen_` what tuning chose."""

    TASK: ClassVar[Task]

    def __init__(
        self,
        model: str = "tree",
        *,
        task: Task | None = None,
        study: str | Path | None = None,
        random_state: Any = 1,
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
        given = [f"{key}={value!r}" for key, value in params if key != "model" and value is not _USUAL.get(key, ...)]
        return f"estimator({', '.join([repr(self.model), *given])})"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None) -> Self:
        """Inner splits keep `groups` together, and run forward in `time`."""
        lookup, frame = Lookup(self.model, self.study, self._settings), as_frame(X)
        if self.study is not None and y is not None:
            check_consistent_length(frame, y, sample_weight, groups, time)
            rows, y = labels(y, lookup.source)
            frame = frame.iloc[rows]
            sample_weight, groups, time = (_of_rows(each, rows) for each in (sample_weight, groups, time))
        y = validate_data(self, y=y, y_numeric=self.TASK == "regression")
        validate_data(self, frame, y, skip_check_array=True)
        check_consistent_length(frame, y)
        sample = _sample(_check_sample_weight(sample_weight, frame, dtype=np.float64, ensure_non_negative=True))
        names = column_names(frame)
        unread, self._aside = lookup.unread_columns(names), lookup.score_columns(names)
        self._features = Features.learn(frame, lookup.source, unread, lookup.categorical_columns(names))
        codes, self._classes = self._target(y)
        table = replace(self._table(frame, groups, time), y=codes)
        self.recipe_, self._cut = lookup.recipe(table), None if table.is_regression else lookup.cut(table)
        state = self.random_state
        seed = int(state) if isinstance(state, Integral) else int(check_random_state(state).randint(2**31))
        self.model_ = build(self.recipe_).fit(table, sample, seed)
        self.chosen_, self._prior = self.model_.chosen, sample.prior(table)
        return self

    def _target(self, y: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
        raise NotImplementedError

    def _table(self, frame: pd.DataFrame, groups: Any, time: Any) -> Table:
        check_consistent_length(frame, groups, time)
        x, columns = self._features(frame), self._features.columns
        names = [column.name for column in columns]
        table = Table(
            x,
            np.zeros(len(x), np.int64),
            columns,
            self._classes,
            groups=None if groups is None else pd.factorize(pd.Series(groups), use_na_sentinel=False)[0],
            time=None if time is None else moments(time, self._features.parser.source),
            aside={name: x[:, j] for j, name in enumerate(names) if name in self._aside},
        )
        return (
            table.with_columns([j for j, name in enumerate(names) if name not in table.aside]) if table.aside else table
        )

    def _scored(self, X: Any, groups: Any, time: Any) -> tuple[Table, Floats]:
        check_is_fitted(self, "model_")
        frame = X if isinstance(X, pd.DataFrame) else as_frame(X)
        validate_data(self, frame, reset=False, skip_check_array=True)
        table = self._table(as_frame(frame), groups, time)
        return table, self.model_.predict(table, np.arange(len(frame)))


class Classifier(ClassifierMixin, _Estimator):
    TASK = "classification"

    def _target(self, y: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
        if y.dtype.kind in "iuf" and ((y % 1).any() or (not self.task and len(np.unique(y)) > MOST_NUMERIC_CLASSES)):
            otherwise = "" if (y % 1).any() else ", or task='classification' if these are classes"
            raise StudyError(
                f"y looks continuous, but this is a classifier. Make it with task='regression'{otherwise}."
            )
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return codes, tuple(map(str, self.classes_))

    def predict_proba(self, X: Any, groups: Any = None, time: Any = None) -> Floats:
        """`groups` and `time` serve `fusion`, which takes each row alone without them."""
        _, scores = self._scored(X, groups, time)
        return scores if self.model_.calibrated else scores / scores.sum(axis=1, keepdims=True)

    def predict(self, X: Any, groups: Any = None, time: Any = None) -> np.ndarray:
        """A tie goes to the class that was commonest in training."""
        table, scores = self._scored(X, groups, time)
        if self._cut is None or not self.model_.calibrated or self.model_.has_threshold:
            return self.classes_[labels_of(self.model_, table, np.arange(len(table)), scores, self._prior)]
        positive, threshold = self._cut
        return self.classes_[np.where(scores[:, positive] > threshold, positive, 1 - positive)]


class Regressor(RegressorMixin, _Estimator):
    TASK = "regression"

    def _target(self, y: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
        return y.astype(np.float64), ()

    def predict(self, X: Any) -> Floats:
        return self._scored(X, None, None)[1][:, 0]


_BY_TASK: dict[Task, type[Classifier | Regressor]] = {"classification": Classifier, "regression": Regressor}


def _of_rows(values: Any, rows: Ints) -> Any:
    return None if values is None else pd.Series(values).iloc[rows]


def _sample(weights: Floats) -> Sample:
    rows = np.flatnonzero(weights)
    weights = weights[rows]
    if not len(rows):
        raise ValueError("sample_weight is zero for every row. Give at least one row some weight.")
    if not (weights % 1).any() and weights.mean() <= MOST_COPIES:
        return Sample(rows, weights.astype(np.int64), np.ones(len(rows)))
    return Sample.of(rows).reweighted(weights)
