"""From scores to class probabilities."""

from dataclasses import dataclass

import numpy as np

from foldwise.learners.descent import minimise
from foldwise.learners.encoding import Encoding
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.table import Table


def softmax(scores: Floats) -> Floats:
    """Of classes × rows, the layout in which sums over a few classes are fast."""
    shares = scores - scores.max(axis=0)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=0)
    return shares


def softmax_weights(evidence: Floats, y: Ints, mass: Floats, usual: Floats, ridge: Floats) -> Floats:
    """The weights for terms × rows × classes of `evidence` whose sum has the least log loss, drawn towards `usual`.

    All classes share the weights, so few rows are enough.
    """
    own = evidence[:, np.arange(len(y)), y]

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        scores = np.tensordot(weights, evidence, 1)
        top = scores.max(axis=1)
        support = np.exp(scores - top[:, None])
        totals, pull = support.sum(axis=1), ridge * (weights - usual)
        value = mass @ (top + np.log(totals) - weights @ own) + pull @ (weights - usual) / 2
        return float(value), (np.einsum("trk,rk->tr", evidence, support) / totals - own) @ mass + pull

    return minimise(evaluate, lambda: np.positive, np.inf, usual, mass.sum())


def widened(posteriors: Floats, present: Ints, outputs: int) -> Floats:
    """Rows × all classes, from rows × the `present` ones: a class that training lacked gets 0."""
    full = np.zeros((len(posteriors), outputs))
    full[:, present if len(present) < outputs else slice(None)] = posteriors
    return full


@dataclass(frozen=True, eq=False)
class LinearClassifier(Model):
    """The softmax of one linear score per class."""

    encoding: Encoding
    present: Ints
    outputs: int
    slopes: Floats
    """The `present` classes × encoded columns."""
    intercepts: Floats

    def predict(self, table: Table, rows: Ints) -> Floats:
        scores = self.slopes @ self.encoding(table, rows).T + self.intercepts[:, None]
        return widened(softmax(scores).T, self.present, self.outputs)

    @property
    def size(self) -> float:
        return float(max(len(self.present) - 1, 1) * (self.slopes.shape[1] + 1))
