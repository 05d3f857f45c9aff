"""The elastic net (Zou and Hastie 2005), for classes and for numbers, along a path of penalties."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foldwise.learners.chosen import Chosen
from foldwise.learners.coordinates import newton_step
from foldwise.learners.encoding import Encoded, EncodedLearner
from foldwise.learners.linear import LinearFunction
from foldwise.learners.posteriors import LinearClassifier, softmax
from foldwise.learners.prior import Prior
from foldwise.learners.stopping import best_of
from foldwise.learners.target import TargetScale
from foldwise.records.arrays import Floats
from foldwise.records.learner import Model
from foldwise.records.seeds import Seed, derive
from foldwise.resampling.inner import enough, inner_splits

FOLDS = 5
PER_DECADE, DECADES = 5, 4
"""The path has so many penalties in each power of ten, over so many powers."""
LEAST_L1 = 0.01
"""No ridge zeroes every slope, so its path starts where this share of lasso would."""
PATIENCE = 3
"""The path ends after so many penalties that bring no gain."""
ROUGH, FINE = 1e-4, 1e-10
"""Tolerances on the fall of the mean loss: on the way, and for the model itself."""
STEPS, HALVINGS = 100, 20
FLATTEST = 1e-6
NEVER = 1e-12
"""The least probability."""


@dataclass(frozen=True)
class ElasticNet(EncodedLearner):
    """Minimises the log loss, or half the squared error of standard scores, plus penalty · (l1 |b| + (1 − l1) b²/2)."""

    l1: float = 0.5
    penalty: float | None = None
    """None takes the one with the least inner cross-validated loss."""

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        table, mass = data.table, data.sample.mass
        if table.is_regression:
            scale = TargetScale.learn(data.y, mass)
            truth = scale.scores(data.y)[None]
        else:
            present = data.class_masses()[0]
            if len(present) == 1:
                return Prior().fit(table, data.sample, seed)
            truth = (data.y == present[:, None]).astype(float)
        path = _Path(np.ascontiguousarray(data.x.T), truth, mass, self.l1)
        penalties = path.penalties()
        penalty = self.penalty or self._validated(path, penalties, data, seed)
        for larger in penalties[penalties > penalty][::2]:
            path.solve(larger, ROUGH)
        path.solve(penalty, FINE)

        slopes, intercepts = path.weights[:, :-1], path.weights[:, -1]
        model: Model = (
            LinearFunction(data.encoding, scale.spread * slopes.T, scale.values(intercepts))
            if table.is_regression
            else LinearClassifier(data.encoding, present, table.outputs, slopes, intercepts)
        )
        return model if self.penalty else Chosen(model, {"penalty": penalty})

    def _validated(self, whole: "_Path", penalties: Floats, data: Encoded, seed: Seed) -> float:
        """All folds walk down the path together, each from its last solution, until their loss stops falling."""
        rows, folds = data.sample.rows, []
        for split in enough(inner_splits(data.table, data.sample, FOLDS, derive(seed, "path"))):
            folds.append([whole.part(np.searchsorted(rows, part)) for part in (split.train.rows, split.test)])

        def loss_at(penalty: float) -> float:
            for train, _ in folds:
                train.solve(penalty * train.mass.sum() / whole.mass.sum(), ROUGH)
            return sum(test.loss(train.weights) for train, test in folds)

        return best_of(((loss_at(penalty), penalty) for penalty in penalties.tolist()), PATIENCE, at_least=PER_DECADE)


class _Path:
    """One training set, and its solution for the latest penalty."""

    def __init__(self, x: Floats, truth: Floats, mass: Floats, l1: float) -> None:
        """`x` is columns × rows. `truth` has one row of standard scores, or a row of 0 and 1 for each class."""
        self.x, self.truth, self.mass, self.l1 = x, truth, mass, l1
        self.is_regression, self.means = len(truth) == 1, truth @ mass / (mass.sum() or 1)
        self.fixed = int(len(truth) == 2)
        """Two classes need one score only, so the first one's stays 0."""
        start = self.means if self.is_regression else np.log(np.maximum(self.means, NEVER))
        self.weights = np.zeros((len(truth), len(x) + 1))
        self.weights[:, -1] = start - self.fixed * start[0]
        self._earlier = self.weights.copy()

    def part(self, places: np.ndarray) -> "_Path":
        return _Path(self.x.take(places, axis=1), self.truth[:, places], self.mass[places], self.l1)

    def penalties(self) -> Floats:
        """Round numbers, down from the least that leaves every slope at 0."""
        pull = np.abs(((self.truth - self.means[:, None]) * self.mass) @ self.x.T).max()
        top = np.ceil(PER_DECADE * np.log10(max(pull, 1e-3) / max(self.l1, LEAST_L1)))
        steps = np.arange(PER_DECADE * (DECADES + 2 * (self.l1 < 0.1)) + 1)
        return np.array([float(f"{10 ** (power / PER_DECADE):.2g}") for power in top - steps])

    def loss(self, weights: Floats) -> float:
        scores = self._scores(weights)
        if self.is_regression:
            return float(self.mass @ (self.truth[0] - scores[0]) ** 2)
        return float(-self.mass @ np.log(np.maximum((softmax(scores) * self.truth).sum(axis=0), NEVER)))

    def solve(self, penalty: float, tolerance: float) -> None:
        """Step each class in turn, until none gains."""
        self._go_on(penalty)
        scores, tolerance = self._scores(self.weights), tolerance * self.mass.sum()
        for _ in range(STEPS):
            fall = 0.0
            for k, rivals in self._rivals(scores):
                gain, margins = self._step(k, scores[k] - rivals, penalty, tolerance)
                scores[k], fall = margins + rivals, max(fall, gain)
            if fall <= tolerance:
                break

    def _go_on(self, penalty: float) -> None:
        """Repeat the path's last move, if that gains. The penalties fall in even steps, and the solutions nearly so."""
        latest, ahead = self.weights, 2 * self.weights - self._earlier
        ahead[:, :-1] *= ahead[:, :-1] * latest[:, :-1] > 0

        def objective(weights: Floats) -> float:
            return self.loss(weights) / (1 + self.is_regression) + self._penalised(weights[:, :-1].ravel(), penalty)

        self._earlier, self.weights = latest.copy(), min(latest, ahead, key=objective)

    def _penalised(self, slopes: Floats, penalty: float) -> float:
        return penalty * float(self.l1 * np.abs(slopes).sum() + (1 - self.l1) / 2 * slopes @ slopes)

    def _scores(self, weights: Floats) -> Floats:
        return weights[:, :-1] @ self.x + weights[:, -1:]

    def _rivals(self, scores: Floats) -> Iterator[tuple[int, Floats | float]]:
        """Each free class, with the log of the others' support. Against that it is a problem of two classes."""
        if len(scores) <= 2:
            yield self.fixed, 0.0
            return
        top = scores.max(axis=0)
        later = np.exp(scores - top)[::-1].cumsum(axis=0)[::-1]
        earlier = np.full(len(top), np.finfo(float).tiny)
        for k in range(len(scores)):
            yield k, top + np.log(earlier + (later[k + 1] if k + 1 < len(scores) else 0))
            earlier += np.exp(np.minimum(scores[k] - top, 500))

    def _step(self, k: int, margins: Floats, penalty: float, tolerance: float) -> tuple[float, Floats]:
        """One Newton step of a class's weights, halved until it gains. Returns the gain and the new margins."""
        truth, weights, lasso, ridge = self.truth[k], self.weights[k], penalty * self.l1, penalty * (1 - self.l1)

        def objective(margins: Floats, slopes: Floats) -> float:
            if self.is_regression:
                losses = (truth - margins) ** 2 / 2
            else:
                losses = np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins))) - truth * margins
            return float(self.mass @ losses) + self._penalised(slopes, penalty)

        fitted = margins if self.is_regression else (1 + np.tanh(margins / 2)) / 2
        curvatures = self.mass * (1.0 if self.is_regression else np.maximum(fitted * (1 - fitted), FLATTEST))
        residuals = self.mass * (truth - fitted)
        move = newton_step(self.x, residuals, curvatures, weights, lasso, ridge, tolerance / 100) - weights
        before, shift = objective(margins, weights[:-1]), move[:-1] @ self.x + move[-1]
        for _ in range(HALVINGS):
            if (gain := before - objective(margins + shift, (weights + move)[:-1])) >= 0:
                weights += move
                return gain, margins + shift
            move, shift = move / 2, shift / 2
        return 0.0, margins
