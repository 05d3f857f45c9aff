"""Rank tests of models over datasets (Demšar 2006; Benavoli, Corani and Mangili 2016)."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy import special

from foldwise.records.arrays import Floats
from foldwise.statistics.paired import normal_p

DIGITS = 10
EXACT_DATASETS = 100
_Z = np.linspace(0, 6, 1201)


def denoised(values: Floats, size: Floats) -> Floats:
    """Rounded to `DIGITS` digits of `size`, so that float noise breaks no tie."""
    unit = 10.0 ** np.ceil(np.log10(np.where(size > 0, size, 1.0)))
    return np.array([float(f"{value:.{DIGITS}g}") for value in (np.round(values / unit, DIGITS) * unit).flat]).reshape(
        values.shape
    )


def mid_ranks(values: Floats) -> Floats:
    """From 1 for the lowest, with ties at their mean rank."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[inverse]


def rank_losses(losses: Floats) -> Floats:
    return mid_ranks(denoised(losses, np.abs(losses).max()))


def friedman_p(ranks: Floats) -> float:
    """From datasets × models, corrected for ties."""
    models = ranks.shape[1]
    centred = ranks - (models + 1) / 2
    if not centred.any():
        return 1.0
    return float(special.chdtrc(models - 1, (models - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()))


def wilcoxon_p(differences: Floats) -> float:
    """The two-sided signed-rank test without the zeros: exact, ties included, up to `EXACT_DATASETS`."""
    differences = differences[differences != 0]
    ranks = mid_ranks(np.abs(differences))
    smaller = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    if len(ranks) > EXACT_DATASETS:
        return float(normal_p((ranks.sum() - 2 * smaller) / np.sqrt((ranks**2).sum())))
    # The chance of each doubled rank sum up to the one seen, as one rank after another gets a random sign.
    chance = np.zeros(int(2 * smaller) + 1)
    chance[0] = 1.0
    for doubled in (2 * ranks).astype(int):
        chance[doubled:] += chance[:-doubled].copy()
        chance /= 2
    return min(2 * float(chance.sum()), 1.0)


def signed_rank_sum(differences: Floats) -> float:
    """The side that Wilcoxon's test leans to."""
    differences = differences[differences != 0]
    return float(np.sign(differences) @ mid_ranks(np.abs(differences)))


def record(differences: Floats) -> dict[str, Any]:
    """Wins, ties and losses, from differences in loss with the datasets on the first axis."""
    sides = {"wins": differences < 0, "ties": differences == 0, "losses": differences > 0}
    return {name: side.sum(axis=0) for name, side in sides.items()}


@dataclass(frozen=True)
class AllPairs:
    """The correction for testing pairs of so many models: Tukey's range for all of them, and else Bonferroni's."""

    models: int
    pairs: int

    def adjusted(self, p: Floats) -> Floats:
        bound = np.minimum(p * self.pairs, 1.0)
        if self.pairs < self.models:
            return bound
        # The quadrature's grid ends where the two agree.
        return np.minimum(np.interp(-special.ndtri(p / 2), _Z, _beyond(self.models), right=1.0), bound)

    def level(self, alpha: float) -> float:
        """The p of a pair alone that is adjusted to alpha."""
        if self.pairs < self.models:
            return alpha / self.pairs
        return float(2 * special.ndtr(-np.interp(-alpha, -_beyond(self.models), _Z)))


def nemenyi_distance(models: int, datasets: int, alpha: float) -> float:
    """The gap in mean rank that Nemenyi's test calls significant."""
    z = -special.ndtri(AllPairs(models, models * (models - 1) // 2).level(alpha) / 2)
    return float(z * np.sqrt(models * (models + 1) / (6 * datasets)))


@cache
def _beyond(models: int) -> Floats:
    """The chance that some pair of so many standard normals is `_Z` standard errors apart.

    SciPy's `studentized_range` integrates anew for each value, which is too slow for thousands of pairs.
    """
    lowest = np.linspace(-9, 9, 181)
    within = special.ndtr(lowest + np.sqrt(2) * _Z[:, None]) - special.ndtr(lowest)
    return 1 - models * np.trapezoid(np.exp(-(lowest**2) / 2) / np.sqrt(2 * np.pi) * within ** (models - 1), lowest)
