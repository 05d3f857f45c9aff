"""The base of fitted models whose members are unlike each other."""

from dataclasses import dataclass

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model, labels_of
from foldwise.records.table import Table


@dataclass(frozen=True, eq=False)
class HeterogeneousEnsemble(Model):
    members: tuple[Model, ...]

    def member_predictions(self, table: Table, rows: Ints) -> Floats:
        return np.array([member.predict(table, rows) for member in self.members])

    def member_labels(self, table: Table, rows: Ints, prior: Floats) -> Ints:
        return np.array([labels_of(each, table, rows, each.predict(table, rows), prior) for each in self.members])

    @property
    def calibrated(self) -> bool:
        return all(member.calibrated for member in self.members)

    @property
    def size(self) -> float:
        return sum(member.size for member in self.members)

    @property
    def n_members(self) -> int:
        return len(self.members)
