"""A model whose labels are decided from its scores: at a threshold, or by the least expected cost."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.learners.delegate import Delegate
from foldwise.measures.labels import least_cost
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model, labels_of
from foldwise.records.table import Table
from foldwise.settings.outline import Judging
from foldwise.settings.tuning import Decision


def decided(
    model: Model, table: Table, prior: Floats, decision: Decision | Judging, positive: str | None, measure: str | None
) -> Model:
    """The model with the labels that a study judges under this `measure`. `prior` is that of its training sample."""
    if not model.calibrated or model.has_threshold:
        return model
    if decision.threshold is not None:
        return Thresholded(model, table.place_of(positive), decision.threshold, learnt=False)
    if measure == "cost" and (decision.costs or decision.priors):
        costs = np.array(decision.costs or 1 - np.eye(table.outputs), float)
        return LeastCost(model, costs, np.array(decision.priors or prior, float), prior)
    return model


@dataclass(frozen=True, eq=False)
class Thresholded(Delegate):
    positive: int
    cut: float
    learnt: bool

    def own_labels(self, table: Table, rows: Ints, scores: Floats) -> Ints:
        return np.where(scores[:, self.positive] > self.cut, self.positive, 1 - self.positive)

    @property
    def has_threshold(self) -> bool:
        return True

    @property
    def chosen(self) -> dict[str, Any]:
        return self.model.chosen | ({"threshold": float(f"{self.cut:.2g}")} if self.learnt else {})


@dataclass(frozen=True, eq=False)
class LeastCost(Delegate):
    costs: Floats
    priors: Floats
    """The class shares where it is used."""
    trained_on: Floats

    def own_labels(self, table: Table, rows: Ints, scores: Floats) -> Ints:
        labels = labels_of(self.model, table, rows, scores, self.trained_on)
        return least_cost(scores, labels, self.costs, self.priors, self.trained_on)

    @property
    def has_threshold(self) -> bool:
        return True
