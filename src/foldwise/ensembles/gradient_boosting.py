"""Gradient boosting with Newton steps (Friedman 2001), held back by the penalties of Chen and Guestrin (2016)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.ensembles.committee import Staged
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed, derive
from foldwise.records.table import Table
from foldwise.trees.grower import Grower
from foldwise.trees.grown import GrownTree, read_rows

BINS = 255
RIDGE = 1.0
"""Added to the curvature of each leaf."""
LEAST_LEAF = 1.0
"""The least curvature in a leaf."""
FLATTEST = 1e-16


@dataclass(frozen=True)
class GradientBoosting:
    size: int = 100
    max_depth: int = 3
    rate: float = 0.1

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        y, mass, prior = table.y[sample.rows], sample.mass, sample.prior(table)
        loss = SquaredError() if table.is_regression else LogLoss(np.flatnonzero(prior), table.outputs)
        start, truth = loss.start(prior), loss.truth(y)
        values = table.with_target(np.zeros(len(table)), ())
        grower = Grower(values, sample, self.max_depth, most_bins=BINS, ridge=RIDGE, min_weight=LEAST_LEAF)
        margins, rounds = np.repeat(start[:, None], len(y), axis=1), []
        for index in range(self.size):
            steps, curvatures = loss.newton(margins, truth)
            curvatures *= mass
            trees, round_seed = [], derive(seed, "member", index)
            for k, margin in enumerate(margins):
                grower.target = steps[k]
                trees.append(grower.fit(sample.counts, curvatures[k], round_seed + k))
                margin += self.rate * grower.fitted()
            rounds.append(trees)
        return BoostedTrees(loss, start, rounds, self.rate)


class SquaredError:
    """Like `LogLoss`, it works on margins × rows."""

    def start(self, prior: Floats) -> Floats:
        return prior

    def truth(self, y: Floats) -> Floats:
        return y[None]

    def newton(self, margins: Floats, truth: Floats) -> tuple[Floats, Floats]:
        """Each row's Newton step, and its curvature."""
        return truth - margins, np.ones(margins.shape)

    def predict(self, margins: Floats) -> Floats:
        return margins.T


@dataclass(frozen=True, eq=False)
class LogLoss:
    """One margin per class of the sample; but two classes have only the second one's log odds."""

    classes: Ints
    outputs: int

    @property
    def binary(self) -> bool:
        return len(self.classes) == 2

    def start(self, prior: Floats) -> Floats:
        logs = np.log(prior[self.classes])
        return logs[1:] - logs[0] if self.binary else logs

    def truth(self, y: Ints) -> Floats:
        return (y == self.classes[int(self.binary) :, None]).astype(float)

    def probabilities(self, margins: Floats) -> Floats:
        if self.binary:
            return 1 / (1 + np.exp(np.minimum(-margins, 700)))
        support = margins - np.maximum.reduce(margins)
        np.exp(support, out=support)
        support /= np.add.reduce(support)
        return support

    def newton(self, margins: Floats, truth: Floats) -> tuple[Floats, Floats]:
        p = self.probabilities(margins)
        # With a tree for every class, each takes half a step, as all move at once.
        curvatures = 1 - p
        curvatures *= p
        if not self.binary:
            curvatures *= 2
        np.maximum(curvatures, FLATTEST, out=curvatures)
        steps = np.subtract(truth, p, out=p)
        steps /= curvatures
        return steps, curvatures

    def predict(self, margins: Floats) -> Floats:
        p, out = self.probabilities(margins), np.zeros((margins.shape[1], self.outputs))
        out[:, self.classes] = np.vstack([1 - p, p]).T if self.binary else p.T
        return out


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
