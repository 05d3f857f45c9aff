"""The base of models that stand for another model."""

from dataclasses import dataclass
from typing import Any

from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.table import Table


@dataclass(frozen=True, eq=False)
class Delegate(Model):
    """Answers as `model` does."""

    model: Model

    def seen(self, table: Table) -> Table:
        """The table as `model` is shown it."""
        return table

    def predict(self, table: Table, rows: Ints) -> Floats:
        return self.model.predict(self.seen(table), rows)

    def own_labels(self, table: Table, rows: Ints, scores: Floats) -> Ints | None:
        return self.model.own_labels(self.seen(table), rows, scores)

    def member_labels(self, table: Table, rows: Ints, prior: Floats) -> Ints | None:
        return self.model.member_labels(self.seen(table), rows, prior)

    def member_predictions(self, table: Table, rows: Ints) -> Floats | None:
        return self.model.member_predictions(self.seen(table), rows)

    def staged_predictions(self, table: Table, rows: Ints, sizes: Ints) -> Floats | None:
        return self.model.staged_predictions(self.seen(table), rows, sizes)

    @property
    def calibrated(self) -> bool:
        return self.model.calibrated

    @property
    def has_threshold(self) -> bool:
        return self.model.has_threshold

    @property
    def labels_only(self) -> bool:
        return self.model.labels_only

    @property
    def size(self) -> float:
        return self.model.size

    @property
    def n_members(self) -> int:
        return self.model.n_members

    @property
    def chosen(self) -> dict[str, Any]:
        return self.model.chosen

    @property
    def selected(self) -> tuple[str, ...] | None:
        return self.model.selected
