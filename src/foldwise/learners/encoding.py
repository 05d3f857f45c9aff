"""Imputing, scaling and one-hot coding, learnt from a sample's rows alone.

An ensemble that fits one learner many times on parts of one sample calls `sharing` once, before its loop:

    learner = sharing(self.learner, table, sample)
    members = [learner.fit(table, bag, seed) for bag in bags]

The members then share one encoding, learnt from `sample`, and rows that they all predict are encoded once. A learner
that encodes nothing comes back as it is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from foldwise.records.arrays import Bools, Floats, Ints
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

INDICATORS = 1_000
INDICATOR_VALUES = 25_000_000
LEVELS_PER_COLUMN = 32
"""Categorical columns share `INDICATORS` columns, or `INDICATOR_VALUES` values, but each may keep this many levels."""
CACHED_VALUES = 1 << 16
"""Work on so many values at a time stays in the processor's cache."""
TILE = 256
"""The side of a square of that many values."""
TINY = np.finfo(float).tiny
FARTHEST = 1e12
"""Standard scores are clipped to this, so that their squares stay finite."""


def sharing(learner: Learner, table: Table, sample: Sample) -> Learner:
    """`learner`, made ready for many fits on draws from, or reweightings of, `sample`."""
    return all_sharing([learner], table, sample)[0]


def all_sharing(learners: Sequence[Learner], table: Table, sample: Sample) -> list[Learner]:
    """Several learners that also share with each other, such as the candidates of a search."""

    @cache
    def whole(impute: bool) -> Encoded:
        encoding = _SharedEncoding(table, sample, impute)
        return Encoded(encoding, encoding(table, sample.rows), table, sample)

    return [_Sharing(each, whole(each.impute)) if isinstance(each, EncodedLearner) else each for each in learners]


def values_of(table: Table, rows: Ints, columns: Ints) -> Floats:
    """A copy of these rows and ascending columns, as columns × rows."""
    by_column = table.x.T
    if len(columns) and columns[-1] - columns[0] == len(columns) - 1:
        run = by_column[columns[0] : columns[-1] + 1]
        is_run = len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (np.diff(rows) == 1).all()
        return run[:, rows[0] : rows[-1] + 1].copy("K") if is_run else run.take(rows, axis=1)
    return by_column[np.ix_(columns, rows)]


def _are_categorical(table: Table) -> Bools:
    return table.derived("categorical", lambda: np.array([each.levels is not None for each in table.columns], bool))


