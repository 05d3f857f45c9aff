"""Growing many trees on one sample, which is binned once."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.records.arrays import Floats, Ints
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.trees.grown import GrownTree, Rows, level_counts, read_rows
from foldwise.trees.kernels.binning import also_by_row, bin_sample
from foldwise.trees.kernels.compiling import unchecked
from foldwise.trees.kernels.growing import LISTS_FULL, grow
from foldwise.trees.kernels.pinning import Pinned
from foldwise.trees.kernels.pooling import NO_POOL, plan_pool
from foldwise.trees.kernels.structs import MOST_BINS, NODE, Rules
from foldwise.trees.kernels.two_valued import with_bits
from foldwise.trees.kernels.workspace import allocate, with_more_room

NEVER = 1 << 62
SHALLOW = 8
SEED_BITS = (1 << 63) - 1
_grow = unchecked(grow)


class Grower:
    """The tree's `Trainer`."""

    reader = staticmethod(read_rows)

    def __init__(
        self,
        table: Table,
        sample: Sample,
        max_depth: int | None = None,
        min_leaf: int = 1,
        features: int | None = None,
        most_bins: int = MOST_BINS,
        ridge: float = 0.0,
        min_weight: float = 0.0,
        prunable: bool = False,
        many: bool = True,
        random_cuts: bool = False,
    ) -> None:
        """`many` says that enough trees will be grown to repay listing the codes row by row."""
        self.table, self.sample = table, sample
        self.bins = bin_sample(table.x, sample.rows, level_counts(table), most_bins)
        depth, leaf = min(max_depth or NEVER, NEVER), min(min_leaf, 1 << 40)
        if many and depth > SHALLOW:
            self.bins = with_bits(also_by_row(self.bins))
        self.all_columns = np.arange(len(table.columns))
        y = table.y[sample.rows]
        if table.is_regression:
            classes, prior = np.empty(0, np.int64), np.empty(0)
        else:
            present = np.bincount(y, minlength=table.outputs) > 0
            classes, prior, y = np.flatnonzero(present), sample.prior(table)[present], (present.cumsum() - 1)[y]
        self.target = y.astype(np.float64)
        """What the next tree is fitted to."""
        features = min(features or NEVER, len(table.columns))
        self.rules = Rules(len(classes), features, depth, leaf, min_weight, ridge, prunable, random_cuts)
        self.pool = plan_pool(self.bins, self.rules, is_deep=depth > SHALLOW) if many else NO_POOL
        self.work = allocate(self.bins, self.rules, classes, prior)
        self._pin()

    def _pin(self) -> None:
        self._pinned = Pinned(self.bins), Pinned(self.pool), Pinned(self.rules), Pinned(self.work)

    def fit(self, counts: Ints, mass: Floats, seed: Seed, columns: Ints | None = None) -> GrownTree:
        self._is_whole, seed = counts is self.sample.counts, seed & SEED_BITS
        columns = self.all_columns if columns is None else np.ascontiguousarray(columns, np.int64)
        target, mass = np.ascontiguousarray(self.target, np.float64), np.ascontiguousarray(mass, np.float64)
        counts = np.ascontiguousarray(counts, np.int64)
        while True:
            n_nodes, listed = _grow(*self._pinned, target, counts, mass, columns, seed, self._is_whole)
            if listed != LISTS_FULL:
                break
            self.work = with_more_room(self.work)
            self._pin()
        nodes = np.frombuffer(self.work.nodes[:n_nodes].tobytes(), NODE)  # `copy` goes field by field, at 10× the cost
        self.latest = GrownTree(nodes, self.work.lists[:listed].copy(), self.table.outputs)
        return self.latest

    def fitted(self) -> NDArray[Any]:
        return self.work.fitted if self._is_whole else self.answers(self.latest)

    def answers(self, tree: GrownTree) -> NDArray[Any]:
        """The class or value that a tree gives each of the sample's rows."""
        return tree.nodes["value" if self.table.is_regression else "child"].take(tree.leaves(self.inputs))

    @cached_property
    def inputs(self) -> Rows:
        return read_rows(self.table, self.sample.rows)
