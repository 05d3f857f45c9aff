"""A tree from a file. The compiled code follows its numbers unchecked, so they are checked here first."""

from functools import cached_property

import numpy as np

from foldwise.errors import StudyError
from foldwise.records.arrays import Floats, Ints
from foldwise.trees.grown import GrownTree, Rows
from foldwise.trees.kernels.structs import LEAF, MANY_LEVELS, NODE, PURE


class CheckedTree(GrownTree):
    def leaves(self, inputs: Rows) -> np.ndarray:
        _require(self._columns <= inputs.x.shape[1])
        return super().leaves(inputs)

    def add(self, inputs: Rows, out: Floats, weight: float, vote: bool) -> None:
        _require(len(out) == len(inputs.x) and (1 if inputs.is_regression else self._classes) <= out.shape[1])
        super().add(inputs, out, weight, vote)

    @cached_property
    def _columns(self) -> int:
        """How many columns it reads. Children follow their parent, so that every row reaches a leaf."""
        nodes = self.nodes
        _require(nodes.dtype == NODE and nodes.ndim == 1 and len(nodes) > 0)
        inner = np.flatnonzero(nodes["test"] >> 1 != LEAF)
        test, child = nodes["test"][inner], nodes["child"][inner]
        _require(bool(((test >= 0) & (child > inner) & (child < len(nodes) - 1)).all()))
        self._lists(nodes["value"][inner[test >> 1 & 3 == MANY_LEVELS]])
        return int((test >> 3).max(initial=-1)) + 1

    @cached_property
    def _classes(self) -> int:
        """How many classes its leaves name."""
        _require(self._columns >= 0)
        leaves = self.nodes[self.nodes["test"] >> 1 == LEAF]
        starts, lengths = self._lists(leaves["value"][leaves["value"] != PURE])
        pairs = lengths // 2
        places = (starts + 1 - 2 * (pairs.cumsum() - pairs)).repeat(pairs) + 2 * np.arange(pairs.sum())
        named = np.concatenate([leaves["child"], self.lists[places]])
        _require(bool(((named >= 0) & (named < self.outputs)).all()))
        return int(named.max(initial=0)) + 1

    def _lists(self, starts: Floats) -> tuple[Ints, Ints]:
        """The starts and lengths of lists that lie whole within `lists`."""
        _require(bool(((starts >= 0) & (starts < len(self.lists) - 1)).all()))
        lengths = self.lists[starts.astype(np.int64)]
        _require(bool(((lengths >= 0) & (starts + lengths < len(self.lists))).all()))
        return starts.astype(np.int64), lengths.astype(np.int64)


def _require(sound: bool) -> None:
    if not sound:
        raise StudyError("the saved model is damaged: one of its trees points outside itself. Save it again.")
