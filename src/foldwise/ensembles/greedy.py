"""Ensemble selection (Caruana, Niculescu-Mizil, Crew and Ksikes 2004)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.ensembles.heterogeneous import HeterogeneousEnsemble
from foldwise.learners.posteriors import softmax, softmax_weights
from foldwise.learners.stopping import CrossFit
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample, Split
from foldwise.records.seeds import Seed, derive, generator
from foldwise.records.table import Table
from foldwise.resampling.inner import enough, inner_splits

ENOUGH_ROWS = 3_000
BAGS = 20
POWER_RIDGE, POWERS = 8.0, (0.7, 3.0)
FLOOR = 1e-9


@dataclass(frozen=True)
class Greedy:
    """A weighted mean of the members, with weights chosen on their out-of-fold predictions."""

    members: Sequence[Learner]
    size: int = 25
    folds: int = 5

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        library = Library.fit(self.members, table, sample, self.folds, seed)
        weights = library.selection(self.size, seed)
        kept = np.flatnonzero(weights)
        return Blend(tuple(library.fits[k].learner.fit(table, sample, seed) for k in kept), weights[kept])


@dataclass(frozen=True, eq=False)
class Library:
    """The members' fits on inner folds, and their predictions for the rows of those folds."""

    fits: list[CrossFit]
    predictions: Floats
    """Members × rows × outputs."""
    truth: Floats
    mass: Floats

    @classmethod
    def fit(cls, members: Sequence[Learner], table: Table, sample: Sample, folds: int, seed: Seed) -> "Library":
        splits = enough(inner_splits(table, sample, folds, derive(seed, "greedy")), ENOUGH_ROWS)
        fits = [_cross_fit(member, table, sample, splits, seed) for member in members]
        rows = np.concatenate([sample.rows[:0], *(split.test for split in splits)])
        predictions, done = np.empty((len(fits), len(rows), table.outputs)), 0
        for fold, split in enumerate(splits):
            own, done = slice(done, done + len(split.test)), done + len(split.test)
            predictions[:, own] = [fit.models[fold].predict(table, split.test) for fit in fits]
        truth = table.task.truth(table.y[rows])
        return cls(fits, predictions, truth, sample.mass[np.searchsorted(sample.rows, rows)])

    def selection(self, size: int, seed: Seed) -> Floats:
        """Each member's share of `size` picks, each of which lowers the squared error most.

        The picks are made anew for several random weightings of the rows, so that luck decides less.
        """
        errors, random = self.predictions - self.truth, generator(seed, "picks")
        if not errors.any():
            return np.full(len(errors), 1 / len(errors))
        errors /= np.abs(errors).max()
        total = np.zeros(len(errors))
        for _ in range(BAGS):
            roots = np.sqrt(self.mass * random.exponential(size=len(self.mass)))
            flat = (errors * roots[:, None]).reshape(len(errors), -1)
            products, picks = flat @ flat.T, np.zeros(len(errors))
            for _ in range(size):
                picks[np.argmin(2 * products @ picks + products.diagonal())] += 1
            total += picks
        return total / total.sum()

    def power(self, weights: Floats) -> float:
        """A mean of probabilities is too timid (Ranjan and Gneiting 2010). This power of it has the least log loss."""
        if self.truth.shape[1] == 1 or not self.mass.sum():
            return 1.0
        logs = np.log(np.tensordot(weights, self.predictions, 1) + FLOOR)[None]
        (power,) = softmax_weights(logs, self.truth.argmax(axis=1), self.mass, np.ones(1), np.array([POWER_RIDGE]))
        return float(np.clip(power, *POWERS))


def _cross_fit(learner: Learner, table: Table, sample: Sample, splits: Sequence[Split], seed: Seed) -> CrossFit:
    if splits and (own := getattr(learner, "cross_fit", None)):
        return own(table, sample, splits, seed)
    return CrossFit([learner.fit(table, split.train, derive(seed, "fold", split.fold)) for split in splits], learner)


@dataclass(frozen=True, eq=False)
class Blend(HeterogeneousEnsemble):
    weights: Floats
    power: float = 1.0

    def predict(self, table: Table, rows: Ints) -> Floats:
        pairs = zip(self.weights / self.weights.sum(), self.members, strict=True)
        mean = np.asarray(sum(weight * member.predict(table, rows) for weight, member in pairs))
        if self.power == 1:
            return mean
        with np.errstate(divide="ignore"):
            return softmax(self.power * np.log(mean).T).T