def _blocks(count: int, values_each: int) -> Iterator[slice]:
    step = max(CACHED_VALUES // max(values_each, 1), 1)
    return (slice(start, start + step) for start in range(0, count, step))


@dataclass(frozen=True, eq=False)
class Levels:
    """The categories that a sample holds, numbered from 0 in each column. Any other category counts as missing."""

    columns: Ints
    lookups: tuple[Ints, ...]
    """Per column, the new number of each level and, last, of a missing value; -1 for none."""

    @classmethod
    def learn(cls, table: Table, sample: Sample, most: int | None = None, number_missing: bool = False) -> "Levels":
        """Only the `most` frequent levels get a number. With `number_missing`, being missing is a level too."""
        columns = np.flatnonzero(_are_categorical(table))
        lookups = []
        for j, values in zip(columns, values_of(table, sample.rows, columns), strict=True):
            missing = len(table.columns[j].levels or ())
            counts = np.bincount(np.fmin(values, missing).astype(np.int64), sample.counts, missing + 1)
            counts[missing] *= number_missing
            seen = np.flatnonzero(counts)
            kept = np.sort(seen[np.argsort(-counts[seen], kind="stable")[:most]])
            lookup = np.full(missing + 1, -1)
            lookup[kept] = np.arange(len(kept))
            lookup[counts == 0] = lookup[missing]
            lookups.append(lookup)
        return cls(columns, tuple(lookups))

    @property
    def widths(self) -> Ints:
        return np.array([lookup.max() + 1 for lookup in self.lookups], np.int64)

    def __call__(self, table: Table, rows: Ints) -> Ints:
        """Columns × rows of new numbers."""
        codes = np.empty((len(self.columns), len(rows)), np.int64)
        for out, lookup, values in zip(codes, self.lookups, values_of(table, rows, self.columns), strict=True):
            out[:] = lookup[np.fmin(values, len(lookup) - 1).astype(np.int64)]
        return codes


class Encoding:
    """Numeric columns as standard scores, then one indicator per category. A missing number becomes the mean."""

    def __init__(self, table: Table, sample: Sample, impute: bool = True) -> None:
        self.impute = impute
        self.numeric = np.flatnonzero(~_are_categorical(table))
        self.centre, self.factor = np.empty((2, len(self.numeric)))
        for block in _blocks(len(self.numeric), len(sample)):
            values = values_of(table, sample.rows, self.numeric[block])
            self.centre[block], self.factor[block] = standardisers(values, sample.mass)
        categorical = max(len(table.columns) - len(self.numeric), 1)
        most = max(LEVELS_PER_COLUMN, min(INDICATORS, INDICATOR_VALUES // len(sample)) // categorical)
        self.levels = Levels.learn(table, sample, most, number_missing=True)
        self.edges = len(self.numeric) + np.concatenate([[0], np.cumsum(self.levels.widths)])
        """Categorical column j has the encoded columns from `edges[j]` up to `edges[j + 1]`."""

    def __call__(self, table: Table, rows: Ints) -> Floats:
        """Rows × encoded columns, of which there is at least one. The caller must not write to it."""
        x = np.empty((len(rows), max(self.edges[-1], 1)))
        numbers, x[:, len(self.numeric) :] = x[:, : len(self.numeric)], 0
        side = min(len(self.numeric), TILE)
        for block, some in product(_blocks(len(rows), side), _blocks(len(self.numeric), min(len(rows), TILE))):
            scores = values_of(table, rows[block], self.numeric[some]).T
            with np.errstate(over="ignore"):
                scores -= self.centre[some]
                scores *= self.factor[some]
            if not -FARTHEST < scores.min(initial=0) <= scores.max(initial=0) < FARTHEST:
                np.clip(scores, -FARTHEST, FARTHEST, out=scores)
                scores[np.isnan(scores)] = 0 if self.impute else np.nan
            numbers[block, some] = scores
        for first, codes in zip(self.edges, self.levels(table, rows), strict=False):
            known = np.flatnonzero(codes >= 0)
            x[known, first + codes[known]] = 1
        return x


def standardisers(values: Floats, mass: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and 1 / its deviation after imputing; 0 for a constant column."""
    shares = mass / mass.sum()
    with np.errstate(all="ignore"):
        mean = values @ shares
        gaps = values - mean[:, None]
        deviation = np.sqrt(np.square(gaps, out=gaps) @ shares)
        factor = 1 / deviation
    plain = (deviation > 1e-6 * np.abs(mean)) & (deviation > 1e-100) & (deviation < 1e100)
    if not plain.all():
        mean[~plain], factor[~plain] = _careful_standardisers(values[~plain], mass)
    return mean, factor


def _careful_standardisers(values: Floats, mass: Floats) -> tuple[Floats, Floats]:
    """The same for columns with gaps, or that are all but constant, huge or tiny. Overwrites `values`."""
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    # Working within each column's range keeps 1e200 and 1e-200 from overflowing or vanishing when squared.
    origin, span = np.where(np.isnan(low), 0, low), np.where(high - low > TINY, high - low, 1.0)
    values -= origin[:, None]
    values *= 1 / span[:, None]
    missing = np.isnan(values)
    if incomplete := missing.any():
        values[missing] = 0
    present = ~missing @ mass if incomplete else mass.sum()
    mean = np.divide(values @ mass, present, out=np.zeros(len(values)), where=present > 0)
    values -= mean[:, None]
    if incomplete:
        values[missing] = 0
    deviation = np.sqrt(np.square(values, out=values) @ mass / mass.sum()) * span
    usable = deviation > TINY
    return origin + mean * span, np.divide(1, deviation, out=np.zeros(len(values)), where=usable)


@dataclass(frozen=True, eq=False)
class Encoded:
    """A training set as a matrix."""

    encoding: Encoding
    """Gives other rows the columns of `x`."""
    x: Floats
    table: Table
    sample: Sample
    whole: "Encoded | None" = None
    """Under `sharing`, the training set that this one is a part of."""
    memo: dict[str, Any] = field(default_factory=dict)
    """Where a learner keeps what it derives from a `whole`, for the fits on its parts."""

    @property
    def y(self) -> NDArray[Any]:
        return self.table.y[self.sample.rows]

    def class_masses(self) -> tuple[Ints, Floats]:
        """The classes that the sample holds, and those classes × rows: each row's mass, under its own class."""
        present = np.flatnonzero(self.sample.prior(self.table))
        return present, (self.y == present[:, None]) * self.sample.mass


class EncodedLearner:
    """A learner that works on a matrix of numbers. Only `fit_encoded` must be written."""

    impute: ClassVar[bool] = True

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        encoding = Encoding(table, sample, self.impute)
        return self.fit_encoded(Encoded(encoding, encoding(table, sample.rows), table, sample), seed)

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        raise NotImplementedError


class _SharedEncoding(Encoding):
    """Remembers its last answer, which every member of an ensemble asks for in turn."""

    last: tuple[Floats, Ints, Floats] | None = None

    def __call__(self, table: Table, rows: Ints) -> Floats:
        last = self.last
        if last is None or last[0] is not table.x or not np.array_equal(last[1], rows):
            last = self.last = (table.x, np.array(rows), super().__call__(table, rows))
        return last[2]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"last": None}


@dataclass(frozen=True)
class _Sharing:
    learner: EncodedLearner
    whole: Encoded

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        whole = self.whole
        if table is not whole.table:
            return self.learner.fit(table, sample, seed)
        x = whole.x
        if len(sample) < len(x):
            x = x.take(np.searchsorted(whole.sample.rows, sample.rows), axis=0)
        return self.learner.fit_encoded(Encoded(whole.encoding, x, table, sample, whole), seed)
