"""Training on the past and testing on the period that follows."""

import numpy as np

from foldwise.records.arrays import Bools, Floats, Ints
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.resampling.lazy import Splits, each_once
from foldwise.resampling.units import Units, study_rows
from foldwise.settings.schemes import Forward


def forward(scheme: Forward, table: Table, seed: Seed) -> Splits:
    rows = study_rows(table)
    masks = periods(table, rows, scheme.folds)

    def make(fold: int) -> Split:
        past, tested = masks[fold]
        return Split(0, fold, each_once(rows[past]), rows[tested])

    return Splits(range(len(masks)), make)


def start_times(table: Table, rows: Ints) -> Floats:
    """For each row, when its group was first seen."""
    assert table.time is not None
    units = Units.of(table, rows, stratify=False)
    starts = np.full(len(units), np.inf)
    np.fmin.at(starts, units.of_row, table.time[rows])
    return starts[units.of_row]


def periods(table: Table, rows: Ints, folds: int) -> list[tuple[Bools, Bools]]:
    """Masks of each fold's past and of its test rows: fewer than `folds` only where there are too few moments.

    Periods hold about equally many rows, and rows of one moment share a period. A group is tested in the period
    where it starts, so it never straddles a split, and every training row is older than every test row.
    """
    assert table.time is not None
    starts = start_times(table, rows)
    moments, counts = np.unique(starts, return_counts=True)
    folds = min(folds, len(moments) - 1)
    steps = np.arange(1, folds + 1)
    even = np.searchsorted(np.cumsum(counts), steps * len(rows) / (folds + 1), side="right")
    # Ties can put two cuts on one moment: push them apart, leaving room for those that follow.
    cuts = np.clip(np.maximum.accumulate(even - steps), 0, len(moments) - 1 - folds) + steps
    edges = np.append(moments[cuts], np.inf)
    return [(table.time[rows] < edges[j], (starts >= edges[j]) & (starts < edges[j + 1])) for j in range(folds)]
