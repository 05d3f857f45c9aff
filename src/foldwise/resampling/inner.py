"""Splits inside a training sample, for tuning, stacking and pruning."""

import numpy as np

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
    masks = periods(table, sample.rows, folds) if table.time is not None else []
    if not masks:
        units = Units.of(table, sample.rows, stratify=True)
        folds = min(folds, len(units))
        if folds < 2:
            return []
        dealt = units.deal(folds, generator(seed, "inner"))
        masks = [(dealt != fold, dealt == fold) for fold in range(folds)]
    return [Split(0, fold, sample.subset(train), sample.rows[test]) for fold, (train, test) in enumerate(masks)]


def enough(splits: list[Split], rows: int = ENOUGH_ROWS) -> list[Split]:
    """The last of the splits, as few as test so many rows between them. A large sample needs only one."""
    tested = np.cumsum([len(split.test) for split in reversed(splits)])
    return splits[-1 - int(np.searchsorted(tested, rows)) :]
