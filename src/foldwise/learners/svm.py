"""Support vector machines (Cortes and Vapnik 1995), solved by scikit-learn's LIBSVM. Predicting needs only NumPy."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np

from foldwise.learners.encoding import Encoded, EncodedLearner, Encoding
from foldwise.learners.kernel_sums import in_blocks, squared_distances
from foldwise.learners.logistic import softmax_regression
from foldwise.learners.posteriors import widened
from foldwise.learners.prior import Prior
from foldwise.learners.target import TargetScale
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.seeds import Seed, derive
from foldwise.records.table import Table
from foldwise.resampling.inner import enough, inner_splits

FOLDS = 5
LEAST_SLOPE = 0.1
"""Where inner folds find no signal, the probabilities still rank rows as the margins do."""
RIDGE = 0.1


@dataclass(frozen=True)
class Svm(EncodedLearner):
    c: float = 1.0
    kernel: str = "rbf"
    gamma: float = 1.0
    """In units of 1 / the total variance of the encoded columns."""
    epsilon: float = 0.1
    """In standard deviations of the target."""

    def __post_init__(self) -> None:
        import_module("sklearn.svm")  # now, so that it counts as no fit's time

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        from sklearn.svm import SVR

        mass, held = data.sample.mass, data.sample.mass > 0
        centre = mass @ data.x / mass.sum()
        variance = (mass @ (data.x - centre) ** 2).sum() / mass.sum()
        gamma = self.gamma / variance if variance > 1e-12 else self.gamma
        if data.table.is_regression:
            scale = TargetScale.learn(data.y, mass)
            found = SVR(C=self.c, kernel=self.kernel, gamma=gamma, epsilon=self.epsilon)
            found.fit(data.x[held], scale.scores(data.y[held]), mass[held])
            machine = Machine(self.kernel, gamma, found.support_vectors_, found.dual_coef_, found.intercept_)
            return SvmRegressor(data.encoding, machine, scale)
        if len(np.unique(data.y[held])) == 1:
            return Prior().fit(data.table, data.sample, seed)
        duels = self._duels(data, np.flatnonzero(held), gamma)
        return SvmClassifier(data.encoding, duels, self._sigmoid(data, gamma, seed), data.table.outputs)

    def _duels(self, data: Encoded, places: Ints, gamma: float) -> "Duels":
        from sklearn.svm import SVC

        y, mass = data.y[places], data.sample.mass[places]
        present, codes = np.unique(y, return_inverse=True)
        found = SVC(C=self.c, kernel=self.kernel, gamma=gamma, random_state=0).fit(data.x[places], codes, mass)
        sign = -1 if len(present) == 2 else 1  # scikit-learn turns LIBSVM's sign round for two classes.
        machine = Machine(self.kernel, gamma, found.support_vectors_, sign * found.dual_coef_, sign * found.intercept_)
        edges = np.append(0, np.cumsum(found.n_support_))
        return Duels(machine, present, edges, np.log(np.bincount(codes, mass)))

    def _sigmoid(self, data: Encoded, gamma: float, seed: Seed) -> Floats:
        """Platt's (1999) scaling, from out-of-fold margins. All pairs of classes share it, so rare ones have enough."""
        rows, mass, evidence, masses = data.sample.rows, data.sample.mass, [np.zeros((1, 2))], [np.ones(1)]
        for split in enough(inner_splits(data.table, data.sample, FOLDS, derive(seed, "sigmoid"))):
            train, test = np.searchsorted(rows, split.train.rows), np.searchsorted(rows, split.test)
            train = train[mass[train] > 0]
            if len(np.unique(data.y[train])) > 1:
                duels = self._duels(data, train, gamma)
                test = test[np.isin(data.y[test], duels.present)]
                own = np.searchsorted(duels.present, data.y[test])
                rivals = own[:, None] != np.arange(len(duels.present))
                margins = duels.margins_of(own, data.x[test])
                evidence.append(np.column_stack([margins[rivals], duels.prior_odds[own][rivals]]))
                masses.append(np.repeat(mass[test], len(duels.present) - 1))
        x, half = np.vstack(evidence), np.concatenate(masses) / 2
        # Each duel is entered from both sides, which leaves no intercept.
        slope, bias = softmax_regression(np.vstack([-x, x]), np.kron(np.eye(2), half).astype(float), RIDGE)[1, :2]
        return np.array([max(slope, LEAST_SLOPE), bias])


