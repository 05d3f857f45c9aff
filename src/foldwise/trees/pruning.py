"""Cost-complexity pruning, with the cost per leaf chosen by cross-validation (Breiman et al. 1984, chapter 3)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.records.arrays import Floats, Ints
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.resampling.inner import inner_splits
from foldwise.trees.grower import Grower
from foldwise.trees.grown import GrownTree, read_rows
from foldwise.trees.kernels.structs import LEAF
from foldwise.trees.kernels.weakest_link import collapse_costs

FOLDS = 10
ROUNDING = 1e-9


class Pruner:
    """The pruned tree's `Trainer`."""

    reader = staticmethod(read_rows)

    def __init__(self, grower: Grower) -> None:
        self.grower = grower

    def fit(self, counts: Ints, mass: Floats, seed: Seed, columns: Ints | None = None) -> GrownTree:
        grower, rows = self.grower, self.grower.sample.rows
        whole = _Sequence(grower, counts, mass, seed, columns)
        # Each subtree is the best over a range of costs, and is judged at the range's geometric middle.
        steps = np.unique(whole.costs)
        steps = steps[np.append(steps[:-1] < steps[1:] * (1 - ROUNDING), True)]
        candidates = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), np.inf)
        held = counts > 0
        splits = inner_splits(grower.table, Sample(rows[held], counts[held], mass[held] / counts[held]), FOLDS, seed)
        losses = np.zeros(len(candidates))
        for split in splits:
            train, test = np.zeros(len(rows), bool), np.searchsorted(rows, split.test)
            train[np.searchsorted(rows, split.train.rows)] = True
            inner = _Sequence(grower, counts * train, mass * train, seed, columns)
            losses += inner.losses(split.test, mass[test], candidates)
        # A tie goes to the smaller tree. Where nothing can be held out, only the splits that gain nothing go.
        best = np.flatnonzero(losses <= losses.min() + ROUNDING * losses.max())[-1] if splits else 0
        self.latest = whole.subtree(steps[best])
        return self.latest

    def fitted(self) -> NDArray[Any]:
        return self.grower.answers(self.latest)


class _Sequence:
    """A full tree with its nested best subtrees."""

    def __init__(self, grower: Grower, counts: Ints, mass: Floats, seed: Seed, columns: Ints | None) -> None:
        self.table, self.tree = grower.table, grower.fit(counts, mass, seed, columns)
        nodes = self.tree.nodes
        self.as_leaves = grower.work.as_leaves[: len(nodes)].copy()
        self.costs = collapse_costs(nodes, grower.work.risks[: len(nodes)] / mass.sum())
        splits = np.flatnonzero(nodes["test"] >> 1 != LEAF)
        self.parents = np.zeros(len(nodes), np.int64)
        self.parents[nodes["child"][splits]] = self.parents[nodes["child"][splits] + 1] = splits

    def losses(self, rows: Ints, mass: Floats, candidates: Floats) -> Floats:
        """The loss on these rows of the best subtree at each of the ascending costs."""
        y, reached = self.table.y[rows], self.tree.leaves(read_rows(self.table, rows)).astype(np.int64)
        answers = self.as_leaves["value" if self.table.is_regression else "child"]
        by_node = np.zeros(len(answers))
        while len(reached):
            np.add.at(by_node, reached, mass * self.table.task.losses(answers[reached], y))
            rising = reached > 0
            reached, y, mass = self.parents[reached[rising]], y[rising], mass[rising]
        # A node is a leaf from its own cost up to its parent's.
        first = np.searchsorted(candidates, self.costs)
        last = first[self.parents]
        last[0] = len(candidates)
        changes = np.bincount(first, by_node, len(candidates) + 1) - np.bincount(last, by_node, len(candidates) + 1)
        return changes.cumsum()[:-1]

    def subtree(self, cost: float) -> GrownTree:
        is_split = self.costs > cost
        kept = is_split[self.parents]
        kept[0] = True
        nodes = np.where(is_split, self.tree.nodes, self.as_leaves)
        nodes["child"][is_split] = (kept.cumsum() - 1)[nodes["child"][is_split]]
        return GrownTree(nodes[kept], self.tree.lists, self.tree.outputs)
