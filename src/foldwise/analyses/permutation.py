"""What a model scores once the features are parted from the target (Ojala and Garriga 2010)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.analyses.losses import Rows
from foldwise.measures.score import compute
from foldwise.measures.tested import Tested
from foldwise.models.fitting import fit_splits
from foldwise.records.arrays import Ints
from foldwise.records.learner import Learner
from foldwise.records.predictions import lacks_of
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table
from foldwise.resampling.units import Units
from foldwise.settings.measures import MEASURES, ONE_SIDED, RANKED

_NEED_SETTINGS = (*ONE_SIDED, "average_precision", "cost", "imprecision")
"""These depend on the positive class or the costs, or do not grow with signal."""


def permutation(learner: Learner, table: Table, splits: Sequence[Split], seed: Seed, rounds: range) -> Rows:
    """Every measure in each round, so that another headline needs no fit. Round 0 is the table as it is.

    The features move, and the targets stay with their splits and weights. Stratified folds thus stay stratified.
    """
    splits = [split for split in splits if split.repeat == splits[0].repeat]
    shuffle = Shuffle.of(table, np.unique(np.concatenate([np.append(each.train.rows, each.test) for each in splits])))
    rows = []
    for index in rounds:
        source = np.arange(len(table))
        if index:
            source[shuffle.rows] = shuffle.draw(generator(seed, "permutation", index))
        shuffled = table.with_features(table.x.T.take(source, axis=1).T, table.columns)
        rows += [
            {"round": index, "measure": name, "value": value}
            for name, value in _scores(learner, shuffled, splits, seed)
        ]
    return {"permuted": rows}


def _scores(learner: Learner, table: Table, splits: Sequence[Split], seed: Seed) -> Iterator[tuple[str, float]]:
    stored = fit_splits(learner, table, splits, seed)
    split, lacks = np.repeat(np.arange(len(splits)), stored.n_test), lacks_of(stored)
    tested = Tested(table.y[stored.rows], stored.scores, stored.labels, table.weights_of(stored.rows), split, 0 * split)
    for name in RANKED:
        kind = MEASURES[name]
        applies = kind.task == table.task.name and kind.needs not in lacks
        if applies and name not in _NEED_SETTINGS and np.isfinite(value := compute(name, tested)[0]):
            yield name, float(value)


@dataclass(frozen=True, eq=False)
class Shuffle:
    """Moves rows so that what ties them together stays: a group's rows move as one, and a series only shifts."""

    rows: Ints
    """By unit, which is a group or a row, and in time where there is one."""
    sizes: Ints
    is_series: bool

    @classmethod
    def of(cls, table: Table, rows: Ints) -> "Shuffle":
        if table.time is not None:
            rows = rows[np.argsort(table.time[rows], kind="stable")]
        units = Units.of(table, rows, stratify=False)
        # Groups without names only tie copied rows together, and are no sign that a series is independent in parts.
        return cls(
            rows[np.argsort(units.of_row, kind="stable")], units.sizes, table.time is not None and not table.group_names
        )

    def draw(self, random: np.random.Generator) -> Ints:
        """For each of `rows`, the row whose features it gets.

        A group gets another's rows in their order, from a random one on, and stretched or thinned to its own size.
        """
        count, starts = len(self.sizes), np.cumsum(self.sizes) - self.sizes
        donors = np.roll(np.arange(count), random.integers(count)) if self.is_series else random.permutation(count)
        unit = np.arange(count).repeat(self.sizes)
        donor, place = donors[unit], np.arange(len(unit)) - starts[unit]
        place = place * self.sizes[donor] // self.sizes[unit] + random.integers(self.sizes)[donor]
        return self.rows[starts[donor] + place % self.sizes[donor]]
