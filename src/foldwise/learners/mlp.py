"""A multilayer perceptron, trained by scikit-learn with Adam and stopped early. Predicting needs only NumPy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import islice

import numpy as np

from foldwise.learners.encoding import Encoded, EncodedLearner, Encoding
from foldwise.learners.posteriors import softmax, widened
from foldwise.learners.prior import Prior
from foldwise.learners.scaled_target import TargetScale
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.seeds import Seed, derive
from foldwise.records.table import Table
from foldwise.resampling.inner import inner_splits

FOLDS = 5
"""The last of so many inner folds tells when to stop."""
BATCHES, BATCH_ROWS = 8, (16, 256)
"""An epoch has so many batches, as far as their rows stay within these bounds."""
GAIN = 1e-3
FARTHEST = 10.0
"""Standard scores are clipped to this, as the network would carry one wild value straight to its output."""


@dataclass(frozen=True)
class Mlp(EncodedLearner):
    layers: Sequence[int] = (100,)
    penalty: float = 1.0
    rate: float = 0.005
    epochs: int = 200
    patience: int | None = 10

    def __post_init__(self) -> None:
        import_module("sklearn.neural_network")  # now, so that it counts as no fit's time

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        table, mass = data.table, data.sample.mass
        if table.is_regression:
            present, scale = np.zeros(1, np.int64), TargetScale.learn(data.y, mass)
            y = scale.scores(data.y)
        else:
            present, scale = data.class_masses()[0], TargetScale()
            if len(present) == 1:
                return Prior().fit(table, data.sample, seed)
            y = np.searchsorted(present, data.y)
        x, classes = data.x.clip(-FARTHEST, FARTHEST), 0 if table.is_regression else len(present)
        epochs = self._validated(x, y, classes, data, seed)
        network = next(islice(self._train(x, y, mass, classes, seed), epochs - 1, None))
        return Perceptron(data.encoding, network, scale, present, table.outputs)

    def _validated(self, x: Floats, y: np.ndarray, classes: int, data: Encoded, seed: Seed) -> int:
        """The number of epochs after which a network did best on rows that were held back from it."""
        splits = inner_splits(data.table, data.sample, FOLDS, derive(seed, "stopping"))
        if self.patience is None or not splits:
            return self.epochs
        train, test = (np.searchsorted(data.sample.rows, rows) for rows in (splits[-1].train.rows, splits[-1].test))
        mass, least, best = data.sample.mass, np.inf, 1
        truth = y[test, None] == np.arange(classes) if classes else y[test, None]
        for epoch, network in enumerate(self._train(x[train], y[train], mass[train], classes, seed), 1):
            loss = mass[test] @ ((network(x[test]) - truth) ** 2).sum(axis=1)
            if loss < least * (1 - GAIN):
                least, best = loss, epoch
            if epoch >= min(best + self.patience, self.epochs):
                break
        return best

    def _train(self, x: Floats, y: np.ndarray, mass: Floats, classes: int, seed: Seed) -> Iterator["Network"]:
        """The network after each epoch, without end."""
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        x, y, mass = x[mass > 0], y[mass > 0], mass[mass > 0]
        batch = min(int(np.clip(-(-len(x) // BATCHES), *BATCH_ROWS)), len(x))
        found = (MLPClassifier if classes else MLPRegressor)(
            hidden_layer_sizes=tuple(self.layers),
            alpha=self.penalty * batch / len(x),  # The library charges it in every batch.
            batch_size=batch,
            learning_rate_init=self.rate,
            random_state=np.random.RandomState(seed % 2**32),
        )
        while True:
            found.partial_fit(x, y, sample_weight=mass, **({"classes": np.arange(classes)} if classes else {}))
            yield Network(tuple(map(np.copy, found.coefs_)), tuple(map(np.copy, found.intercepts_)), bool(classes))


@dataclass(frozen=True, eq=False)
class Network:
    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    classifies: bool

    def __call__(self, x: Floats) -> Floats:
        for weights, biases in zip(self.weights[:-1], self.biases, strict=False):
            x = np.maximum(x @ weights + biases, 0)
        scores = x @ self.weights[-1] + self.biases[-1]
        if not self.classifies:
            return scores
        return softmax((np.hstack([0 * scores, scores]) if scores.shape[1] == 1 else scores).T).T


@dataclass(frozen=True, eq=False)
class Perceptron(Model):
    encoding: Encoding
    network: Network
    scale: TargetScale
    present: Ints
    outputs: int

    def predict(self, table: Table, rows: Ints) -> Floats:
        scores = self.network(self.encoding(table, rows).clip(-FARTHEST, FARTHEST))
        return widened(self.scale.values(scores), self.present, self.outputs)

    @property
    def size(self) -> float:
        return float(sum(each.size for each in (*self.network.weights, *self.network.biases)))
