"""Gaussian process regression, with a length scale for each feature (Rasmussen and Williams 2006).

Classes are regressed as 0/1 columns, and a softmax that is fitted to the leave-one-out means turns those into
probabilities, as in their section 6.5.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from foldwise.learners.encoding import Encoded, EncodedLearner, Encoding
from foldwise.learners.kernel_sums import in_blocks
from foldwise.learners.matern import covariance, inverted, learn_scales, root_of
from foldwise.learners.posteriors import softmax, softmax_weights
from foldwise.learners.prior import Prior
from foldwise.learners.target import Target
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table

EXACT = 3
"""Up to so many times `centres` rows, the exact solution costs no more than the sparse one."""
FARTHEST = 3.0
"""Standard scores are bent to stay within this, so that an outlier still has neighbours."""
LIGHTEST = 1e-12
BLOCK_ROWS = 2_000
USUAL_LINK, LINK_RIDGE, LEAST_SLOPE = np.array([4.0, 1.0]), np.array([0.05, 1.0]), 1.0
"""The softmax weighs a class's mean and its log prior. A straight line is like a slope of 4 on the mean."""

_solve = partial(solve_triangular, lower=True, check_finite=False)


@dataclass(frozen=True)
class GaussianProcess(EncodedLearner):
    rough: bool = False
    relevance: float = 0.3
    centres: int = 1500

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        table, random, mass = data.table, generator(seed, "batches"), np.maximum(data.sample.mass, LIGHTEST)
        target, y = Target.learn(table, data.sample, standardise=True)
        if not np.ptp(y):
            return Prior().fit(table, data.sample, seed)
        targets = y[:, None] if table.is_regression else np.eye(len(target.present))[y]
        means = mass @ targets / mass.sum()
        x, targets = _tamed(data.x), targets - means
        stretch, noise = learn_scales(x, targets, mass, _owners(data.encoding), self.relevance, self.rough, random)
        x *= stretch
        if len(x) <= EXACT * self.centres:
            centres, checked = x, np.arange(len(x) * (not table.is_regression))
            duals, left_out = self._exact(x, targets, noise / mass, checked)
        else:
            centres, checked = x[random.permutation(len(x))[: self.centres]], random.permutation(len(x))[:BLOCK_ROWS]
            duals, left_out = self._sparse(x, targets, noise / mass, checked, centres)
        if table.is_regression:
            return Process(data.encoding, stretch, centres, self.rough, duals, means, target)
        evidence = np.stack([left_out, np.broadcast_to(np.log(means), left_out.shape)])
        slope, of_prior = softmax_weights(evidence, y[checked], mass[checked], USUAL_LINK, LINK_RIDGE)
        duals *= max(slope, LEAST_SLOPE)
        return Process(data.encoding, stretch, centres, self.rough, duals, of_prior * np.log(means), target)

    def _exact(self, x: Floats, targets: Floats, noise: Floats, checked: Ints) -> tuple[Floats, Floats]:
        """The weight of each row's covariance, and the means of the `checked` rows when each is left out."""
        root = root_of(in_blocks(lambda block: covariance(block, x, self.rough), x, len(x)), noise)
        duals = cho_solve((root, True), targets, check_finite=False)
        if not len(checked):
            return duals, duals[:0]
        half = inverted(root)
        return duals, (targets - duals / np.einsum("ij,ij->j", half, half)[:, None])[checked]

    def _sparse(
        self, x: Floats, targets: Floats, noise: Floats, checked: Ints, centres: Floats
    ) -> tuple[Floats, Floats]:
        """The same through some rows only; what they cannot carry is noise (FITC; Snelson and Ghahramani 2006)."""
        root = root_of(covariance(centres, centres, self.rough), 0.0)

        def whitened(rows: Ints) -> tuple[Floats, Floats]:
            basis = _solve(root, covariance(x[rows], centres, self.rough).T)
            weights = (noise[rows] + np.maximum(2 - np.einsum("ij,ij->j", basis, basis), 0)) ** -0.5
            return basis * weights, weights[:, None]

        scatter, moments = np.zeros((len(centres), len(centres))), np.zeros((len(centres), targets.shape[1]))
        for rows in np.array_split(np.arange(len(x)), len(x) // BLOCK_ROWS + 1):
            basis, weights = whitened(rows)
            scatter += basis @ basis.T
            moments += basis @ (targets[rows] * weights)
        inner = root_of(scatter, 1.0)
        slopes, (basis, weights) = cho_solve((inner, True), moments), whitened(checked)
        leverage = (_solve(inner, basis) ** 2).sum(axis=0)[:, None]
        left_out = targets[checked] - (targets[checked] - basis.T @ slopes / weights) / (1 - leverage)
        return _solve(root, slopes, trans="T"), left_out


def _tamed(x: Floats) -> Floats:
    return x / np.sqrt(1 + (x / FARTHEST) ** 2)


def _owners(encoding: Encoding) -> Ints:
    """The feature that each encoded column comes from."""
    widths = np.append(np.ones(len(encoding.numeric), np.int64), np.diff(encoding.edges))
    return np.repeat(np.arange(len(widths)), widths) if widths.any() else np.zeros(1, np.int64)


@dataclass(frozen=True, eq=False)
class Process(Model):
    encoding: Encoding
    stretch: Floats
    centres: Floats
    rough: bool
    duals: Floats
    intercepts: Floats
    target: Target

    def predict(self, table: Table, rows: Ints) -> Floats:
        x, centres = _tamed(self.encoding(table, rows)) * self.stretch, self.centres
        scores = in_blocks(lambda block: covariance(block, centres, self.rough) @ self.duals, x, len(centres))
        scores += self.intercepts
        return self.target(scores if table.is_regression else softmax(scores.T).T)

    @property
    def size(self) -> float:
        return float(self.centres.size + self.duals.size)
