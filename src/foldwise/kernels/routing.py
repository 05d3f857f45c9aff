"""Sending rows down a tree."""

import numpy as np

from foldwise.kernels.compiling import U32, GivenF64, Matrix, kernel, step
from foldwise.kernels.layout import FEW_LEVELS, LEAF, MANY_LEVELS, NUMBER, PURE, GivenNodes
from foldwise.kernels.machine import Pointer, at, bare, int64, pick

BLOCK = 256
VALUES, SHARES, VOTES = range(3)
"""What a leaf adds: its mean, its class shares, or one vote for its top class."""


@step
def _is_listed(entries: Pointer, level: float) -> bool:
    place, span = 1, int(entries[0])
    while span > 1:
        half = span >> 1
        place = pick(entries[place + half] <= level, place + half, place)
        span -= half
    return entries[place] == level


@step
def _side(test: int, value: float, lists: Pointer, x: float, has_levels: bool) -> int:
    kind, missing = test >> 1 & 3, test & 1
    side = pick(np.isnan(x), missing, int64(x > value))
    if not has_levels:
        return side
    if kind == MANY_LEVELS:
        return missing ^ _is_listed(at(lists, int(value)), x)
    known = (kind == FEW_LEVELS) & (x >= 0) & (x < 63)
    opposite = int(pick(known, value, 0.0)) >> int(pick(known, x, 0.0)) & 1
    return pick(kind == NUMBER, side, missing ^ opposite)


@kernel
def find_leaves(nodes: GivenNodes, lists: GivenF64, x: Matrix, has_levels: bool, leaves: U32) -> None:
    """Write each row's leaf into `leaves`, which has `BLOCK` more places to work in.

    A block of rows goes down one level at a time, so that no step waits for the last or depends on a guess.
    """
    n, p = x.shape
    moving = at(bare(leaves), n)
    for start in range(0, n, BLOCK):
        count, reached, values = min(BLOCK, n - start), at(bare(leaves), start), at(bare(x), start * p)
        for i in range(count):
            reached[i], moving[i] = 0, i
        while count and nodes[0].test >> 1 != LEAF:
            left = 0
            for i in range(count):
                row = moving[i]
                node = nodes[reached[row]]
                test = int64(node.test)
                child = node.child + _side(test, node.value, bare(lists), values[row * p + (test >> 3)], has_levels)
                reached[row], moving[left] = child, row
                left += nodes[np.uint64(child)].test >> 1 != LEAF
            count = left


@kernel
def add_leaves(nodes: GivenNodes, lists: GivenF64, leaves: U32, what: int, weight: float, out: Matrix) -> None:
    for i in range(len(out)):
        leaf, scores = nodes[leaves[i]], at(bare(out), i * out.shape[1])
        if what == VALUES:
            scores[0] += weight * leaf.value
        elif what == VOTES or leaf.value == PURE:
            scores[leaf.child] += weight
        else:
            entries = at(bare(lists), int(leaf.value))
            for e in range(1, int(entries[0]), 2):
                scores[int(entries[e])] += weight * entries[e + 1]
