"""Replicates of the test rows, whose spread gives any measure's variance between splits and between rows."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy import sparse

from foldwise.measures.sums import sum_by_pair
from foldwise.measures.tested import tally_once
from foldwise.records.arrays import Floats, Ints
from foldwise.records.seeds import Seed, generator
from foldwise.settings.schemes import Inference
from foldwise.statistics.design import Design
from foldwise.statistics.nesting import Nesting

BOOTSTRAP_SAMPLES = 2000
BUNDLES = 1000
"""More units than this are dealt at random into so many bundles. Sums of independent units are independent, so the
variance is the same, and its cost stops growing."""
STEP = 1e-6
"""Of a numerical derivative."""


@dataclass(frozen=True, eq=False)
class Spread:
    """A measure's value, with deviations whose sum of squares is a variance. What the design lacks is empty.

    All models share the replicates, so the deviations of a difference are the differences of the deviations.
    """

    value: Floats
    by_split: Floats
    """The measure on each split alone."""
    splits: Floats
    """The variance of the mean as if the splits were independent: s²/J."""
    units: Floats
    """The variance that comes from which rows, or groups, were tested, each with all of its tests."""
    singles: Floats
    """The same as if each were tested once, which keeps the noise of refitting in."""
    parts: Floats
    """`nested`, per split: its part of the value. These sum to the value."""
    folds: Floats
    """`nested`, per split: how far its rows lie from the value, over all repeats."""
    cells: Floats
    """`nested`, per cell: how far it lies from the value of all cells."""
    inner_values: Floats
    """`nested`, per split: the measure by cross-validation within its training set."""

    @classmethod
    def stacked(cls, spreads: Sequence["Spread"]) -> "Spread":
        """With the models along a first axis."""
        return cls(*(np.stack([getattr(spread, field.name) for spread in spreads]) for field in fields(cls)))

    def widened(self, factor: float) -> "Spread":
        """With so many times the variance."""
        deviations = ("splits", "units", "singles", "folds", "cells")
        return replace(self, **{name: factor**0.5 * getattr(self, name) for name in deviations})

    def __neg__(self) -> "Spread":
        return Spread(*(-getattr(self, field.name) for field in fields(self)))


@dataclass(frozen=True, eq=False)
class Replicates:
    """A `Tally` of the scored entries. Its replicates are all entries; each split alone; all but each split; the
    bootstrap or jackknife of the units; the jackknife of their single tests; and for `nested`, a step towards each
    split, and towards its rows in all repeats."""

    design: Design
    splits: int
    bundle: Ints
    bundles: int
    single: Ints
    singles: int
    draws: Floats | None
    """Bootstrap samples × bundles: the copies drawn. None for the jackknife."""
    rows_of_splits: sparse.csr_array | None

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
        single, singles = bundle, 0
        if splits and design.entries > design.rows:
            tests, single = np.unique(design.repeat * design.units + design.unit, return_inverse=True)
            singles = min(len(tests), 2 * BUNDLES)
            single = (rng.permutation(len(tests)) % singles)[single]
        rows_of_splits = None
        if design.nesting is not None:
            rows_of_splits = sparse.csr_array((np.full(design.entries, 1 / design.repeats), (design.split, design.row)))
        return cls(design, splits, bundle, bundles, single, singles, draws, rows_of_splits)

    def __call__(self, values: Floats, by: Ints | None, width: int) -> Floats:
        total = tally_once(values, by, width)
        pieces = [total]
        if self.splits:
            by_split = sum_by_pair(self.design.split, by, values, (self.splits, width))
            pieces += [by_split, by_split.sum(axis=0) - by_split]
        if self.bundles:
            alone = sum_by_pair(self.bundle, by, values, (self.bundles, width))
            pieces.append(alone.sum(axis=0) - alone if self.draws is None else self.draws @ alone)
        if self.singles:
            alone = sum_by_pair(self.single, by, values, (self.singles, width))
            pieces.append(alone.sum(axis=0) - alone)
        if self.rows_of_splits is not None:
            by_row = sum_by_pair(self.design.row, by, values, (self.design.rows, width))
            pieces += [total + STEP * by_split, total + STEP * (self.rows_of_splits @ by_row)]
        return np.concatenate(pieces)

    def spread(self, replicated: Floats, inner: Floats | None = None) -> Spread:
        """Sort out a measure's values in the replicates, and in those of `InnerReplicates`."""
        design, value = self.design, replicated[0]
        sizes = [self.splits, self.splits, self.bundles if self.draws is None else len(self.draws), self.singles]
        alone, all_but_one, by_unit, by_single, steps = np.split(replicated[1:], np.cumsum(sizes))
        # The bootstrap's variance falls short by (n − 1)/n, which matters for few groups.
        bootstrap_factor = None if self.draws is None else self.bundles / max(self.bundles - 1, 1)
        units = _deviations(by_unit, bootstrap_factor)
        singles = _deviations(by_single) * (design.entries / design.rows) ** 0.5 if self.singles else units
        parts = folds = cells = inner_values = np.empty(0)
        if inner is not None:
            parts = value / self.splits + _influence(steps[: self.splits], value)
            folds = self.splits * _influence(steps[self.splits :], value)
            inner_values, steps = inner[1 : 1 + self.splits], inner[1 + self.splits :]
            cells = len(steps) * _influence(steps, inner[0])
        return Spread(value, alone, _deviations(all_but_one), units, singles, parts, folds, cells, inner_values)


@dataclass(frozen=True, eq=False)
class InnerReplicates:
    """A `Tally` of the inner entries: all of them; those within each training set; and a step towards each cell."""

    nesting: Nesting

    def __call__(self, values: Floats, by: Ints | None, width: int) -> Floats:
        nesting = self.nesting
        by_cell = sum_by_pair(nesting.cell, by, values, (nesting.cells, width))
        total = by_cell.sum(axis=0, keepdims=True)
        within = by_cell[np.argsort(nesting.without, kind="stable")].reshape(nesting.splits, -1, width).sum(axis=1)
        return np.concatenate([total, within, total + STEP * by_cell])


def _deviations(replicated: Floats, bootstrap_factor: float | None = None) -> Floats:
    """Scaled as a jackknife's, or with a factor as a bootstrap's. Undefined replicates are left out."""
    defined = np.isfinite(replicated)
    if not (count := np.count_nonzero(defined)):
        return np.zeros(len(replicated))
    centred = np.where(defined, replicated - replicated[defined].sum() / count, 0.0)
    return centred * ((count - 1 if bootstrap_factor is None else bootstrap_factor) / count) ** 0.5


def _influence(stepped: Floats, value: float) -> Floats:
    """The derivatives by the weights of parts that make up the whole, and so sum to 0."""
    slopes = np.where(np.isfinite(stepped - value), stepped - value, 0.0) / STEP
    return slopes - slopes.mean()
