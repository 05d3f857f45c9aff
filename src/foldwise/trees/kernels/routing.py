"""Sending rows down a tree."""

import numpy as np

from foldwise.trees.kernels.compiling import U32, GivenF64, Matrix, kernel, step
from foldwise.trees.kernels.machine import Pointer, at, bare, int64, pick
from foldwise.trees.kernels.structs import LEAF, MANY_LEVELS, MASK_LEVELS, NUMBER, PURE, GivenNodes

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
def _within(x: float, low: float, high: float) -> float:
    """NaN gives `low`."""
    x = pick(x > low, x, low)
    return pick(x < high, x, high)


@step
def _side(test: int, value: float, lists: Pointer, x: float, has_levels: bool) -> int:
    kind, missing = test >> 1 & 3, test & 1
    side = pick(np.isnan(x), missing, int64(x > value))
    if not has_levels:
        return side
    if kind == MANY_LEVELS:
        return missing ^ _is_listed(at(lists, int(value)), x)
    # Choosing between floats takes a branch, but bounding one does not. A missing or unknown level lands on bit 63.
    opposite = int(_within(value, 0.0, 2.0**MASK_LEVELS)) >> (int(_within(x, -1.0, 63.0)) & 63) & 1
    return pick(kind == NUMBER, side, missing ^ opposite)


@step
def _close_up(moving: Pointer, count: int) -> None:
    """Drop the rows that are marked as arrived, by `BLOCK` added to them."""
    left, coming = 0, moving[0]
    for i in range(count):
        row, coming = coming, moving[min(i + 1, count - 1)]
        moving[left] = row
        left += row < BLOCK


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
                reached[row], arrived = child, nodes[np.uint64(child)].test >> 1 == LEAF
                # A read waits for the address of an earlier write. Testing a level is too slow to wait for.
                moving[i if has_levels else left] = row + BLOCK * (arrived & has_levels)
                left += not arrived
            if has_levels and left < count:
                _close_up(moving, count)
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
