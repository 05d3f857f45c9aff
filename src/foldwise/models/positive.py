"""A model for which the positive class is the second, as libraries with a `scale_pos_weight` take it to be."""

from dataclasses import dataclass

from foldwise.learners.delegate import Delegate
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table


@dataclass(frozen=True)
class PositiveSecond:
    learner: Learner
    positive: str

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        if table.classes[0] != self.positive:
            return self.learner.fit(table, sample, seed)
        return SwappedModel(self.learner.fit(_swapped(table), sample, seed))


class SwappedModel(Delegate):
    def seen(self, table: Table) -> Table:
        return _swapped(table)

    def predict(self, table: Table, rows: Ints) -> Floats:
        return super().predict(table, rows)[:, ::-1]

    def own_labels(self, table: Table, rows: Ints, scores: Floats) -> Ints | None:
        return _other_class(super().own_labels(table, rows, scores[:, ::-1]))

    def member_labels(self, table: Table, rows: Ints, prior: Floats) -> Ints | None:
        return _other_class(super().member_labels(table, rows, prior[::-1]))

    def member_predictions(self, table: Table, rows: Ints) -> Floats | None:
        return _swapped_back(super().member_predictions(table, rows))

    def staged_predictions(self, table: Table, rows: Ints, sizes: Ints) -> Floats | None:
        return _swapped_back(super().staged_predictions(table, rows, sizes))


def _swapped(table: Table) -> Table:
    return table.with_target(1 - table.y, table.classes[::-1])


def _other_class(labels: Ints | None) -> Ints | None:
    return None if labels is None else 1 - labels


def _swapped_back(scores: Floats | None) -> Floats | None:
    return None if scores is None else scores[..., ::-1]
