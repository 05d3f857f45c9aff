"""How a panel's test rows came about, which decides its intervals and tests."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.records.panel import Panel
from foldwise.settings.schemes import Inference


@dataclass(frozen=True, eq=False)
class Design:
    """The splits without the full fit. An entry is one test row of one split. All codes run from 0 without gaps."""

    inference: Inference
    is_holdout: bool
    """Whether the training rows were a random draw, as opposed to those of the models that will be used."""
    row: Ints
    unit: Ints
    """Per entry: its group, or else its row. Units are independent of each other."""
    split: Ints
    repeat: Ints
    n_test: Ints
    n_train: Floats

    @classmethod
    def of(cls, panel: Panel) -> "Design":
        shared = panel.predictions[panel.models[0].name]
        kept = shared.scored
        n_test = shared.n_test[kept]
        tested, row = np.unique(shared.rows[: n_test.sum()], return_inverse=True)
        inference = panel.scheme.declared.inference
        return cls(
            inference=Inference.ONE_TEST_SET if inference.has_splits and len(n_test) == 1 else inference,
            is_holdout=panel.scheme.declared.draws_training_set,
            row=row,
            unit=row if panel.groups is None else _by_first_appearance(panel.groups[tested])[row],
            split=np.repeat(np.arange(len(n_test)), n_test),
            repeat=np.repeat(np.unique(shared.repeat[kept], return_inverse=True)[1], n_test),
            n_test=n_test,
            n_train=shared.n_train[kept],
        )

    @property
    def entries(self) -> int:
        return len(self.row)

    @property
    def splits(self) -> int:
        return len(self.n_test)

    @property
    def repeats(self) -> int:
        return int(self.repeat[-1]) + 1

    @cached_property
    def rows(self) -> int:
        return int(self.row.max()) + 1

    @cached_property
    def units(self) -> int:
        return int(self.unit.max()) + 1

    @property
    def grouped(self) -> bool:
        return self.units < self.rows

    @cached_property
    def weights(self) -> Floats:
        """Per entry. The bootstrap first averages each row over the samples that omit it."""
        return 1 / np.bincount(self.row)[self.row] if self.inference is Inference.BOOTSTRAP else np.ones(self.entries)

    @cached_property
    def test_to_train(self) -> float:
        """Where the training sizes are unknown, a split is taken to train on the rows that only others test."""
        tested = self.n_test.mean()
        if np.isfinite(self.n_train).all():
            return float(tested / self.n_train.mean())
        return 0.0 if tested == self.rows else min(float(tested / (self.rows - tested)), 1.0)


def _by_first_appearance(codes: Ints) -> Ints:
    """Codes that do not depend on what the groups are called, so that neither do seeded draws of them."""
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
