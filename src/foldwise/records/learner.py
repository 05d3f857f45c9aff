"""What a learner and a fitted model are."""

from typing import Any, Protocol

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

TIE = 1e-12
SLACK = 1e-4
"""What single precision may leave in a row of probabilities."""


class Model:
    """A fitted model. Only `predict` must be written."""

    def predict(self, table: Table, rows: Ints) -> Floats:
        """One row of class probabilities (or one value) per row, from any table with the training table's columns."""
        raise NotImplementedError

    def own_labels(self, table: Table, rows: Ints, scores: Floats) -> Ints | None:
        """Each row's class, where that need not be the one with the top score. `scores` is what `predict` gave."""
        return None

    @property
    def has_threshold(self) -> bool:
        """Whether its labels come from a threshold set on purpose, which a dataset's threshold or costs leave alone."""
        return False

    @property
    def calibrated(self) -> bool:
        """Whether the scores are meant as probabilities. Those that only rank get no calibration measures."""
        return True

    @property
    def labels_only(self) -> bool:
        """Whether `predict` only marks a class with 1, so that no measure of scores may be taken from it."""
        return False

    @property
    def size(self) -> float:
        """What a reader would have to take in: tree nodes, coefficients or stored values. NaN where unknown."""
        return float("nan")

    @property
    def n_members(self) -> int:
        return 1

    @property
    def chosen(self) -> dict[str, Any]:
        """The values that the fit chose by inner validation, by setting, as JSON values."""
        return {}

    @property
    def selected(self) -> tuple[str, ...] | None:
        """The features that a `select` step kept."""
        return None

    def member_predictions(self, table: Table, rows: Ints) -> Floats | None:
        """Members × rows × outputs, for ensembles whose members each predict the target."""
        return None

    def member_labels(self, table: Table, rows: Ints, prior: Floats) -> Ints | None:
        """Members × rows: the class that each of those members picks."""
        scores = self.member_predictions(table, rows)
        return None if scores is None else decide(scores, prior)

    def staged_predictions(self, table: Table, rows: Ints, sizes: Ints) -> Floats | None:
        """Sizes × rows × outputs: what the first `size` members predict, for ensembles that grow by members."""
        return None


class Learner(Protocol):
    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model: ...


def check_probabilities(scores: Floats) -> None:
    if scores.min(initial=0) < -SLACK or np.abs(scores.sum(axis=1) - 1).max(initial=0) > SLACK:
        raise ValueError("the model's probabilities should lie between 0 and 1, and sum to 1 in each row")


def labels_of(model: Model, table: Table, rows: Ints, scores: Floats, prior: Floats) -> Ints:
    """The class that the model picks for each row to which it gave these `scores`; 0 where there are no classes."""
    own = model.own_labels(table, rows, scores)
    return decide(scores, prior) if own is None else own


def decide(scores: Floats, prior: Floats) -> Ints:
    """The class with the top score on the last axis. A tie goes to the largest training prior."""
    tied = scores >= scores.max(axis=-1, keepdims=True) - TIE
    return np.where(tied, prior, -1.0).argmax(axis=-1)
