"""Training sets: a split, a bootstrap draw, a bag and a boosting round are all samples of one table."""

from dataclasses import dataclass

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.records.table import Table


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Ints
    """Distinct positions in the table, ascending."""
    counts: Ints
    """How many copies of each row the sample holds; at least 1."""
    weights: Floats
    """The weight of one copy; the mean over all copies is 1."""

    @classmethod
    def of(cls, rows: Ints) -> "Sample":
        """The sample of these rows; a row named twice is there twice."""
        distinct, counts = np.unique(np.asarray(rows, np.int64), return_counts=True)
        return cls(distinct, counts, np.ones(len(distinct)))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def size(self) -> int:
        """Rows with their copies."""
        return int(self.counts.sum())

    @property
    def mass(self) -> Floats:
        """What each distinct row weighs in a fit."""
        return self.counts * self.weights

    def reweighted(self, weights: Floats) -> "Sample":
        return Sample(self.rows, self.counts, weights * (self.size / (self.counts @ weights)))

    def with_case_weights(self, table: Table) -> "Sample":
        """For a sample that is taken from the table itself. One that comes from another sample has them already."""
        return self if table.weights is None else self.reweighted(self.weights * table.weights[self.rows])

    def subset(self, chosen: np.ndarray) -> "Sample":
        """The rows picked by a mask, or by ascending positions in `rows`."""
        part = Sample(self.rows[chosen], self.counts[chosen], self.weights[chosen])
        return part.reweighted(part.weights)

    def prior(self, table: Table) -> Floats:
        """The class shares, or for regression the mean, as one row of a prediction."""
        mass = self.mass
        return table.task.totals(table.y[self.rows], mass) / mass.sum()


@dataclass(frozen=True, eq=False)
class Split:
    repeat: int
    fold: int
    train: Sample
    test: Ints
    """Ascending positions in the table."""
    inner: bool = False
    """Whether it leaves out two folds of its repeat. Such a fit serves the variance and the choice, but no estimate."""

    @property
    def is_scored(self) -> bool:
        return self.repeat != FULL_FIT and not self.inner


FULL_FIT = -1
"""The `repeat` and `fold` of the split that trains on all rows and predicts them, for the apparent error."""
