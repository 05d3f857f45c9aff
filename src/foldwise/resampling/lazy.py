"""Splits that are made when asked for: those of `loo` would not fit in memory together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.records.arrays import Bools, Ints
from foldwise.records.sample import Sample, Split


@dataclass(frozen=True)
class Splits(Sequence[Split]):
    indices: range
    make: Callable[[int], Split]

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Splits(self.indices[index], self.make)
        return self.make(self.indices[index])


def each_once(rows: Ints) -> Sample:
    return Sample(rows, np.ones(len(rows), np.int64), np.ones(len(rows)))


def split_at(repeat: int, fold: int, rows: Ints, tested: Bools) -> Split:
    return Split(repeat, fold, each_once(rows[~tested]), rows[tested])
