"""A score that is already in the table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.errors import StudyError
from foldwise.measures.score import score
from foldwise.records.arrays import Bools, Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

CLEAR = 2.0
"""Standard errors below an AUC of ½."""


@dataclass(frozen=True)
class ScoreColumn:
    """A predicted value, or the positive class's score. Training rows only tell what scale it is on.

    A score within 0 and 1 is taken as a probability. Any other is squeezed into that interval in the same order, with
    ½ at the score that calls as many training rows positive as there are. A missing score is an average one.
    A score that the training rows clearly show to fall with the positive class, as many markers do, is turned round.
    """

    column: str
    positive: str | None = None

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        if self.column not in table.aside:
            raise StudyError(f"the table has no score column '{self.column}'.")
        if table.outputs > 2:
            raise StudyError(f"the one score in '{self.column}' cannot tell {table.outputs} classes apart.")
        positive = table.classes.index(self.positive) if self.positive in table.classes else table.outputs - 1
        values = table.aside[self.column][sample.rows]
        known = ~np.isnan(values)
        turned = not table.is_regression and _runs_against(values[known], table.y[sample.rows[known]] == positive)
        scored = positive ^ turned
        prior = sample.prior(table)[scored]
        scores = values[known].repeat(sample.counts[known])
        if table.is_regression or ((scores >= 0) & (scores <= 1)).all():
            return GivenScore(self.column, scored, turned, prior)
        return RankingScore(self.column, scored, turned, np.median(scores), _cut(scores, prior), scores.std() or 1.0)


def _runs_against(scores: Floats, is_positive: Bools) -> bool:
    """By Mann and Whitney's test."""
    pairs = is_positive.sum() * (~is_positive).sum()
    if not pairs:
        return False
    auc = score("auc", is_positive.astype(np.int64), np.column_stack([-scores, scores]))
    return bool(auc < 0.5 - CLEAR * np.sqrt((len(scores) + 1) / (12 * pairs)))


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
    scored: int
    """The class that a high score stands for."""
    turned: bool
    fallback: float

    @property
    def chosen(self) -> dict[str, Any]:
        return {"direction": "low is positive"} if self.turned else {}

    def predict(self, table: Table, rows: Ints) -> Floats:
        scores = np.nan_to_num(table.aside[self.column][rows], nan=self.fallback)
        if table.is_regression:
            return scores[:, None]
        chance = self._chance(scores)
        return np.column_stack([1 - chance, chance] if self.scored else [chance, 1 - chance])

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
