"""Scalability: error and time against training rows."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np

from foldwise.analyses.losses import Rows, measured, pooled, total_loss
from foldwise.models.fitting import fit_seed
from foldwise.records.learner import Learner
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table
from foldwise.resampling.units import Units


def learning_curve(
    learner: Learner, table: Table, splits: Sequence[Split], seed: Seed, shares: Sequence[float]
) -> Rows:
    errors, timings = {}, {}
    for share in sorted(set(shares)):
        parts = [thinned(table, split, share, seed) for split in splits]
        totals, seconds = [], []
        for part in parts:
            started = perf_counter()
            model = learner.fit(table, part.train, fit_seed(seed, part))
            seconds.append(perf_counter() - started)
            totals.append(total_loss(model, table, part))
        rows = round(sum(part.train.size for part in parts) / len(parts))
        errors[rows] = {"rows": rows} | measured(table, pooled(table, splits, totals))
        timings[rows] = {"rows": rows, "fit_seconds": float(np.median(seconds))}
    return {"learning_curve": list(errors.values()), "timings_learning_curve": list(timings.values())}


def thinned(table: Table, split: Split, share: float, seed: Seed) -> Split:
    """The split with about this share of its training rows: whole groups, stratified, and within any larger share."""
    if share == 1:
        return split
    units = Units.of(table, split.train.rows, stratify=True)
    order = np.lexsort((generator(seed, "curve", split.repeat, split.fold).random(len(units)), units.strata))
    strata = units.strata[order]
    progress = (np.arange(len(units)) - np.searchsorted(strata, strata)) / np.bincount(strata)[strata]
    order = order[np.argsort(progress, kind="stable")]
    sizes = np.bincount(units.of_row, split.train.counts)[order]
    count = np.abs(sizes.cumsum() - share * split.train.size).argmin() + 1
    return replace(split, train=split.train.subset(np.isin(units.of_row, order[:count])))
