"""Columns that alone predict the target, and so may have been derived from it."""

from collections.abc import Sequence
from math import lgamma, log

import numpy as np

from foldwise.datasets.reading.names import quoted
from foldwise.datasets.reading.sheet import warning
from foldwise.datasets.typing.variables import Variable
from foldwise.records.arrays import Floats, Ints
from foldwise.settings.datasets import Finding

SCREENED_ROWS = 2000
NEAR = 0.02
"""A rule is almost perfect if it leaves this share of the errors that the largest class makes."""
NEAR_VARIANCE = 1e-4
CHANCE = 0.05
FEW_VALUES = 20


def suspected_leaks(features: Sequence[Variable], target: Variable) -> dict[str, str]:
    """Each suspect's name, with the reason."""
    y = target.values
    screened = np.random.default_rng(0).permutation(len(y))[:SCREENED_ROWS]
    unexplained, near = (_errors_left, NEAR) if target.levels else (_variance_left, NEAR_VARIANCE)
    found = {}
    for feature in features:
        if len(y) > SCREENED_ROWS and unexplained(feature, y, screened, 1) > 5 * near and np.ptp(y[screened]):
            continue
        if (left := unexplained(feature, y, slice(None), len(features))) <= near:
            found[feature.name] = f"it alone predicts the target {'perfectly' if left < 1e-12 else 'almost perfectly'}"
    return found


def leak_findings(suspects: dict[str, str]) -> list[Finding]:
    return [
        warning(f"Suspected leak: {quoted(name)}: {reason}. `drop` (--drop) or `keep` (--keep) settles it.")
        for name, reason in suspects.items()
    ]


def _errors_left(feature: Variable, y: Floats, rows: Ints | slice, tries: int) -> float:
    """The errors of the best rule on this column over those of the largest class; 1 if luck could explain the rule."""
    x, labels = feature.values[rows], y[rows].astype(np.int64)
    counts = np.bincount(labels)
    values, cells = np.unique(x, return_inverse=True)
    if feature.kind != "category" and len(values) > min(max(FEW_VALUES, len(counts)), len(x) / 2):
        cells = _intervals(cells, labels, np.isnan(x))
    pairs, sizes = np.unique(cells * len(counts) + labels, return_counts=True)
    starts = np.flatnonzero(np.diff(pairs // len(counts), prepend=-1))
    errors = len(x) - np.maximum.reduceat(sizes, starts).sum()
    # The rules that there are, against the ways to deal out the labels.
    dealings = lgamma(len(x) + 1) - sum(lgamma(count + 1) for count in counts)
    lucky = log(tries) + len(starts) * log(max(len(counts), 2)) - dealings > log(CHANCE)
    return 1.0 if lucky else errors / (len(x) - counts.max())


def _intervals(ranks: Ints, labels: Ints, missing: np.ndarray) -> Ints:
    """Cut the values into one interval for each class, of that class's size, and one for missing values."""
    present, labels = ranks[~missing], labels[~missing]
    counts = np.bincount(labels)
    order = np.argsort(np.bincount(labels, present) / np.maximum(counts, 1))
    cuts = np.sort(present)[np.maximum(np.cumsum(counts[order]) - 1, 0)]
    return np.where(missing, len(counts), np.searchsorted(cuts, ranks))


def _variance_left(feature: Variable, y: Floats, rows: Ints | slice, tries: int) -> float:
    """The share of the target's variance that the column leaves, by a mean for each category or by rank."""
    x, y = feature.values[rows], y[rows]
    known = ~np.isnan(x)
    if known.sum() < max(len(x) / 2, 8 + log(tries)):
        return 1.0
    cells, ranks = (np.unique(values[known], return_inverse=True)[1] for values in (x, y))
    if not (cells.any() and ranks.any()):
        return 1.0
    if feature.kind == "category":
        means = np.bincount(cells, ranks) / np.bincount(cells)
        return float(np.var(ranks - means[cells]) / np.var(ranks)) if 2 * len(means) <= len(cells) else 1.0
    return float(1 - np.corrcoef(cells, ranks)[0, 1] ** 2)
