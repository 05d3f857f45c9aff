"""The rows under audit, and the samples of them that keep the audit fast."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from foldwise.datasets.auditing.copies import Hashes, row_hashes
from foldwise.datasets.typing.variables import Variable
from foldwise.records.arrays import Floats, Ints

T = TypeVar("T")

SAMPLED_ROWS = 4000
BANDS = 8
QUANTILES = 4


@dataclass(frozen=True, eq=False)
class Cases:
    """Features and target. Every sample follows from the rows' content, so the file's order has no part in it."""

    features: Sequence[Variable]
    target: Variable
    hashes: Hashes
    """Of each row's features."""
    _sharing: dict[Variable, Ints] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.hashes)

    @cached_property
    def lots(self) -> Hashes:
        """A random number for each row, which its content decides."""
        return self.hashes + row_hashes([self.target], len(self))

    @cached_property
    def shuffled(self) -> Ints:
        return np.argsort(self.lots)

    @property
    def sample(self) -> Ints:
        return self.shuffled[:SAMPLED_ROWS]

    @cached_property
    def labels(self) -> Ints:
        """Each row's class, or its quartile of a numeric target."""
        y = self.target.values
        if self.target.levels:
            return y.astype(np.int64)
        cuts = np.quantile(y[self.sample], np.arange(1, QUANTILES) / QUANTILES, method="lower")
        return np.searchsorted(np.unique(cuts), y, side="right" if cuts[0] == y.max() else "left")

    def sharing(self, column: Variable) -> Ints:
        """A sample of the column's filled rows that holds rows with equal values, however rare those are."""
        if column not in self._sharing:
            self._sharing[column] = self.sharing_values(column.values)
        return self._sharing[column]

    def sharing_values(self, values: Floats) -> Ints:
        rows = self.sample[~np.isnan(values[self.sample])]
        if len(self) <= SAMPLED_ROWS or len(rows) < BANDS:
            return rows
        seen = np.sort(values[rows])
        if np.mean(np.diff(seen) == 0) > 1 / 4:
            return rows
        # A sample of rows would part the rows of one value, so take all rows in a few ranges of values.
        width = max(1, len(seen) * SAMPLED_ROWS // (len(self) * BANDS))
        inside = np.zeros(len(self), bool)
        for start in np.linspace(0, len(seen) - 1 - width, BANDS).astype(int):
            inside |= (values >= seen[start]) & (values <= seen[start + width])
        rows = np.flatnonzero(inside)
        return rows[np.argsort(self.lots[rows])[: 2 * SAMPLED_ROWS]]

    def take(self, rows: Ints) -> "Cases":
        return Cases([taken(each, rows) for each in self.features], taken(self.target, rows), self.hashes[rows])


def taken(variable: Variable, rows: Ints) -> Variable:
    return replace(variable, values=variable.values[rows])


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most so many of the items, evenly spaced."""
    return list(items[:: max(1, -(-len(items) // most))])


def codes_of(values: np.ndarray) -> Ints:
    """Each value's place among the distinct values."""
    return np.unique(values, return_inverse=True)[1]


def first_of_each(values: np.ndarray) -> Ints:
    """For each value, the place where it first occurs."""
    _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
    return firsts[codes]


def ranks_of(values: Floats) -> Floats:
    """Mean ranks as shares, where a missing value ranks last."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[codes] / len(values)
