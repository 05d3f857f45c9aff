"""A multilayer perceptron (Rumelhart, Hinton and Williams 1986), stopped early."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, repeat
from math import ceil

import numpy as np

from foldwise.learners.adam import Adam, Layers, activations
from foldwise.learners.encoding import Encoding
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

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        if self.patience and (splits := inner_splits(table, sample, FOLDS, derive(seed, "stopping"))):
            return self.cross_fit(table, sample, splits[-1:], seed).learner.fit(table, sample, seed)
        return next(islice(self._epochs(table, sample, seed), self.epochs - 1, None))

    def cross_fit(self, table: Table, sample: Sample, splits: Sequence[Split], seed: Seed) -> CrossFit:
        rows = np.concatenate([split.test for split in splits])
        mass, truth = sample.mass[np.searchsorted(sample.rows, rows)], table.task.truth(table.y[rows])

        def loss(models: Sequence[Model]) -> float:
            scores = np.vstack([model.predict(table, split.test) for model, split in zip(models, splits, strict=True)])
            return float(mass @ ((scores - truth) ** 2).sum(axis=1)) if self.patience else 0.0

        runs = [self._epochs(table, split.train, derive(seed, "fold", split.fold)) for split in splits]
        epochs = islice(enumerate(zip(*runs, strict=True), 1), 0 if self.patience else self.epochs - 1, self.epochs)
        epoch, models = best_of(((loss(models), (epoch, models)) for epoch, models in epochs), self.patience or 0)
        return CrossFit(models, replace(self, epochs=epoch, patience=None))

    def _epochs(self, table: Table, sample: Sample, seed: Seed) -> Iterator[Model]:
        """The model after each epoch, without end."""
        sample = sample.subset(sample.mass > 0)
        encoding, mass = Encoding(table, sample), sample.mass
        x = encoding(table, sample.rows).clip(-FARTHEST, FARTHEST)
        target, y = Target.learn(table, sample, standardise=True)
        if not np.ptp(y):
            yield from repeat(Prior().fit(table, sample, seed))
        classes = len(target.present)
        truth = np.eye(classes)[y] if classes > 2 else y[:, None].astype(float)
        batch = min(int(np.clip(ceil(len(x) / BATCHES), *BATCH_ROWS)), len(x))
        random = np.random.RandomState(seed % 2**32)
        adam = Adam([x.shape[1], *self.layers, truth.shape[1]], not table.is_regression, self.rate, random)
        while True:
            order = random.permutation(len(x))
            for start in range(0, len(x), batch):
                rows = order[start : start + batch]
                adam.step(x[rows], truth[rows], mass[rows], self.penalty * batch / len(x))
            yield Perceptron(encoding, adam.end_epoch(), target)


@dataclass(frozen=True, eq=False)
class Perceptron(Model):
    encoding: Encoding
    layers: Layers
    target: Target

    def predict(self, table: Table, rows: Ints) -> Floats:
        x = self.encoding(table, rows).clip(-FARTHEST, FARTHEST)
        return self.target(activations(self.layers, x, not table.is_regression)[-1])

    @property
    def size(self) -> float:
        return float(sum(weights.size + biases.size for weights, biases in self.layers))
