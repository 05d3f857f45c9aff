"""Fitting one learner many times on draws from, or reweightings of, one sample: what every ensemble does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from foldwise.learners.encoding import sharing
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model, labels_of
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

Reader = Callable[[Table, Ints], Any]
"""Gives some rows in the form that all of a trainer's members predict from."""


class Member(Protocol):
    @property
    def size(self) -> float: ...

    @property
    def calibrated(self) -> bool: ...

    def add(self, inputs: Any, out: Floats, weight: float, vote: bool) -> None:
        """Add `weight` times its prediction to `out`; with `vote`, add `weight` to the class that it picks."""


class Trainer(Protocol):
    """A learner that is bound to a sample. Its arrays have one entry for each of the sample's rows."""

    @property
    def reader(self) -> Reader: ...

    def fit(self, counts: Ints, mass: Floats, seed: Seed, columns: Ints | None = None) -> Member:
        """Fit on so many copies of each row, which together weigh `mass`. A row with neither is left out."""

    def fitted(self) -> NDArray[Any]:
        """The class or value that the latest member gives each row, those left out too. The next fit overwrites it."""


def trainer_for(learner: Learner, table: Table, sample: Sample) -> Trainer:
    """A learner may offer a `trainer(table, sample)` of its own, which gives the same members sooner."""
    own = getattr(learner, "trainer", None)
    return own(table, sample) if callable(own) else PlainTrainer(learner, table, sample)


def _as_given(table: Table, rows: Ints) -> tuple[Table, Ints]:
    return table, rows


@dataclass(frozen=True, eq=False)
class _PlainMember:
    model: Model
    columns: Ints | None
    prior: Floats

    @property
    def size(self) -> float:
        return self.model.size

    @property
    def calibrated(self) -> bool:
        return self.model.calibrated

    def predict(self, table: Table, rows: Ints) -> Floats:
        return self.model.predict(_narrowed(table, self.columns), rows)

    def labels(self, table: Table, rows: Ints) -> Ints:
        seen = _narrowed(table, self.columns)
        return labels_of(self.model, seen, rows, self.model.predict(seen, rows), self.prior)

    def add(self, inputs: tuple[Table, Ints], out: Floats, weight: float, vote: bool) -> None:
        if vote and not inputs[0].is_regression:
            out[np.arange(len(out)), self.labels(*inputs)] += weight
        else:
            out += weight * self.predict(*inputs)


class PlainTrainer:
    """Serves any learner, through its `fit`."""

    reader = staticmethod(_as_given)

    def __init__(self, learner: Learner, table: Table, sample: Sample) -> None:
        self.learner, self.table, self.rows = sharing(learner, table, sample), table, sample.rows
        self.prior = sample.prior(table)

    def fit(self, counts: Ints, mass: Floats, seed: Seed, columns: Ints | None = None) -> Member:
        held = np.flatnonzero(counts)
        counts, mass = counts[held], mass[held]
        part = Sample(self.rows[held], counts, mass / counts * (counts.sum() / mass.sum()))
        self.latest = _PlainMember(self.learner.fit(_narrowed(self.table, columns), part, seed), columns, self.prior)
        return self.latest

    def fitted(self) -> NDArray[Any]:
        if self.table.is_regression:
            return self.latest.predict(self.table, self.rows)[:, 0]
        return self.latest.labels(self.table, self.rows)


def _narrowed(table: Table, columns: Ints | None) -> Table:
    return table if columns is None else table.with_columns(columns)
