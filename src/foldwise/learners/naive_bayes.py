"""Naive Bayes: normal for numbers, smoothed counts for categories."""

from dataclasses import dataclass

import numpy as np

from foldwise.learners.encoding import Encoded, EncodedLearner, Encoding
from foldwise.learners.posteriors import softmax, widened
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

SMOOTHING = 1e-9
"""Added to each variance, in standard scores."""
CONSTANT = 1e-18


@dataclass(frozen=True)
class NaiveBayes(EncodedLearner):
    """A missing number is left out of the product. Category counts get Laplace's added 1."""

    impute = False

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        present, masses = data.class_masses()
        edges = data.encoding.edges
        means, variances, informative = _normals(data.x[:, : edges[0]], masses)
        # The added row weighs as much as its class's rows do, or it would swamp a class that boosting has made light.
        added = masses.sum(axis=1) / ((masses > 0) @ data.sample.counts)
        counts = masses @ data.x[:, edges[0] : edges[-1]] + added[:, None]
        totals = np.add.reduceat(counts, edges[:-1] - edges[0], axis=1)
        precisions = informative / variances
        return NaiveBayesModel(
            data.encoding,
            present,
            data.table.outputs,
            log_priors=np.log(masses.sum(axis=1, keepdims=True)),
            log_shares=np.log(counts / totals.repeat(np.diff(edges), axis=1)),
            quadratic=-precisions / 2,
            linear=means * precisions,
            constant=-(means**2 * precisions + informative * np.log(variances)) / 2,
        )


def _normals(x: Floats, masses: Floats) -> tuple[Floats, Floats, np.ndarray]:
    """Means and variances, by class and column, and whether each column varies at all."""
    missing = np.isnan(x)
    complete = not missing.any()
    if not complete:
        x = np.where(missing, 0, x)
    totals = masses.sum(axis=1, keepdims=True) if complete else masses @ ~missing
    divisors = np.where(totals > 0, totals, 1)
    means = masses @ x / divisors
    squares = means.take(masses.argmax(axis=0), axis=0)
    squares -= x
    np.square(squares, out=squares)
    if not complete:
        squares[missing] = 0
    variances = masses @ squares / divisors

    # A class that never shows a column gets that column's distribution over all classes.
    shares = totals / np.maximum(totals.sum(axis=0), CONSTANT)
    mean = (shares * means).sum(axis=0)
    variance = (shares * (variances + (means - mean) ** 2)).sum(axis=0)
    return np.where(totals > 0, means, mean), np.where(totals > 0, variances, variance) + SMOOTHING, variance > CONSTANT


@dataclass(frozen=True, eq=False)
class NaiveBayesModel(Model):
    """A normal's log density is a quadratic in x, so all classes are scored by a few matrix products."""

    encoding: Encoding
    present: Ints
    outputs: int
    log_priors: Floats
    log_shares: Floats
    quadratic: Floats
    linear: Floats
    constant: Floats

    def predict(self, table: Table, rows: Ints) -> Floats:
        edges = self.encoding.edges
        x = self.encoding(table, rows).T
        numbers, missing = x[: edges[0]], np.isnan(x[: edges[0]])
        scores = self.log_priors + self.log_shares @ x[edges[0] : edges[-1]]
        if missing.any():
            numbers = np.where(missing, 0, numbers)
            scores += self.constant @ ~missing
        else:
            scores += self.constant.sum(axis=1, keepdims=True)
        scores += self.quadratic @ numbers**2 + self.linear @ numbers
        return widened(softmax(scores).T, self.present, self.outputs)

    @property
    def size(self) -> float:
        return float(self.log_priors.size + self.log_shares.size + 2 * self.linear.size)
