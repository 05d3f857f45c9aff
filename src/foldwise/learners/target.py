"""The target as a solver takes it. A number becomes a standard score, so that no penalty depends on its unit."""

from dataclasses import dataclass

import numpy as np

from foldwise.learners.encoding import standardisers
from foldwise.learners.posteriors import widened
from foldwise.records.arrays import Floats, Ints
from foldwise.records.sample import Sample
from foldwise.records.table import Table


@dataclass(frozen=True)
class TargetScale:
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def learn(cls, y: Floats, mass: Floats) -> "TargetScale":
        (mean,), (factor,) = standardisers(y[None].copy(), mass)
        return cls(float(mean), 1 / float(factor or 1))

    def scores(self, y: Floats) -> Floats:
        return (y - self.centre) / self.spread

    def values(self, scores: Floats) -> Floats:
        return self.centre + self.spread * scores


@dataclass(frozen=True, eq=False)
class Target:
    """Turns what a solver predicts into the table's own classes or unit."""

    scale: TargetScale
    present: Ints
    outputs: int

    @classmethod
    def learn(cls, table: Table, sample: Sample, standardise: bool) -> tuple["Target", np.ndarray]:
        """With the target as a solver takes it: standard scores, or the sample's classes numbered from 0."""
        y = table.y[sample.rows]
        if table.is_regression:
            scale = TargetScale.learn(y, sample.mass) if standardise else TargetScale()
            return cls(scale, np.zeros(1, np.int64), 1), scale.scores(y)
        present, codes = np.unique(y, return_inverse=True)
        return cls(TargetScale(), present, table.outputs), codes

    def __call__(self, predicted: np.ndarray) -> Floats:
        scores = predicted.astype(np.float64).reshape(len(predicted), -1)
        if len(self.present) == 1:
            return self.scale.values(scores)
        if scores.shape[1] == 1:
            scores = np.hstack([1 - scores, scores])
        return widened(scores / scores.sum(axis=1, keepdims=True), self.present, self.outputs)
