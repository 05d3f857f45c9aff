"""Fitting on the features that best predict the target in the training sample."""

from dataclasses import dataclass
from math import prod
from warnings import catch_warnings

import numpy as np

from foldwise.learners.delegate import Delegate
from foldwise.learners.encoding import Encoding, Levels, values_of
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.settings.steps import Select

MOST_BINS = 16
MOST_LEVELS = 64
DIGITS = 9
"""Scores that agree to so many decimals are tied, and the earlier column wins."""


@dataclass(frozen=True)
class Selecting:
    learner: Learner
    select: Select

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        count = self.select.count(len(table.columns))
        if self.select.by == "lasso":
            # The lasso may let in fewer features than are wanted. ANOVA then orders the rest.
            order = np.lexsort((-anova(table, sample).round(DIGITS), -lasso_entry(table, sample, count).round(DIGITS)))
        else:
            scores = (anova if self.select.by == "anova" else mutual_information)(table, sample)
            order = np.argsort(-scores.round(DIGITS), kind="stable")
        kept = np.sort(order[:count])
        names = tuple(table.columns[j].name for j in kept)
        return Selected(self.learner.fit(table.with_columns(kept), sample, seed), kept, names)


@dataclass(frozen=True, eq=False)
class Selected(Delegate):
    kept: Ints
    names: tuple[str, ...]

    def seen(self, table: Table) -> Table:
        return table.with_columns(self.kept)

    @property
    def selected(self) -> tuple[str, ...] | None:
        return self.model.selected or self.names


def anova(table: Table, sample: Sample) -> Floats:
    """Each feature's association with the target, as a normal score, so that numbers and categories compare.

    The statistic is n times the share of variance explained: it orders numbers as ANOVA's F does, and between
    categories and classes it is Pearson's χ².
    """
    encoding, mass = Encoding(table, sample), sample.mass
    x, target, owner = encoding(table, sample.rows), _standard_target(table, sample), _owners(encoding)
    squares = mass @ x**2
    explained = (((target * mass) @ x) ** 2).sum(axis=0) / np.where(squares > 0, squares, np.inf)
    columns = len(table.columns)
    freedom = np.bincount(owner, squares[: len(owner)] > 0, columns)
    freedom[encoding.levels.columns] -= 1
    freedom *= max(len(target) - 1, 1)
    statistic, usable = np.bincount(owner, explained[: len(owner)], columns), freedom > 0
    spread = 2 / (9 * np.where(usable, freedom, 1))
    # Wilson and Hilferty's (1931) approximation, which does not underflow as a p-value would.
    return np.where(usable, (np.cbrt(statistic * 4.5 * spread) - 1 + spread) / np.sqrt(spread), -np.inf)


def mutual_information(table: Table, sample: Sample) -> Floats:
    """Each feature's information on the target in nats, less Miller's (1955) bias. Numbers are cut at quantiles."""
    bins = int(np.clip(round(sample.size ** (1 / 3)), 2, MOST_BINS))
    y = table.y[sample.rows]
    y = _quantile_codes(y[None], bins)[0] if table.is_regression else np.unique(y, return_inverse=True)[1]
    codes = _quantile_codes(values_of(table, sample.rows, np.arange(len(table.columns))), bins)
    levels = Levels.learn(table, sample, MOST_LEVELS, number_missing=True)
    codes[levels.columns] = levels(table, sample.rows) + 1
    shape = (len(codes), int(codes.max()) + 1, int(y.max()) + 1)
    cells = np.ravel_multi_index((np.arange(len(codes))[:, None], codes, y), shape)
    joint = np.bincount(cells.ravel(), np.tile(sample.mass / sample.size, len(codes)), prod(shape)).reshape(shape)
    own, target = joint.sum(axis=2, keepdims=True), joint.sum(axis=1, keepdims=True)
    information = joint * np.log(np.divide(joint, own * target, out=np.ones(shape), where=joint > 0))
    freedom = ((own > 0).sum(axis=(1, 2)) - 1) * ((target > 0).sum(axis=(1, 2)) - 1)
    return np.where(freedom > 0, information.sum(axis=(1, 2)) - freedom / (2 * sample.size), -np.inf)


def lasso_entry(table: Table, sample: Sample, count: int) -> Floats:
    """The largest penalty at which the lasso (Tibshirani 1996) uses each feature; 0 for those after the first `count`.

    Classes are fitted by least squares, each against the rest, which lets in the features of a sparse LDA.
    """
    from sklearn.linear_model import lars_path  # slow to import

    encoding, root = Encoding(table, sample), np.sqrt(sample.mass)
    x, owner, entry = encoding(table, sample.rows), _owners(encoding), np.zeros(len(table.columns))
    x = (x - sample.mass @ x / sample.size) * root[:, None]
    targets = _standard_target(table, sample)
    # A step may drop a column, or add a second level of a feature that is in already.
    steps = 2 * count + len(owner) - len(table.columns)
    for target in targets[-1:] if len(targets) == 2 else targets:
        with catch_warnings(action="ignore"):  # of collinear columns, which it rightly leaves out
            penalties, _, slopes = lars_path(x, target * root, method="lasso", max_iter=steps)
        if len(penalties) > 1:
            np.maximum.at(entry, owner, ((slopes[: len(owner), 1:] != 0) * penalties[:-1]).max(axis=1))
    return entry


def _standard_target(table: Table, sample: Sample) -> Floats:
    """One centred row for a number, of variance 1; or one for each class, scaled as the terms of a χ² are."""
    y, prior = table.y[sample.rows], sample.prior(table)
    if table.is_regression:
        return ((y - prior) / (np.sqrt(np.average((y - prior) ** 2, weights=sample.mass)) or 1))[None]
    present = np.flatnonzero(prior)[:, None]
    return ((y == present) - prior[present]) / np.sqrt(prior[present])


def _owners(encoding: Encoding) -> Ints:
    """The feature that each encoded column belongs to."""
    return np.concatenate([encoding.numeric, encoding.levels.columns.repeat(encoding.levels.widths)])


def _quantile_codes(values: Floats, bins: int) -> Ints:
    """Of columns × rows: 0 for a missing value, and else its bin from 1. Equal values share a bin."""
    ordered, present = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1, keepdims=True)
    edges = np.take_along_axis(ordered, present * np.arange(1, bins) // bins, axis=1).T[:, :, None]
    # A value that fills a bin's edge starts that bin, but for the lowest, or a column that is seldom 1 would be flat.
    codes = 1 + sum((values >= edge) & (values > ordered[:, :1]) for edge in edges)
    return np.where(np.isnan(values), 0, codes)
