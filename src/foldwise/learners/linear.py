"""Least squares, with an optional ridge."""

from dataclasses import dataclass

import numpy as np

from foldwise.learners.axes import solve_scatter
from foldwise.learners.encoding import Encoded, EncodedLearner, Encoding
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

COLLINEAR = 1e-12


@dataclass(frozen=True)
class Linear(EncodedLearner):
    """Minimises Σ w (y − a − bᵀx)² + penalty · |b|². Of several solutions it takes the shortest."""

    penalty: float = 0.0

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        mass = data.sample.mass
        root = np.sqrt(mass)
        x_mean, y_mean = mass @ data.x / mass.sum(), mass @ data.y / mass.sum()
        x = data.x - x_mean
        x *= root[:, None]
        # Rounding in the mean leaves a trace in a constant column, which must not pass for signal.
        x[:, np.einsum("ij,ij->j", x, x) < COLLINEAR**2 * mass.sum()] = 0
        slopes = solve_scatter(x, x.T @ (root * (data.y - y_mean))[:, None], self.penalty, COLLINEAR)
        return LinearFunction(data.encoding, slopes, y_mean - x_mean @ slopes)


@dataclass(frozen=True, eq=False)
class LinearFunction(Model):
    encoding: Encoding
    slopes: Floats
    intercept: Floats

    def predict(self, table: Table, rows: Ints) -> Floats:
        return self.encoding(table, rows) @ self.slopes + self.intercept

    @property
    def size(self) -> float:
        return float(len(self.slopes) + 1)