@dataclass(frozen=True, eq=False)
class Machine:
    kernel: str
    gamma: float
    vectors: Floats
    duals: Floats
    intercepts: Floats

    def similarities(self, x: Floats) -> Floats:
        if self.kernel == "linear":
            return x @ self.vectors.T
        return np.exp(-self.gamma * squared_distances(x, self.vectors))

    @property
    def size(self) -> float:
        return float(self.vectors.size + self.duals.size)


@dataclass(frozen=True, eq=False)
class Duels:
    """A machine for each pair of classes, in LIBSVM's layout."""

    machine: Machine
    present: Ints
    edges: Ints
    """Class k has the support vectors from `edges[k]` up to `edges[k + 1]`."""
    log_masses: Floats

    @property
    def prior_odds(self) -> Floats:
        return self.log_masses[:, None] - self.log_masses

    @property
    def values_each(self) -> int:
        return len(self.machine.vectors) + len(self.present) ** 2

    def margins(self, x: Floats) -> Floats:
        """Rows × classes × classes: by how much the first class beats the second."""
        classes, similarities = len(self.present), self.machine.similarities(x)
        sums = np.zeros((len(x), classes, classes))
        for k in range(classes):
            own = slice(self.edges[k], self.edges[k + 1])
            sums[:, k, np.arange(classes) != k] = similarities[:, own] @ self.machine.duals[:, own].T
        upper = np.triu(sums + sums.swapaxes(1, 2), 1)
        upper[:, *np.triu_indices(classes, 1)] += self.machine.intercepts
        return upper - upper.swapaxes(1, 2)

    def margins_of(self, own: Ints, x: Floats) -> Floats:
        """Rows × classes: by how much each row's own class beats the others."""

        def picked(rows: np.ndarray) -> Floats:
            return self.margins(x[rows])[np.arange(len(rows)), own[rows]]

        return in_blocks(picked, np.arange(len(x)), self.values_each)


@dataclass(frozen=True, eq=False)
class SvmClassifier(Model):
    encoding: Encoding
    duels: Duels
    sigmoid: Floats
    """The log odds of a duel are these two times its margin and its prior log odds."""
    outputs: int

    def predict(self, table: Table, rows: Ints) -> Floats:
        posteriors = in_blocks(self._coupled, self.encoding(table, rows), self.duels.values_each)
        return widened(posteriors, self.duels.present, self.outputs)

    def _coupled(self, x: Floats) -> Floats:
        """The duels' probabilities as one set (Price, Knerr, Personnaz and Dreyfus 1995)."""
        log_odds = self.sigmoid[0] * self.duels.margins(x) + self.sigmoid[1] * self.duels.prior_odds
        support = 1 / np.exp(np.minimum(-log_odds, 500)).sum(axis=2)
        return support / support.sum(axis=1, keepdims=True)

    @property
    def size(self) -> float:
        return self.duels.machine.size


@dataclass(frozen=True, eq=False)
class SvmRegressor(Model):
    encoding: Encoding
    machine: Machine
    scale: TargetScale

    def predict(self, table: Table, rows: Ints) -> Floats:
        machine, x = self.machine, self.encoding(table, rows)
        sums = in_blocks(lambda block: machine.similarities(block) @ machine.duals.T, x, len(machine.vectors))
        return self.scale.values(sums + machine.intercepts)

    @property
    def size(self) -> float:
        return self.machine.size
