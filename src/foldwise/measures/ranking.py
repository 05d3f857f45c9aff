"""Test rows in the order of one class's score, which AUC, average precision and their curves share."""

from dataclasses import dataclass

import numpy as np

from foldwise.measures.sums import sum_by
from foldwise.records.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Ranking:
    """A step is a set of rows with one score in one split. Steps run by split, then from the top score down."""

    member: Bools
    """Per row: whether it is of the class."""
    step: Ints
    """Per row: its step."""
    split: Ints
    """Per step: its split."""
    first: Ints
    """Per split: its top step."""

    @classmethod
    def of(cls, scores: Floats, member: Bools, split: Ints) -> "Ranking":
        """`split` ascends from 0 and skips no number."""
        order = np.argsort(-scores)
        # The narrow type gets numpy's radix sort.
        order = order[np.argsort(split[order].astype(np.min_scalar_type(split[-1])), kind="stable")]
        ordered = scores[order]
        opens_split = np.diff(split, prepend=-1) > 0
        opens_step = opens_split | np.append(True, ordered[1:] != ordered[:-1])
        step = np.empty(len(scores), np.int64)
        step[order] = np.cumsum(opens_step) - 1
        return cls(member, step, split[opens_step], np.flatnonzero(opens_split[opens_step]))

    def by_step(self, weights: Floats) -> tuple[Floats, Floats]:
        """The weight in each step of the class's rows, and of the others."""
        return sum_by(self.step, weights * self.member), sum_by(self.step, weights * ~self.member)

    def by_split(self, per_step: Floats) -> Floats:
        return np.add.reduceat(per_step, self.first)

    def down_to(self, per_step: Floats) -> Floats:
        """Sums from the top of the split down to each step, itself included."""
        running = np.cumsum(per_step)
        return running - np.append(0.0, running)[self.first][self.split]

    def up_to(self, per_step: Floats) -> Floats:
        """Sums from the bottom of the split up to each step, itself included."""
        return self.by_split(per_step)[self.split] - self.down_to(per_step) + per_step
