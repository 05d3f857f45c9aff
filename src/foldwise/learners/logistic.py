"""Multinomial logistic regression."""

from dataclasses import dataclass

import numpy as np

from foldwise.learners.descent import Inverse, minimise
from foldwise.learners.encoding import Encoded, EncodedLearner
from foldwise.learners.posteriors import LinearClassifier
from foldwise.records.arrays import Floats
from foldwise.records.learner import Model
from foldwise.records.seeds import Seed

TOLERANCE = 1e-4
"""On the gradient of the mean loss; less where one class has nearly all the mass."""
WIDEST_CURVATURE = 400
"""With more columns than this, second derivatives cost more than the steps that they save."""
CURVATURE_ROWS = 100
"""So many rows per column are enough to estimate them."""
DAMPING = 1e-8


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
    totals = masses.sum(axis=1)
    tolerance = TOLERANCE * min(totals.sum(), 10 * (totals.sum() - totals.max()) + DAMPING)
    start = np.zeros((len(masses), x.shape[1] + 1))
    start[:, -1] = np.log(np.maximum(totals, DAMPING))
    start -= start[0] if loss.fixed else start.mean(axis=0)
    found = minimise(loss.evaluate, loss.curvature, start[loss.fixed :], totals.sum(), tolerance)
    return np.vstack([start[: loss.fixed], found])


class _LogLoss:
    def __init__(self, x: Floats, masses: Floats, penalty: float) -> None:
        self.fixed = int(len(masses) == 2)
        """Two classes need one score only, so the first one's stays 0."""
        self.x, self.mass, self.penalty = x, masses.sum(axis=0), penalty
        self.observed = self._moments(masses)
        self.posteriors = np.empty(masses.shape)

    def evaluate(self, weights: Floats) -> tuple[float, Floats]:
        """The loss and its gradient."""
        p = self.posteriors
        p[: self.fixed] = 0
        np.matmul(weights[:, :-1], self.x.T, out=p[self.fixed :])
        p[self.fixed :] += weights[:, -1:]
        top = p.max(axis=0)
        p -= top
        total = np.exp(p, out=p).sum(axis=0)
        p *= self.mass / total
        shrinkage = self.penalty * weights
        shrinkage[:, -1] = 0
        value = self.mass @ (top + np.log(total)) + np.vdot(weights, shrinkage / 2 - self.observed)
        return value, self._moments(p) - self.observed + shrinkage

    def curvature(self) -> Inverse | None:
        """The inverse of the second derivatives where last evaluated, averaged over the classes: exact for two."""
        rows, width = self.x.shape
        if width > WIDEST_CURVATURE:
            return None
        step = max(rows // (CURVATURE_ROWS * width), 1)
        p, mass = self.posteriors[self.fixed :, ::step], np.maximum(self.mass[::step], np.finfo(float).tiny)
        root = np.sqrt(step * np.maximum(p * (1 - p / mass), 0).mean(axis=0))[:, None]
        scaled = np.hstack([self.x[::step] * root, root])
        ridge = np.append(np.full(width, self.penalty), 0) + DAMPING * self.mass.sum()
        inverse = np.linalg.inv(scaled.T @ scaled + np.diag(ridge))
        return lambda gradient: gradient @ inverse

    def _moments(self, masses: Floats) -> Floats:
        free = masses[self.fixed :]
        return np.hstack([free @ self.x, free.sum(axis=1, keepdims=True)])
