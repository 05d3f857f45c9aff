"""Fitted ensembles that grow one member at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.learners.training import Member, Reader
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.table import Table

BLOCK_VALUES = 1 << 22


class Staged(Model):
    """A model whose prediction is that of its last stage. Only `n_members` and `stages` must be written."""

    def stages(self, table: Table, rows: Ints, sizes: Sequence[int]) -> Iterator[Floats]:
        """The prediction of the first so many members, for each of the ascending sizes."""
        raise NotImplementedError

    def predict(self, table: Table, rows: Ints) -> Floats:
        return self.staged_predictions(table, rows, np.array([self.n_members]))[0]

    def staged_predictions(self, table: Table, rows: Ints, sizes: Ints) -> Floats:
        sizes = np.clip(sizes, 1, self.n_members)
        order = np.argsort(sizes)
        out = np.empty((len(sizes), len(rows), table.outputs))
        block = max(1, BLOCK_VALUES // max(len(table.columns), 1))
        for start in range(0, len(rows), block):
            stages = self.stages(table, rows[start : start + block], sizes[order].tolist())
            for place, scores in zip(order, stages, strict=True):
                out[place, start : start + block] = scores
        return out


@dataclass(frozen=True, eq=False)
class Committee(Staged):
    """The weighted mean of the members' predictions, or of their votes."""

    members: Sequence[Member]
    weights: Floats
    reader: Reader
    vote: bool

    def conclude(self, total: Floats, weights: Floats) -> Floats:
        """The prediction, from the weighted sum over the members with these weights."""
        return total / weights.sum()

    def stages(self, table: Table, rows: Ints, sizes: Sequence[int]) -> Iterator[Floats]:
        inputs, total, done = self.reader(table, rows), np.zeros((len(rows), table.outputs)), 0
        for size in sizes:
            for member, weight in zip(self.members[done:size], self.weights[done:size].tolist(), strict=True):
                member.add(inputs, total, weight, self.vote)
            done = size
            yield self.conclude(total, self.weights[:size])

    def member_predictions(self, table: Table, rows: Ints) -> Floats:
        return self._by_member(table, rows, vote=False)

    def member_labels(self, table: Table, rows: Ints, prior: Floats) -> Ints:
        return self._by_member(table, rows, vote=True).argmax(axis=-1)

    def _by_member(self, table: Table, rows: Ints, vote: bool) -> Floats:
        inputs, out = self.reader(table, rows), np.zeros((self.n_members, len(rows), table.outputs))
        for member, own in zip(self.members, out, strict=True):
            member.add(inputs, own, 1.0, vote)
        return out

    @property
    def calibrated(self) -> bool:
        return self.vote or all(member.calibrated for member in self.members)

    @property
    def size(self) -> float:
        return sum(member.size for member in self.members)

    @property
    def n_members(self) -> int:
        return len(self.members)
