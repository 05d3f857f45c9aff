"""Sending rows down a tree."""

import numpy as np

from foldwise.trees.kernels.compiling import U32, GivenF64, Matrix, kernel, step
from foldwise.trees.kernels.machine import Pointer, at, bare, int64, pick, span
from foldwise.trees.kernels.parting import EIGHT, part_eight, rejoin
from foldwise.trees.kernels.quads import exceeding, load, quad, quad_of
from foldwise.trees.kernels.structs import FEW_LEVELS, LEAF, MASK_LEVELS, NUMBER, PURE, GivenNodes

BLOCK = 1 << 15
"""Rows that go down together, few enough to stay in the processor's cache."""
VALUES, SHARES, VOTES = range(3)
"""What a leaf adds: its mean, its class shares, or one vote for its top class."""


@step
def _is_listed(entries: Pointer, level: float) -> bool:
    place, count = 1, int(entries[0])
    while count > 1:
        half = count >> 1
        place = pick(entries[place + half] <= level, place + half, place)
        count -= half
    return entries[place] == level


@step
def _within(x: float, low: float, high: float) -> float:
    """NaN gives `low`."""
    x = pick(x > low, x, low)
    return pick(x < high, x, high)


@step
def _rights(test: int, value: float, lists: Pointer, x: Pointer, rows: Pointer) -> int:
    """A bit for each of eight rows that goes right."""
    kind, missing, bits = test >> 1 & 3, test & 1, 0
    if kind == NUMBER:
        for i in range(0, EIGHT, 4):
            four = quad_of(x[rows[i]], x[rows[i + 1]], x[rows[i + 2]], x[rows[i + 3]])
            bits |= exceeding(four, quad(value), missing > 0) << i
        return bits
    if kind == FEW_LEVELS:
        # Choosing between floats takes a branch, but bounding one does not. A missing or unknown level lands on bit 63.
        opposite = int(_within(value, 0.0, 2.0**MASK_LEVELS))
        for i in range(EIGHT):
            bits |= (opposite >> (int(_within(x[rows[i]], -1.0, 63.0)) & 63) & 1) << i
    else:
        for i in span(0, EIGHT):
            bits |= _is_listed(at(lists, int(value)), x[rows[i]]) << i
    return bits ^ 255 * missing


def room_for(n: int) -> np.ndarray:
    """Where `find_leaves` writes the leaves of n rows, and then works."""
    return np.empty(n + 4 * (min(n, BLOCK) + EIGHT), np.uint32)


@kernel
def find_leaves(nodes: GivenNodes, lists: GivenF64, x: Matrix, leaves: U32) -> None:
    """Write the leaf of each row of `x`, which is columns × rows. Each node parts the rows that reach it."""
    n = x.shape[1]
    size = min(n, BLOCK) + EIGHT
    rows, spare, pending = at(bare(leaves), n), at(bare(leaves), n + size), at(bare(leaves), n + 2 * size)
    for first in span(0, n, BLOCK):
        count, reached = min(BLOCK, n - first), at(bare(leaves), first)
        for i in range(count + EIGHT):
            rows[i] = min(i, count - 1)
        index, start, end, top = 0, 0, count, 0
        while start < count:
            node = nodes[np.uint64(index)]
            test = int64(node.test)
            if test >> 1 == LEAF:
                for i in span(start, end, 4):
                    for j in range(4):
                        reached[rows[min(i + j, end - 1)]] = index
                top -= 2
                index, start, end = int64(pending[top]), end, int64(pending[top + 1])
                continue
            values, middle, following = at(bare(x), (test >> 3) * n + first), start, load(rows, end)
            for i in span(start, end, EIGHT):
                rights = _rights(test, node.value, bare(lists), values, at(rows, i))
                middle = part_eight(rows, spare, i, end, middle, rights)
            rejoin(rows, spare, middle, end, following)
            pending[top], pending[top + 1] = node.child + 1, end
            top += 2 * ((start < middle) & (middle < end))
            index, end = node.child + (middle == start), pick(middle == start, end, middle)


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
