"""Schemes that partition the rows at random."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from math import ceil

import numpy as np

from foldwise.records.arrays import Ints
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table
from foldwise.resampling.lazy import Splits, split_at
from foldwise.resampling.units import Units, study_rows
from foldwise.settings.schemes import FiveByTwo, Holdout, KFold, Nested


def holdout(scheme: Holdout, table: Table, seed: Seed) -> Splits:
    rows = study_rows(table)
    units = Units.of(table, rows, scheme.stratify)
    count = min(max(round(scheme.test * len(units)), 1), len(units) - 1)
    run = ceil(len(units) / min(count, len(units) - count))

    def make(repeat: int) -> Split:
        rng = generator(seed, "holdout", repeat)
        evenly_spaced = ((np.arange(count) + rng.random()) * len(units) / count).astype(np.int64)
        tested = np.zeros(len(units), bool)
        tested[units.shuffled(run, rng)[evenly_spaced]] = True
        return split_at(repeat, 0, rows, tested[units.of_row])

    return Splits(range(scheme.repeats), make)


def kfold(scheme: KFold, table: Table, seed: Seed) -> Splits:
    rows, partition = study_rows(table), _partitions(scheme, table, seed)

    def make(index: int) -> Split:
        repeat, fold = divmod(index, scheme.folds)
        return split_at(repeat, fold, rows, partition(repeat) == fold)

    return Splits(range(scheme.folds * scheme.repeats), make)


def nested(scheme: Nested, table: Table, seed: Seed) -> Splits:
    """The splits of `kfold`, and then one for each pair of folds in each repeat."""
    rows, partition = study_rows(table), _partitions(scheme, table, seed)
    outer, pairs = kfold(scheme, table, seed), list(combinations(range(scheme.folds), 2))

    def make(index: int) -> Split:
        if index < len(outer):
            return outer[index]
        repeat, pair = divmod(index - len(outer), len(pairs))
        return replace(split_at(repeat, scheme.folds + pair, rows, np.isin(partition(repeat), pairs[pair])), inner=True)

    return Splits(range(len(outer) + len(pairs) * scheme.repeats), make)


def five_by_two(scheme: FiveByTwo, table: Table, seed: Seed) -> Splits:
    return kfold(KFold(folds=2, repeats=5, stratify=scheme.stratify), table, seed)


def _partitions(scheme: KFold, table: Table, seed: Seed) -> Callable[[int], Ints]:
    """From a repeat to each row's fold."""
    units = Units.of(table, study_rows(table), scheme.stratify)
    return lru_cache(maxsize=1)(lambda repeat: units.deal(scheme.folds, generator(seed, "kfold", scheme.folds, repeat)))
