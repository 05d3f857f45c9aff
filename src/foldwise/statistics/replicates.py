"""Replicates of the test rows, whose spread gives any measure's variance between splits and between rows."""

from dataclasses import dataclass

import numpy as np

from foldwise.measures.sums import sum_by_pair
from foldwise.measures.tested import tally_once
from foldwise.records.arrays import Floats, Ints
from foldwise.records.seeds import Seed, generator
from foldwise.statistics.design import Design, Inference

BOOTSTRAP_SAMPLES = 2000
BUNDLES = 1000
"""More units than this are dealt at random into so many bundles. Sums of independent units are independent, so the
variance is the same, and its cost stops growing."""


@dataclass(frozen=True, eq=False)
class Spread:
    """A measure's value, with deviations whose sum of squares is a variance.

    All models share the replicates, so the deviations of a difference are the differences of the deviations.
    """

    value: Floats
    by_split: Floats
    """The measure on each split alone."""
    splits: Floats
    """The variance of the mean as if the splits were independent: s²/J."""
    units: Floats
    """The variance that comes from which rows, or groups, were tested."""


@dataclass(frozen=True, eq=False)
class Replicates:
    """A `Tally`: all entries; each split alone; all but each split; then the bootstrap or jackknife of the units."""

    split: Ints
    splits: int
    bundle: Ints
    bundles: int
    draws: Floats | None
    """Bootstrap samples × bundles: the copies drawn. None for the jackknife."""

    @classmethod
    def of(cls, design: Design, seed: Seed) -> "Replicates":
        rng = generator(seed, "replicates")
        bundles = min(design.units, BUNDLES) if design.inference.has_intervals else 0
        bundle = (rng.permutation(design.units) % BUNDLES)[design.unit]
        draws = None
        if design.inference is Inference.ONE_TEST_SET:
            cells = rng.integers(bundles, size=(BOOTSTRAP_SAMPLES, bundles))
            cells += bundles * np.arange(BOOTSTRAP_SAMPLES)[:, None]
            draws = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape).astype(float)
        splits = design.splits if design.inference.has_splits else 0
        return cls(design.split, splits, bundle, bundles, draws)

    def __call__(self, values: Floats, by: Ints | None, width: int) -> Floats:
        blocks = [tally_once(values, by, width)]
        if self.splits:
            alone = sum_by_pair(self.split, by, values, (self.splits, width))
            blocks += [alone, alone.sum(axis=0) - alone]
        if self.bundles:
            alone = sum_by_pair(self.bundle, by, values, (self.bundles, width))
            blocks.append(alone.sum(axis=0) - alone if self.draws is None else self.draws @ alone)
        return np.concatenate(blocks)

    def spread(self, replicated: Floats) -> Spread:
        """Sort out a measure's values in the replicates."""
        alone, all_but_one = replicated[1 : 1 + 2 * self.splits].reshape(2, self.splits)
        units = replicated[1 + 2 * self.splits :]
        # The bootstrap's variance falls short by (n − 1)/n, which matters for few groups.
        bootstrap_factor = None if self.draws is None else self.bundles / max(self.bundles - 1, 1)
        return Spread(replicated[0], alone, _deviations(all_but_one), _deviations(units, bootstrap_factor))


def _deviations(replicated: Floats, bootstrap_factor: float | None = None) -> Floats:
    """Scaled as a jackknife's, or with a factor as a bootstrap's. Undefined replicates are left out."""
    defined = np.isfinite(replicated)
    if not (count := np.count_nonzero(defined)):
        return np.zeros(len(replicated))
    centred = np.where(defined, replicated - replicated[defined].sum() / count, 0.0)
    return centred * ((count - 1 if bootstrap_factor is None else bootstrap_factor) / count) ** 0.5
