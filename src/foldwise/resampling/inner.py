"""Splits inside a training sample, for tuning, stacking and pruning."""

import numpy as np

from foldwise.records.arrays import Bools, Ints
from foldwise.records.sample import Sample, Split
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table
from foldwise.resampling.forward import periods
from foldwise.resampling.units import Units

ENOUGH_ROWS = 2_000
"""To choose one number by, such as a penalty or the rounds of boosting."""


def inner_splits(table: Table, sample: Sample, folds: int, seed: Seed) -> list[Split]:
    """Stratified folds of the sample, or forward ones where the table has time.

    Groups stay together, and so do the copies of a row, since a sample lists each row once. A sample with too
    few rows or groups gives fewer folds, or none.
    """
    if table.parents is None:
        masks = _masks(table, sample.rows, folds, seed)
    else:
        # A synthetic row is never tested, and is trained on only where both the rows that it was made from are.
        real, parents = np.unique(table.parents), table.parents[sample.rows]
        is_real = sample.rows <= real[-1]
        masks = [
            (train[parents[:, 0]] & train[parents[:, 1]], test[parents[:, 0]] & is_real)
            for train, test in _masks(table, real, folds, seed)
        ]
        masks = [(train, test) for train, test in masks if train.any() and test.any()]
    return [Split(0, fold, sample.subset(train), sample.rows[test]) for fold, (train, test) in enumerate(masks)]


def _masks(table: Table, rows: Ints, folds: int, seed: Seed) -> list[tuple[Bools, Bools]]:
    """For each fold, which of the rows it trains on and which it tests."""
    if table.time is not None and (masks := periods(table, rows, folds)):
        return masks
    units = Units.of(table, rows, stratify=True)
    folds = min(folds, len(units))
    if folds < 2:
        return []
    dealt = units.deal(folds, generator(seed, "inner"))
    return [(dealt != fold, dealt == fold) for fold in range(folds)]


def enough(splits: list[Split], rows: int = ENOUGH_ROWS) -> list[Split]:
    """The last of the splits, as few as test so many rows between them. A large sample needs only one."""
    tested = np.cumsum([len(split.test) for split in reversed(splits)])
    return splits[-1 - int(np.searchsorted(tested, rows)) :]
