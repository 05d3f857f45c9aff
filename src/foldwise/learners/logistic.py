"""Multinomial logistic regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.learners.descent import Inverse, minimise
from foldwise.learners.encoding import Encoded, EncodedLearner
from foldwise.learners.posteriors import LinearClassifier
from foldwise.records.arrays import Floats
from foldwise.records.learner import Model
from foldwise.records.seeds import Seed

CURVATURE_ROWS = 100
"""So many rows per column are enough to estimate second derivatives."""
DAMPING = 1e-8
LARGE = 100_000
LOWEST_SCORE = -60
"""Below this a posterior would be a subnormal number, which is slow to compute with."""


@dataclass(frozen=True)
class Logistic(EncodedLearner):
    """Minimises the weighted log loss plus ½ · penalty · |slopes|²."""

    penalty: float = 1.0

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        present, masses = data.class_masses()
        weights = softmax_regression(data.x, masses, self.penalty)
        return LinearClassifier(data.encoding, present, data.table.outputs, weights[:, :-1], weights[:, -1])


def softmax_regression(x: Floats, masses: Floats, penalty: float) -> Floats:
    """Classes × (slopes, then the intercept), given the mass that each class has in each row of x."""
    if len(masses) == 1:
        return np.zeros((1, x.shape[1] + 1))
    loss = _LogLoss(x, masses, penalty)
    start = np.zeros((len(masses), x.shape[1] + 1))
    start[:, -1] = np.log(np.maximum(masses.sum(axis=1), DAMPING))
    start -= start[0] if loss.fixed else start.mean(axis=0)
    found = minimise(loss.evaluate, loss.curvature, loss.curvature_cost, start[loss.fixed :], masses.sum())
    return np.vstack([start[: loss.fixed], found])


class _LogLoss:
    def __init__(self, x: Floats, masses: Floats, penalty: float) -> None:
        self.fixed = int(len(masses) == 2)
        """Two classes need one score only, so the first one's stays 0."""
        self.mass, self.penalty = masses.sum(axis=0), penalty
        # Single precision halves the time of a large problem, which the penalty keeps well conditioned.
        precision: Any = np.float32 if penalty >= 0.01 and len(masses) * x.size > LARGE else np.float64
        self.x, self.masses = x.astype(precision, copy=False), masses.astype(precision)
        self.residuals = np.empty_like(self.masses)
        rows, width = x.shape
        self.thinning = max(rows // (CURVATURE_ROWS * width), 1)
        self.curvature_cost = width**2 * (rows / self.thinning + 4 * width) / (x.size * (10 + 2 * len(masses)) + 1e6)

    def evaluate(self, weights: Floats) -> tuple[float, Floats]:
        """The loss and its gradient."""
        work, free = self.residuals, self.residuals[self.fixed :]
        work[: self.fixed] = 0
        np.matmul(weights[:, :-1].astype(work.dtype), self.x.T, out=free)
        free += weights[:, -1:].astype(work.dtype)
        work -= work.max(axis=0)
        value = -np.einsum("kr,kr->r", self.masses, work).sum(dtype=float)
        total = np.exp(np.maximum(work, LOWEST_SCORE, out=work), out=work).sum(axis=0, dtype=work.dtype)
        free *= (self.mass / total).astype(work.dtype)
        free -= self.masses[self.fixed :]
        slopes = weights[:, :-1]
        value += self.mass @ np.log(total) + self.penalty / 2 * np.vdot(slopes, slopes)
        return value, np.hstack([free @ self.x + self.penalty * slopes, free.sum(axis=1, keepdims=True)])

    def curvature(self) -> Inverse:
        """The inverse of the second derivatives where last evaluated, averaged over the classes: exact for two."""
        step, width = self.thinning, self.x.shape[1]
        p = self.residuals[self.fixed :, ::step] + self.masses[self.fixed :, ::step]
        mass = np.maximum(self.mass[::step], np.finfo(float).tiny)
        root = np.sqrt(step * np.maximum(p * (1 - p / mass), 0).mean(axis=0))[:, None]
        scaled = np.hstack([self.x[::step] * root, root])
        ridge = np.append(np.full(width, self.penalty), 0) + DAMPING * self.mass.sum()
        inverse = np.linalg.inv(scaled.T @ scaled + np.diag(ridge))
        return lambda gradient: gradient @ inverse
