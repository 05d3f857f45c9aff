"""The things that a scheme deals out: rows, or whole groups."""

from dataclasses import dataclass

import numpy as np

from foldwise.records.arrays import Ints
from foldwise.records.table import Table


@dataclass(frozen=True, eq=False)
class Units:
    of_row: Ints
    sizes: Ints
    strata: Ints
    """Each unit's commonest class; all zero where classes are not balanced."""

    @classmethod
    def of(cls, table: Table, rows: Ints, stratify: bool) -> "Units":
        of_row = np.arange(len(rows)) if table.groups is None else _by_first_appearance(table.groups[rows])
        sizes = np.bincount(of_row)
        strata = np.zeros(len(sizes), np.int64)
        if stratify and not table.is_regression:
            classes = _by_first_appearance(table.y[rows])
            pairs, counts = np.unique(of_row * table.outputs + classes, return_counts=True)
            unit, stratum = np.divmod(pairs, table.outputs)
            commonest_first = np.lexsort((-counts, unit))
            strata = stratum[commonest_first[np.searchsorted(unit, np.arange(len(sizes)))]]
        return cls(of_row, sizes, strata)

    def __len__(self) -> int:
        return len(self.sizes)

    def shuffled(self, run: int, rng: np.random.Generator) -> Ints:
        """A random order in which each `run` neighbours are alike in class and size, so that dealing is fair."""
        order = np.lexsort((rng.random(len(self)), -self.sizes, self.strata))
        strata = self.strata[order]
        runs = (np.arange(len(self)) - np.searchsorted(strata, strata)) // run
        return order[np.lexsort((rng.random(len(self)), runs, strata))]

    def deal(self, folds: int, rng: np.random.Generator) -> Ints:
        """Each row's fold."""
        fold = np.empty(len(self), np.int64)
        fold[self.shuffled(folds, rng)] = np.arange(len(self)) % folds
        return fold[self.of_row]


def study_rows(table: Table) -> Ints:
    """The rows that schemes may split: all but the outside test set."""
    return np.arange(len(table) - table.held_out)


def _by_first_appearance(values: Ints) -> Ints:
    """Codes that do not depend on how the values are spelt."""
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]
