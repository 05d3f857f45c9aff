"""A multilayer perceptron, trained by scikit-learn with Adam and stopped early. Predicting needs only NumPy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import islice, repeat

import numpy as np

from foldwise.learners.encoding import Encoding
from foldwise.learners.posteriors import softmax
from foldwise.learners.prior import Prior
from foldwise.learners.stopping import CrossFit, best_of
from foldwise.learners.target import Target
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.sample import Sample, Split
from foldwise.records.seeds import Seed, derive
from foldwise.records.table import Table
from foldwise.resampling.inner import inner_splits

FOLDS = 5
"""The last of so many inner folds tells when to stop."""
BATCHES, BATCH_ROWS = 8, (16, 256)
"""An epoch has so many batches, as far as their rows stay within these bounds."""
FARTHEST = 10.0
"""Standard scores are clipped to this, as the network would carry one wild value straight to its output."""


@dataclass(frozen=True)
class Mlp:
    layers: Sequence[int] = (100,)
    penalty: float = 1.0
    rate: float = 0.005
    epochs: int = 200
    patience: int | None = 10

    def __post_init__(self) -> None:
        import_module("sklearn.neural_network")  # now, so that it counts as no fit's time

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        if self.patience and (splits := inner_splits(table, sample, FOLDS, derive(seed, "stopping"))):
            return self.cross_fit(table, sample, splits[-1:], seed).learner.fit(table, sample, seed)
        return next(islice(self._epochs(table, sample, seed), self.epochs - 1, None))

    def cross_fit(self, table: Table, sample: Sample, splits: Sequence[Split], seed: Seed) -> CrossFit:
        rows = np.concatenate([split.test for split in splits])
        mass, y = sample.mass[np.searchsorted(sample.rows, rows)], table.y[rows, None]
        truth = y if table.is_regression else y == np.arange(table.outputs)

        def loss(models: Sequence[Model]) -> float:
            scores = np.vstack([model.predict(table, split.test) for model, split in zip(models, splits, strict=True)])
            return mass @ ((scores - truth) ** 2).sum(axis=1) if self.patience else 0.0

        runs = [self._epochs(table, split.train, derive(seed, "fold", split.fold)) for split in splits]
        epochs = islice(enumerate(zip(*runs, strict=True), 1), 0 if self.patience else self.epochs - 1, self.epochs)
        epoch, models = best_of(((loss(models), (epoch, models)) for epoch, models in epochs), self.patience or 0)
        return CrossFit(models, replace(self, epochs=epoch, patience=None))

    def _epochs(self, table: Table, sample: Sample, seed: Seed) -> Iterator[Model]:
        """The model after each epoch, without end."""
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        sample = sample.subset(sample.mass > 0)
        encoding, mass = Encoding(table, sample), sample.mass
        x = encoding(table, sample.rows).clip(-FARTHEST, FARTHEST)
        target, y = Target.learn(table, sample, standardise=True)
        if not np.ptp(y):
            yield from repeat(Prior().fit(table, sample, seed))
        classes = 0 if table.is_regression else len(target.present)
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
            yield Perceptron(
                encoding, tuple(map(np.copy, found.coefs_)), tuple(map(np.copy, found.intercepts_)), target
            )


@dataclass(frozen=True, eq=False)
class Perceptron(Model):
    encoding: Encoding
    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    target: Target

    def predict(self, table: Table, rows: Ints) -> Floats:
        x = self.encoding(table, rows).clip(-FARTHEST, FARTHEST)
        for weights, biases in zip(self.weights[:-1], self.biases, strict=False):
            x = np.maximum(x @ weights + biases, 0)
        scores = x @ self.weights[-1] + self.biases[-1]
        if not table.is_regression:
            scores = softmax((np.hstack([0 * scores, scores]) if scores.shape[1] == 1 else scores).T).T
        return self.target(scores)

    @property
    def size(self) -> float:
        return float(sum(each.size for each in (*self.weights, *self.biases)))
