"""How a panel's test rows came about, which decides its intervals and tests."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.records.panel import Panel
from foldwise.settings.schemes import Inference
from foldwise.statistics.nesting import Nesting


@dataclass(frozen=True, eq=False)
class Design:
    """The scored splits. An entry is one test row of one split. All codes run from 0 without gaps."""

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
    case_weights: Floats
    """Per entry. Their mean over the tested rows is 1."""
    nesting: Nesting | None

    @classmethod
    def of(cls, panel: Panel) -> "Design":
        shared = panel.predictions[panel.models[0].name]
        kept = shared.scored
        n_test = shared.n_test[kept]
        tested, row = np.unique(shared.rows[: n_test.sum()], return_inverse=True)
        inference, split = panel.scheme.declared.inference, np.repeat(np.arange(len(n_test)), n_test)
        weights = np.ones(len(tested)) if panel.weights is None else panel.weights[tested]
        return cls(
            inference=Inference.ONE_TEST_SET if inference.has_splits and len(n_test) == 1 else inference,
            is_holdout=panel.scheme.declared.draws_training_set,
            row=row,
            unit=row if panel.groups is None else _by_first_appearance(panel.groups[tested])[row],
            split=split,
            repeat=np.repeat(np.unique(shared.repeat[kept], return_inverse=True)[1], n_test),
            n_test=n_test,
            n_train=shared.n_train[kept],
            case_weights=(weights / weights.mean())[row] if np.ptp(weights) else np.ones(len(row)),
            nesting=Nesting.of(shared, split) if inference is Inference.NESTED else None,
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
    def weighted(self) -> bool:
        return bool(np.ptp(self.case_weights))

    @property
    def rows_are_alike(self) -> bool:
        """Whether the rows are independent and weigh the same, as exact tests of counts need."""
        return not self.grouped and not self.weighted

    @property
    def is_plain_test_set(self) -> bool:
        return self.inference is Inference.ONE_TEST_SET and self.rows_are_alike

    @cached_property
    def effective_rows(self) -> float:
        """Kish's: how many rows of equal weight would be as precise."""
        return float(self.rows * self.case_weights.mean() ** 2 / (self.case_weights**2).mean())

    @cached_property
    def weights(self) -> Floats:
        """Per entry. The bootstrap first averages each row over the samples that omit it."""
        return self.case_weights / (np.bincount(self.row)[self.row] if self.inference is Inference.BOOTSTRAP else 1)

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
