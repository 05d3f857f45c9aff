"""A mixture of experts (Jacobs, Jordan, Nowlan and Hinton 1991)."""

from dataclasses import dataclass

import numpy as np

from foldwise.ensembles.heterogeneous import HeterogeneousEnsemble
from foldwise.learners.encoding import Encoding, sharing
from foldwise.learners.logistic import softmax_regression
from foldwise.learners.posteriors import softmax
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed, derive, generator
from foldwise.records.table import Table

STEPS = 25
SMALL_GAIN = 1e-3
"""EM stops when the mean log-likelihood rises by less."""
GATE_PENALTY = 1.0
FLOOR = 1e-6
"""The least likelihood and responsibility, so that an expert can win back a row."""


@dataclass(frozen=True)
class Experts:
    """Σ gᵢ(x) oᵢ(x), where the gate g is a softmax of linear scores. EM trains the gate and the experts together."""

    learner: Learner
    size: int = 4

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        learner, encoding = sharing(self.learner, table, sample), Encoding(table, sample)
        x, truth = encoding(table, sample.rows), (np.arange(len(sample)), table.y[sample.rows])
        responsibilities = _regions(x, self.size, generator(seed, "experts"))
        reached = -np.inf
        for _ in range(STEPS):
            gate = softmax_regression(x, responsibilities * sample.mass, GATE_PENALTY)
            experts = tuple(
                learner.fit(table, sample.reweighted(sample.weights * (share + FLOOR)), derive(seed, "expert", i))
                for i, share in enumerate(responsibilities)
            )
            likelihoods = np.array([expert.predict(table, sample.rows)[truth] for expert in experts])
            joint = _opening(gate, x) * (likelihoods + FLOOR)
            responsibilities = joint / joint.sum(axis=0)
            before, reached = reached, np.average(np.log(joint.sum(axis=0)), weights=sample.mass)
            if reached - before < SMALL_GAIN:
                break
        return Mixture(experts, encoding, gate)


def _regions(x: Floats, count: int, random: np.random.Generator) -> Floats:
    """Regions × rows: soft k-means, which starts each expert in a place of its own."""
    centres = x[random.choice(len(x), count, replace=count > len(x))]
    for _ in range(10):
        closeness = centres @ x.T - (centres**2).sum(axis=1, keepdims=True) / 2
        shares = softmax(2 * closeness / (closeness.std(axis=0).mean() + FLOOR))
        centres = shares @ x / (shares.sum(axis=1, keepdims=True) + FLOOR)
    return shares


def _opening(gate: Floats, x: Floats) -> Floats:
    return softmax(gate[:, :-1] @ x.T + gate[:, -1:])


@dataclass(frozen=True, eq=False)
class Mixture(HeterogeneousEnsemble):
    encoding: Encoding
    gate: Floats

    def predict(self, table: Table, rows: Ints) -> Floats:
        opening = _opening(self.gate, self.encoding(table, rows))
        return np.einsum("er,erk->rk", opening, self.member_predictions(table, rows))

    @property
    def size(self) -> float:
        return super().size + self.gate[1:].size
