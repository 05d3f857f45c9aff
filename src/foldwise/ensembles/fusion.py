"""One model's posteriors, combined over a group's repeated measurements."""

from dataclasses import dataclass

import numpy as np

from foldwise.ensembles.rules import Rule, ballots, conclude, terms
from foldwise.errors import StudyError
from foldwise.learners.delegate import Delegate
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model, labels_of
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table


@dataclass(frozen=True)
class Fusion:
    learner: Learner
    rule: Rule = "mean"
    window: int | None = None

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        return Fused(self.learner.fit(table, sample, seed), self.rule, self.window, sample.prior(table))


@dataclass(frozen=True, eq=False)
class Fused(Delegate):
    """A row's measurements are the table's rows of its group, whether or not they are asked for too."""

    rule: Rule
    window: int | None
    prior: Floats

    def predict(self, table: Table, rows: Ints) -> Floats:
        if table.groups is None:
            return self.model.predict(table, rows)
        kin = np.flatnonzero(np.isin(table.groups, table.groups[rows]))
        order = self._order(table, kin, table.groups[kin])
        groups = table.groups[kin[order]]
        opinions = self.model.predict(table, kin)
        if self.rule == "vote":
            opinions = ballots(labels_of(self.model, table, kin, opinions, self.prior), table.outputs)
        evidence = terms(self.rule, opinions)[order]
        places = np.argsort(order)[np.searchsorted(kin, rows)]

        start, stop = (np.searchsorted(groups, groups[places], side) for side in ("left", "right"))
        if self.window is not None:
            start, stop = np.maximum(start, places + 1 - self.window), places + 1
        return conclude(self.rule, _sums(evidence, start, stop), (stop - start)[:, None], self.prior, independent=True)

    def _order(self, table: Table, rows: Ints, groups: Ints) -> Ints:
        if self.window is None:
            return np.argsort(groups, kind="stable")
        if table.time is None:
            raise StudyError("fusion's `window` needs the dataset's `time`, to tell which measurements are the latest.")
        return np.lexsort((table.time[rows], groups))

    def own_labels(self, table: Table, rows: Ints, scores: Floats) -> Ints | None:
        return super().own_labels(table, rows, scores) if table.groups is None else None

    @property
    def has_threshold(self) -> bool:
        return False

    @property
    def labels_only(self) -> bool:
        return False

    def member_predictions(self, table: Table, rows: Ints) -> None:
        return None

    def member_labels(self, table: Table, rows: Ints, prior: Floats) -> None:
        return None

    def staged_predictions(self, table: Table, rows: Ints, sizes: Ints) -> None:
        return None


def _sums(values: Floats, start: Ints, stop: Ints) -> Floats:
    """The sum of each slice. Differences of a running sum would carry rounding from one group into the next."""
    slices, which = np.unique(np.column_stack([start, stop]), axis=0, return_inverse=True)
    padded = np.vstack([values, values[:1]])
    return np.add.reduceat(padded, slices.ravel(), axis=0)[::2][which.ravel()]
