"""Stacked generalisation (Wolpert 1992)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.ensembles.fixed_rules import sum_rule
from foldwise.ensembles.heterogeneous import HeterogeneousEnsemble
from foldwise.learners.excerpt import excerpt
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed, derive
from foldwise.records.table import Column, Table
from foldwise.resampling.inner import inner_splits


@dataclass(frozen=True)
class Stacking:
    """`final` learns from what the members predict for rows that they were not fitted on."""

    members: Sequence[Learner]
    final: Learner
    folds: int = 5

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        splits = inner_splits(table, sample, self.folds, derive(seed, "stacking"))
        if not splits:
            return sum_rule(self.members).fit(table, sample, seed)
        rows = np.concatenate([split.test for split in splits])
        opinions = np.hstack(
            [
                [member.fit(table, split.train, seed).predict(table, split.test) for member in self.members]
                for split in splits
            ]
        )
        # Forward splits test no row of the first period.
        tested = sample.subset(np.isin(sample.rows, rows))
        level_one = _level_one(table, tested.rows, opinions[:, np.argsort(rows)])
        final = self.final.fit(level_one, Sample(np.arange(len(rows)), tested.counts, tested.weights), seed)
        return Stack(tuple(member.fit(table, sample, seed) for member in self.members), final)


def _level_one(table: Table, rows: Ints, opinions: Floats) -> Table:
    """These rows, with the members' predictions as their features. Of two probabilities, one says it all."""
    x = np.hstack(list(opinions[..., 1:] if table.outputs == 2 else opinions))
    return excerpt(table, rows, x, tuple(Column(f"opinion {j}") for j in range(x.shape[1])))


@dataclass(frozen=True, eq=False)
class Stack(HeterogeneousEnsemble):
    final: Model

    def predict(self, table: Table, rows: Ints) -> Floats:
        return self.final.predict(_level_one(table, rows, self.member_predictions(table, rows)), np.arange(len(rows)))

    def own_labels(self, table: Table, rows: Ints, scores: Floats) -> Ints | None:
        if type(self.final).own_labels is Model.own_labels:  # which spares the members a second prediction
            return None
        level_one = _level_one(table, rows, self.member_predictions(table, rows))
        return self.final.own_labels(level_one, np.arange(len(rows)), scores)

    @property
    def has_threshold(self) -> bool:
        return self.final.has_threshold

    @property
    def calibrated(self) -> bool:
        return self.final.calibrated

    @property
    def labels_only(self) -> bool:
        return self.final.labels_only

    @property
    def size(self) -> float:
        return super().size + self.final.size

    @property
    def chosen(self) -> dict[str, Any]:
        return {f"final.{setting}": value for setting, value in self.final.chosen.items()}
