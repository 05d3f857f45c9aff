"""The one adapter for estimators with scikit-learn's interface."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.errors import StudyError
from foldwise.learners.encoding import Encoded, EncodedLearner
from foldwise.learners.foreign.classes import Numbering
from foldwise.learners.foreign.margins import is_saturated, squeezed, unsaturated
from foldwise.learners.foreign.parts import is_a, params_of, parts_of
from foldwise.learners.foreign.raw_frame import frame_of, keep_to
from foldwise.learners.foreign.seeding import seeded_globals, tame
from foldwise.learners.prior import Prior
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model, check_probabilities
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table
from foldwise.settings.base import TaskName

_TASKS: dict[str, tuple[TaskName, ...]] = {"classifier": ("classification",), "regressor": ("regression",)}

Inputs = Callable[[Table, Ints], Any]
"""Gives some rows as the X that an estimator takes."""


def tasks_of(estimator: Any) -> tuple[TaskName, ...]:
    tagged = hasattr(estimator, "__sklearn_tags__")
    if declared := estimator.__sklearn_tags__().estimator_type if tagged else getattr(estimator, "_estimator_type", ""):
        return _TASKS.get(declared, ())
    scores = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    return ("classification",) if scores else ("classification", "regression")


@dataclass(frozen=True)
class Adapter(EncodedLearner):
    """Hands a new estimator the encoded rows."""

    path: str
    make: Callable[[], Any]

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        return fit_estimator(self.path, self.make(), data.encoding, data.x, data.table, data.sample, seed)


@dataclass(frozen=True)
class FrameAdapter:
    """Hands a new estimator the columns by name, as they were typed."""

    path: str
    make: Callable[[], Any]

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        estimator, frame = self.make(), frame_of(table, sample.rows)
        keep_to(estimator, table)
        try:
            return fit_estimator(self.path, estimator, frame_of, frame, table, sample, seed)
        except StudyError:
            raise
        except Exception as error:
            raise StudyError(
                "the estimator got a DataFrame with the columns as they are, text and gaps included, and failed on "
                "it. If it needs a matrix of numbers, give the model `input: encoded`. "
                f"{type(error).__name__}: {error}"
            ) from error


def fit_estimator(path: str, estimator: Any, inputs: Inputs, x: Any, table: Table, sample: Sample, seed: Seed) -> Model:
    """Fit on `x`, which holds the sample's rows and no others, with the classes among them as 0, 1, …"""
    task = table.task.name
    if task not in tasks_of(estimator):
        raise StudyError(
            f"'{path}' does not do {task}, which the target calls for. "
            "Choose another estimator, or set the dataset's `task`."
        )
    weighs = _weighs(estimator)
    picks = np.flatnonzero(sample.mass) if weighs else _copies(sample, seed)
    rows, mass = sample.rows[picks], sample.mass[picks]
    more: dict[str, Any] = {"sample_weight": mass} if weighs and (mass != 1).any() else {}
    if is_a(params_of(estimator).get("cv"), "GroupsConsumerMixin"):
        more["groups"] = rows if table.groups is None else table.groups[rows]
    y, numbering = table.y[rows], None
    if not table.is_regression:
        present, y = np.unique(y, return_inverse=True)
        if len(present) == 1:
            return Prior().fit(table, sample, seed)
        numbering = Numbering(table.classes, present)
        numbering.renumber_params(estimator)
    tame(estimator, seed)
    with seeded_globals(seed):
        estimator.fit(_picked(x, picks), y, **more)
    if numbering is None:
        return AdaptedModel(inputs, estimator, seed)
    method = next(name for name in ("predict_proba", "decision_function", "predict") if hasattr(estimator, name))
    return AdaptedClassifier(inputs, estimator, seed, numbering, method)


def _picked(x: Any, picks: Ints) -> Any:
    return x[picks] if isinstance(x, np.ndarray) else x.take(picks).reset_index(drop=True)


def _weighs(estimator: Any) -> bool:
    """Whether `fit` takes weights, and so do those of the models to which it would hand them on."""
    models = [part for part in parts_of(estimator).values() if hasattr(part, "predict") and hasattr(part, "fit")]
    return all("sample_weight" in inspect.signature(model.fit).parameters for model in models)


def _copies(sample: Sample, seed: Seed) -> Ints:
    """Positions in the sample that stand for its counts and weights."""
    if np.ptp(sample.weights) == 0:
        return np.arange(len(sample)).repeat(sample.counts)
    return generator(seed, "resample").choice(len(sample), sample.size, p=sample.mass / sample.mass.sum())


@dataclass(frozen=True, eq=False)
class AdaptedModel(Model):
    inputs: Inputs
    estimator: Any
    seed: Seed

    def predict(self, table: Table, rows: Ints) -> Floats:
        return self._numbers("predict", table, rows)

    def _answer(self, method: str, table: Table, rows: Ints) -> Any:
        with seeded_globals(self.seed):
            return getattr(self.estimator, method)(self.inputs(table, rows).copy())

    def _numbers(self, method: str, table: Table, rows: Ints) -> Floats:
        return np.asarray(self._answer(method, table, rows), np.float64).reshape(len(rows), -1)

    @property
    def size(self) -> float:
        if hasattr(self.estimator, "tree_"):
            return float(self.estimator.tree_.node_count)
        stored = getattr(self.estimator, "coef_", getattr(self.estimator, "support_vectors_", None))
        return float("nan") if stored is None else float(np.size(stored))


@dataclass(frozen=True, eq=False)
class AdaptedClassifier(AdaptedModel):
    """Its labels are those of the estimator's `predict`, and its scores those of `method`."""

    numbering: Numbering
    method: str

    def predict(self, table: Table, rows: Ints) -> Floats:
        scores = np.zeros((len(rows), table.outputs))
        if self.labels_only:
            scores[np.arange(len(rows)), self._labels(table, rows)] = 1
            return scores
        own = getattr(self.estimator, "classes_", None)
        classes = self.numbering.present if own is None else self.numbering.codes(own)
        found = self._probabilities(table, rows) if self.calibrated else squeezed(self._margins(table, rows))
        if found.shape[1] != len(classes):
            raise ValueError(f"{self.method} should give {len(classes)} columns, not {found.shape[1]}")
        scores[:, classes] = found
        return scores

    def own_labels(self, table: Table, rows: Ints, scores: Floats) -> Ints | None:
        return None if self.labels_only else self._labels(table, rows)

    def _labels(self, table: Table, rows: Ints) -> Ints:
        labels = self.numbering.codes(self._answer("predict", table, rows))
        if len(labels) != len(rows):
            raise ValueError(f"predict should give {len(rows)} labels, not {len(labels)}")
        return labels

    def _margins(self, table: Table, rows: Ints) -> Floats:
        margins = self._numbers("decision_function", table, rows)
        return np.hstack([-margins, margins]) if margins.shape[1] == 1 else margins

    def _probabilities(self, table: Table, rows: Ints) -> Floats:
        probabilities = self._numbers("predict_proba", table, rows)
        check_probabilities(probabilities)
        if probabilities.shape[1] == 2 and hasattr(self.estimator, "decision_function") and is_saturated(probabilities):
            return unsaturated(probabilities, self._margins(table, rows))
        return probabilities

    @property
    def calibrated(self) -> bool:
        return self.method == "predict_proba"

    @property
    def labels_only(self) -> bool:
        return self.method == "predict"

    @property
    def has_threshold(self) -> bool:
        return any(is_a(part, "BaseThresholdClassifier") for part in parts_of(self.estimator).values())
