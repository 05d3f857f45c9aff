"""Showing a learner the numeric columns of few values as categories, since they are often codes or grades."""

from dataclasses import dataclass

import numpy as np

from foldwise.learners.delegate import Delegate
from foldwise.records.arrays import Floats
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Column, Table

MOST_VALUES = 8
PAST_MIDWAY = 0.501
"""A new value that lies just between two known ones goes to the lower, whatever the rounding."""

Edges = tuple[tuple[int, Floats], ...]
"""Columns by position, each with the thresholds between its values."""


def few_valued(table: Table, sample: Sample) -> Edges:
    found = []
    for j, column in enumerate(table.columns):
        if column.levels is None:
            values = np.unique(table.x[sample.rows, j])
            values = values[~np.isnan(values)]
            if 2 < len(values) <= MOST_VALUES:
                found.append((j, values[:-1] * (1 - PAST_MIDWAY) + values[1:] * PAST_MIDWAY))
    return tuple(found)


@dataclass(frozen=True)
class FewValuesAsLevels:
    learner: Learner
    edges: Edges

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        return Recoded(self.learner.fit(_recoded(table, self.edges), sample, seed), self.edges)


@dataclass(frozen=True, eq=False)
class Recoded(Delegate):
    edges: Edges

    def seen(self, table: Table) -> Table:
        return _recoded(table, self.edges)


def _recoded(table: Table, edges: Edges) -> Table:
    x, columns = table.x.copy("F"), list(table.columns)
    for j, thresholds in edges:
        x[:, j] = np.where(np.isnan(x[:, j]), np.nan, np.searchsorted(thresholds, x[:, j]))
        columns[j] = Column(columns[j].name, tuple(map(str, range(len(thresholds) + 1))))
    return table.with_features(x, tuple(columns))
