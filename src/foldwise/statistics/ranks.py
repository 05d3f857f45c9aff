"""Rank tests of models over datasets (Demšar 2006; Benavoli, Corani and Mangili 2016)."""

import numpy as np
from scipy import special

from foldwise.records.arrays import Floats
from foldwise.statistics.paired import normal_p

DIGITS = 10
EXACT_DATASETS = 100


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


def nemenyi_distance(models: int, datasets: int, alpha: float) -> float:
    """The gap in mean rank that Nemenyi's test calls significant."""
    # The range of so many standard normals, by quadrature: scipy.stats has it, but takes a second to import.
    z, ranges = np.linspace(-8, 8, 161), np.linspace(0, 12, 1201)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    within = special.ndtr(z + ranges[:, None]) - special.ndtr(z)
    below = models * np.trapezoid(density * within ** (models - 1), z)
    return float(np.interp(1 - alpha, below, ranges) * np.sqrt(models * (models + 1) / (12 * datasets)))
