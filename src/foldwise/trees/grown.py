"""A fitted tree."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.table import Table
from foldwise.trees.kernels.routing import SHARES, VALUES, VOTES, add_leaves, find_leaves, room_for


class Rows(NamedTuple):
    """Rows as trees read them."""

    x: Floats
    """Column-major."""
    is_regression: bool
    leaves: np.ndarray
    """Room for `find_leaves` to write in."""


def read_rows(table: Table, rows: Ints) -> Rows:
    x = np.ascontiguousarray(table.x.T.take(rows, axis=1), np.float64).T
    return Rows(x, table.is_regression, room_for(len(x)))


def level_counts(table: Table) -> Ints:
    """How many levels each column has; 0 for a numeric one."""
    return table.derived("levels", lambda: np.array([len(column.levels or ()) for column in table.columns], np.int64))


@dataclass(eq=False)
class GrownTree(Model):
    nodes: np.ndarray
    """See `kernels.structs.NODE`."""
    lists: Floats
    outputs: int

    def predict(self, table: Table, rows: Ints) -> Floats:
        out = np.zeros((len(rows), self.outputs))
        self.add(read_rows(table, rows), out, 1.0, vote=False)
        return out

    def leaves(self, inputs: Rows) -> np.ndarray:
        find_leaves(self.nodes, self.lists, inputs.x.T, inputs.leaves)
        return inputs.leaves[: len(inputs.x)]

    def add(self, inputs: Rows, out: Floats, weight: float, vote: bool) -> None:
        what = VALUES if inputs.is_regression else VOTES if vote else SHARES
        add_leaves(self.nodes, self.lists, self.leaves(inputs), what, weight, out)

    @property
    def size(self) -> float:
        return len(self.nodes)
