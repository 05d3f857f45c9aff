"""The model that ignores the features."""

from dataclasses import dataclass

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table


@dataclass(frozen=True)
class Prior:
    """The training set's class shares, or its mean."""

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        return Constant(sample.prior(table))


@dataclass(frozen=True, eq=False)
class Constant(Model):
    prediction: Floats

    def predict(self, table: Table, rows: Ints) -> Floats:
        return np.tile(self.prediction, (len(rows), 1))

    @property
    def size(self) -> float:
        return 1.0
