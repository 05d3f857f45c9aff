"""AdaBoost (Freund and Schapire 1997): SAMME for classes (Zhu et al. 2009), AdaBoost.R2 for values (Drucker 1997)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import exp, log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ensembles.committee import Committee
from foldwise.ensembles.draws import resample
from foldwise.learners.training import Member, trainer_for
from foldwise.records.arrays import Bools, Floats, Ints
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed, derive, generator
from foldwise.records.table import Table

ALL_BUT_PERFECT = 0.02
"""`auto` resamples where the first member's training loss is at most this share of the prior's."""
ROUNDING = 1e-10
LIGHTEST = 1e-100
"""A floor that keeps weights from vanishing over thousands of rounds."""


@dataclass(frozen=True)
class AdaBoost:
    learner: Learner
    size: int = 50
    sampling: str = "auto"

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        trainer, random = trainer_for(self.learner, table, sample), generator(seed, "draws")
        y, prior, n = table.y[sample.rows], sample.prior(table), sample.size
        # Regression follows the rules for two classes, with a loss between 0 and 1.
        n_classes = max(2, int(np.count_nonzero(prior)))
        loss_of = partial(_linear_loss, rounding=ROUNDING * np.ptp(y)) if table.is_regression else np.not_equal
        start = weights = sample.mass / n
        members: list[Member] = []
        alphas: list[float] = []
        first, resampling = None, self.sampling == "resample"
        if not resampling:
            first = trainer.fit(sample.counts, weights, derive(seed, "member", 0))
            resampling = self.sampling == "auto" and _all_but_perfect(trainer.fitted(), y, weights, prior, table)

        for index in range(self.size):
            if resampling:
                counts = resample(weights, n, random)
                member = trainer.fit(counts, counts.astype(float), derive(seed, "member", index))
            elif first is not None and index == 0:
                member = first
            else:
                member = trainer.fit(sample.counts, weights, derive(seed, "member", index))
            loss = loss_of(trainer.fitted(), y)
            error = float(np.add.reduce(weights * loss))
            if error >= 1 - 1 / n_classes - ROUNDING:
                weights = start
                continue
            members.append(member)
            if error > 0:
                alphas.append(_alpha(error, n_classes))
                weights = _reweighted(weights, loss, alphas[-1])
            elif resampling:
                alphas.append(_alpha(0.5 / max(n, 2), n_classes))
                weights = start
            else:
                alphas.append(sum(alphas) + _alpha(0.5 / max(n, 2), n_classes))
                break

        if not members:
            return Committee([first or member], np.ones(1), trainer.reader, vote=False)
        if table.is_regression:
            return WeightedMedian(members, np.array(alphas), trainer.reader, vote=False)
        return WeightedVote(members, np.array(alphas), trainer.reader, vote=True, possible=prior > 0)


def _alpha(error: float, n_classes: int) -> float:
    return (log((1 - error) / error) + log(n_classes - 1)) / 2


def _reweighted(weights: Floats, loss: NDArray[Any], alpha: float) -> Floats:
    """Weights × exp(−α) where the loss is 0, and × exp(α) where it is 1, renormalised."""
    factors = loss * (exp(2 * alpha) - 1) + 1 if loss.dtype == bool else np.exp(2 * alpha * loss)
    factors *= weights
    factors *= 1 / np.add.reduce(factors)
    return np.maximum(factors, LIGHTEST, out=factors)


def _linear_loss(fitted: Floats, y: Floats, rounding: float) -> Floats:
    """Each row's absolute error as a share of the largest. Errors that are only rounding count as none."""
    errors = np.abs(fitted - y)
    largest = errors.max()
    return errors / largest if largest > rounding else np.zeros(len(y))


def _all_but_perfect(fitted: NDArray[Any], y: NDArray[Any], weights: Floats, prior: Floats, table: Table) -> bool:
    if table.is_regression:
        return bool(weights @ np.abs(fitted - y) <= ALL_BUT_PERFECT * (weights @ np.abs(y - prior)))
    return bool(weights @ (fitted != y) <= ALL_BUT_PERFECT * (1 - prior.max()) + ROUNDING)


@dataclass(frozen=True, eq=False)
class WeightedVote(Committee):
    possible: Bools
    """The classes of the training sample."""

    def conclude(self, total: Floats, weights: Floats) -> Floats:
        """A softmax of twice the votes (Friedman, Hastie and Tibshirani 2000), tempered as the α grow."""
        logits = np.where(self.possible, total, -np.inf) * (2 / max(1.0, float(weights @ weights) ** 0.75))
        support = np.exp(logits - logits.max(axis=1, keepdims=True))
        return support / support.sum(axis=1, keepdims=True)

    @property
    def calibrated(self) -> bool:
        return True


class WeightedMedian(Committee):
    def stages(self, table: Table, rows: Ints, sizes: Sequence[int]) -> Iterator[Floats]:
        values = self.member_predictions(table, rows)[:, :, 0].T
        for size in sizes:
            order = np.argsort(values[:, :size])
            reached = self.weights[order].cumsum(axis=1)
            middle = (reached >= reached[:, -1:] / 2).argmax(axis=1, keepdims=True)
            yield np.take_along_axis(values, np.take_along_axis(order, middle, axis=1), axis=1)
