"""The one adapter for estimators with scikit-learn's interface."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.datasets.reading.names import require
from foldwise.errors import StudyError
from foldwise.learners.encoding import Encoded, EncodedLearner, Encoding
from foldwise.learners.posteriors import softmax, widened
from foldwise.learners.prior import Prior
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model, check_probabilities
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed, derive, generator
from foldwise.records.table import Table
from foldwise.settings.base import Task

_TASKS: dict[str, tuple[Task, ...]] = {"classifier": ("classification",), "regressor": ("regression",)}


class ClassWeights(dict[str, Any]):
    """A `class_weight` from a study, whose keys are the labels as typed."""


def tasks_of(estimator: Any) -> tuple[Task, ...]:
    tagged = hasattr(estimator, "__sklearn_tags__")
    if declared := estimator.__sklearn_tags__().estimator_type if tagged else getattr(estimator, "_estimator_type", ""):
        return _TASKS.get(declared, ())
    scores = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    return ("classification",) if scores else ("classification", "regression")


@dataclass(frozen=True)
class Adapter(EncodedLearner):
    """Hands a new estimator the sample's rows and no others, encoded, with the classes that it holds as 0, 1, …"""

    path: str
    make: Callable[[], Any]

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        table, estimator = data.table, self.make()
        task = "regression" if table.is_regression else "classification"
        if task not in tasks_of(estimator):
            raise StudyError(
                f"'{self.path}' does not do {task}, which the target calls for. "
                "Choose another estimator, or set the dataset's `task`."
            )
        _tame(estimator, seed)
        weighs = "sample_weight" in inspect.signature(estimator.fit).parameters
        picks = np.flatnonzero(data.sample.mass) if weighs else _copies(data.sample, seed)
        mass = data.sample.mass[picks]
        weights = {"sample_weight": mass} if weighs and (mass != 1).any() else {}
        if table.is_regression:
            estimator.fit(data.x[picks], data.y[picks], **weights)
            return AdaptedModel(data.encoding, estimator, "predict", None, 1)
        present, y = np.unique(data.y[picks], return_inverse=True)
        if len(present) == 1:
            return Prior().fit(table, data.sample, seed)
        _number_classes(estimator, table.classes, present)
        estimator.fit(data.x[picks], y, **weights)
        method = next(name for name in ("predict_proba", "decision_function", "predict") if hasattr(estimator, name))
        return AdaptedModel(data.encoding, estimator, method, present, table.outputs)


def _copies(sample: Sample, seed: Seed) -> Ints:
    """Positions in the sample that stand for its counts and weights."""
    if np.ptp(sample.weights) == 0:
        return np.arange(len(sample)).repeat(sample.counts)
    return generator(seed, "resample").choice(len(sample), sample.size, p=sample.mass / sample.mass.sum())


def _number_classes(estimator: Any, classes: tuple[str, ...], present: Ints) -> None:
    """Key the class weights by the numbers that the estimator gets for the labels."""
    for key, weights in getattr(estimator, "get_params", dict)().items():
        if isinstance(weights, ClassWeights):
            named = {require(label, classes, "The target", key, "class"): each for label, each in weights.items()}
            estimator.set_params(**{key: {place: named.get(classes[code], 1) for place, code in enumerate(present)}})


def _tame(estimator: Any, seed: Seed) -> None:
    """Make the estimator, and those inside it, repeatable, quiet and single-threaded."""
    if not hasattr(estimator, "get_params"):
        if getattr(estimator, "random_state", 0) is None:
            estimator.random_state = derive(seed, "random_state") % 2**31
        return
    params, changes = estimator.get_params(deep=True), dict[str, Any]()
    for key, value in params.items():
        owner, _, name = key.rpartition("__")
        library = type(params.get(owner, estimator)).__module__.partition(".")[0]
        if name == "random_state" and value is None:
            changes[key] = derive(seed, key) % 2**31
        elif name == "n_jobs":
            # None is one job in scikit-learn, which warns of any other value in places; elsewhere it is every core.
            changes[key] = None if library == "sklearn" else 1
        elif name == "decision_function_shape":
            changes[key] = "ovr"
        if name == "n_jobs" and library == "lightgbm":
            changes[key.removesuffix(name) + "verbose"] = -1
    if changes:
        estimator.set_params(**changes)


@dataclass(frozen=True, eq=False)
class AdaptedModel(Model):
    encoding: Encoding
    estimator: Any
    method: str
    present: Ints | None
    """None for regression."""
    outputs: int

    def predict(self, table: Table, rows: Ints) -> Floats:
        answer = getattr(self.estimator, self.method)(self.encoding(table, rows).copy())
        scores = np.asarray(answer, np.float64).reshape(len(rows), -1)
        if self.present is None:
            return scores
        if self.method == "predict":
            scores = scores == np.arange(len(self.present))
        elif self.method == "decision_function":
            scores = softmax((np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores).T).T
        if scores.shape[1] != len(self.present):
            raise ValueError(f"{self.method} should give {len(self.present)} columns, not {scores.shape[1]}")
        check_probabilities(scores)
        return widened(scores / scores.sum(axis=1, keepdims=True), self.present, self.outputs)

    @property
    def calibrated(self) -> bool:
        return self.present is None or self.method == "predict_proba"

    @property
    def labels_only(self) -> bool:
        return self.present is not None and self.method == "predict"

    @property
    def size(self) -> float:
        if hasattr(self.estimator, "tree_"):
            return float(self.estimator.tree_.node_count)
        stored = getattr(self.estimator, "coef_", getattr(self.estimator, "support_vectors_", None))
        return float("nan") if stored is None else float(np.size(stored))
