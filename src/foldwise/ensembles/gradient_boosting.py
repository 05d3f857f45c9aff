"""Gradient boosting with Newton steps (Friedman 2001), held back by the penalties of Chen and Guestrin (2016)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from foldwise.ensembles.boosting_losses import LogLoss, SquaredError
from foldwise.ensembles.committee import Staged
from foldwise.learners.chosen import Chosen
from foldwise.learners.stopping import CrossFit, best_of
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.sample import Sample, Split
from foldwise.records.seeds import Seed, derive, generator
from foldwise.records.table import Table
from foldwise.resampling.inner import enough, inner_splits
from foldwise.trees.grower import Grower
from foldwise.trees.grown import GrownTree, read_rows
from foldwise.trees.tree import Features, count_features

BINS = 255
LEAST_LEAF = 1.0
"""The least curvature in a leaf, where the penalty is no less."""
FOLDS = 5
STRIDE = 5
"""Early stopping looks at the loss after every so many rounds."""


@dataclass(frozen=True)
class GradientBoosting:
    size: int = 100
    max_depth: int = 3
    rate: float = 0.1
    subsample: float = 1.0
    """Each row's chance to be in a round (Friedman 2002)."""
    features: Features = "all"
    penalty: float = 1.0
    """Added to the curvature of each leaf."""
    min_leaf: int = 1
    random_cuts: bool = False
    patience: int | None = None

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        if self.patience and (splits := enough(inner_splits(table, sample, FOLDS, derive(seed, "stopping")))):
            model = self.cross_fit(table, sample, splits, seed).learner.fit(table, sample, seed)
            return Chosen(model, {"size": model.n_members})
        return next(replace(self, patience=None).grow(table, sample, seed, [self.size]))

    def grow(self, table: Table, sample: Sample, seed: Seed, sizes: Sequence[int]) -> Iterator[Model]:
        if self.patience:
            yield from (replace(self, size=size).fit(table, sample, seed) for size in sizes)
            return
        descent = _Descent(self, table, sample, seed)
        for size in sizes:
            while len(descent.rounds) < size:
                descent.step()
            yield descent.model(size)

    def cross_fit(self, table: Table, sample: Sample, splits: Sequence[Split], seed: Seed) -> CrossFit:
        folds = [_Watched(_Descent(self, table, split.train, seed), table, sample, split.test) for split in splits]
        sizes = [*range(STRIDE, self.size, STRIDE), self.size] if self.patience else [self.size]
        path = ((sum(fold.loss_at(size) for fold in folds), size) for size in sizes)
        size = best_of(path, ceil((self.patience or 0) / STRIDE))
        return CrossFit([fold.descent.model(size) for fold in folds], replace(self, size=size, patience=None))


class _Descent:
    """Boosting on one sample, a round at a time."""

    def __init__(self, settings: GradientBoosting, table: Table, sample: Sample, seed: Seed) -> None:
        self.settings, self.counts, self.mass, self.seed = settings, sample.counts, sample.mass, seed
        self.rounds: list[list[GrownTree]] = []
        prior = sample.prior(table)
        self.loss = SquaredError() if table.is_regression else LogLoss(np.flatnonzero(prior), table.outputs)
        self.start, self.truth = self.loss.start(prior), self.loss.truth(table.y[sample.rows])
        self.margins = np.repeat(self.start[:, None], len(sample), axis=1)
        self.random = generator(seed, "subsample")
        self.grower = Grower(
            table.with_target(np.zeros(len(table)), ()),
            sample,
            settings.max_depth,
            settings.min_leaf,
            count_features(settings.features, len(table.columns)),
            BINS,
            ridge=settings.penalty,
            min_weight=min(LEAST_LEAF, settings.penalty),
            random_cuts=settings.random_cuts,
        )

    def step(self) -> list[GrownTree]:
        counts, mass = self.counts, self.mass
        if self.settings.subsample < 1:
            drawn = self.random.random(len(counts)) < self.settings.subsample
            if mass @ drawn:
                counts, mass = counts * drawn, mass * drawn
        trees, seed = [], derive(self.seed, "member", len(self.rounds))
        for k, (steps, weights) in enumerate(self.loss.newton(self.margins, self.truth, mass)):
            self.grower.target = steps
            trees.append(self.grower.fit(counts, weights, seed + k))
            moves = self.grower.fitted()
            self.margins[k] += np.multiply(moves, self.settings.rate, out=moves)
        self.rounds.append(trees)
        return trees

    def model(self, size: int) -> "BoostedTrees":
        return BoostedTrees(self.loss, self.start, self.rounds[:size], self.settings.rate)


class _Watched:
    """A descent, with its margins for rows that were held back from it."""

    def __init__(self, descent: _Descent, table: Table, sample: Sample, rows: Ints) -> None:
        self.descent, self.inputs = descent, read_rows(table, rows)._replace(is_regression=True)
        self.truth, self.mass = descent.loss.truth(table.y[rows]), sample.mass[np.searchsorted(sample.rows, rows)]
        self.margins = np.repeat(descent.start[:, None], len(rows), axis=1)

    def loss_at(self, size: int) -> float:
        """The loss on those rows, once the descent has gone on to so many rounds."""
        columns = list(self.margins[:, :, None])
        while len(self.descent.rounds) < size:
            for tree, column in zip(self.descent.step(), columns, strict=True):
                tree.add(self.inputs, column, self.descent.settings.rate, vote=False)
        return float(self.mass @ self.descent.loss.values(self.margins, self.truth))


@dataclass(frozen=True, eq=False)
class BoostedTrees(Staged):
    loss: SquaredError | LogLoss
    start: Floats
    rounds: Sequence[Sequence[GrownTree]]
    rate: float

    def stages(self, table: Table, rows: Ints, sizes: Sequence[int]) -> Iterator[Floats]:
        inputs = read_rows(table, rows)._replace(is_regression=True)
        margins, done = np.repeat(self.start[:, None], len(rows), axis=1), 0
        columns = list(margins[:, :, None])
        for size in sizes:
            for trees in self.rounds[done:size]:
                for tree, column in zip(trees, columns, strict=True):
                    tree.add(inputs, column, self.rate, vote=False)
            done = size
            yield self.loss.predict(margins)

    @property
    def size(self) -> float:
        return sum(tree.size for trees in self.rounds for tree in trees)

    @property
    def n_members(self) -> int:
        return len(self.rounds)
