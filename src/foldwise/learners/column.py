"""A score that is already in the table."""

from dataclasses import dataclass

import numpy as np

from foldwise.errors import StudyError
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table


@dataclass(frozen=True)
class ScoreColumn:
    """A predicted value, or the positive class's score. Training rows only tell what scale it is on.

    A score within 0 and 1 is taken as a probability. Any other is squeezed into that interval in the same order, with
    ½ at the score that calls as many training rows positive as there are. A missing score is an average one.
    """

    column: str
    positive: str | None = None

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        if self.column not in table.aside:
            raise StudyError(f"the table has no score column '{self.column}'.")
        if table.outputs > 2:
            raise StudyError(f"the one score in '{self.column}' cannot tell {table.outputs} classes apart.")
        positive = table.classes.index(self.positive) if self.positive in table.classes else table.outputs - 1
        prior = sample.prior(table)[positive]
        scores = table.aside[self.column][sample.rows].repeat(sample.counts)
        scores = scores[~np.isnan(scores)]
        if table.is_regression or ((scores >= 0) & (scores <= 1)).all():
            return GivenScore(self.column, positive, prior)
        return RankingScore(self.column, positive, np.median(scores), _cut(scores, prior), scores.std() or 1.0)


def _cut(scores: Floats, share: float) -> float:
    """The point between two scores that has most nearly this share of them above it."""
    values, counts = np.unique(scores, return_counts=True)
    if len(values) == 1:
        return values[0]
    below = np.abs(1 - counts.cumsum()[:-1] / len(scores) - share).argmin()
    return values[below : below + 2].mean()


@dataclass(frozen=True, eq=False)
class GivenScore(Model):
    column: str
    positive: int
    fallback: float

    def predict(self, table: Table, rows: Ints) -> Floats:
        scores = np.nan_to_num(table.aside[self.column][rows], nan=self.fallback)
        if table.is_regression:
            return scores[:, None]
        chance = self._chance(scores)
        return np.column_stack([1 - chance, chance] if self.positive else [chance, 1 - chance])

    def _chance(self, scores: Floats) -> Floats:
        return scores.clip(0, 1)


@dataclass(frozen=True, eq=False)
class RankingScore(GivenScore):
    cut: float
    spread: float

    def _chance(self, scores: Floats) -> Floats:
        # A logistic curve would round far scores to 1, and so tie them.
        return 0.5 + np.arctan((scores - self.cut) / self.spread) / np.pi

    @property
    def calibrated(self) -> bool:
        return False
