"""Writing a split or a leaf into the tree, in the table's own values."""

import numpy as np

from foldwise.records.learner import TIE
from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.machine import Pointer, at, int64
from foldwise.trees.kernels.structs import (
    FEW_LEVELS,
    LEAF,
    MANY_LEVELS,
    MASK_LEVELS,
    MISSING,
    NUMBER,
    PURE,
    Bins,
    Cut,
    Nodes,
    Rules,
    Work,
)

OPPOSITE = 2
"""Marks a level in `Work.sides` while it is listed."""


@step
def _threshold(low: Pointer, high: Pointer, cut: Cut) -> float:
    if cut.above == MISSING:
        return np.inf
    below, above = high[cut.below], low[cut.above]
    middle = below * (1 - cut.between) + above * cut.between
    return middle if below <= middle < above else below


@step
def write_split(bins: Bins, work: Work, cut: Cut, heavier: int, index: int, child: int, listed: int) -> int:
    """Write a split, and return the new length of `lists`. What the node has not seen goes with its missing values."""
    low, levels = at(bins.low, bins.first[cut.column]), bins.levels[cut.column]
    missing = cut.missing if cut.missing >= 0 else heavier
    if levels == 0:
        kind, value = NUMBER, _threshold(low, at(bins.high, bins.first[cut.column]), cut)
    else:
        if cut.missing >= 0:
            missing = int64(work.sides[MISSING])
        start, end = (0, cut.position) if missing else (cut.position, cut.n_bins)
        if levels <= MASK_LEVELS:
            kind, value = FEW_LEVELS, 0.0
            for i in range(start, end):
                value += 1 << int(low[work.chosen[i]])
        else:
            kind, value = MANY_LEVELS, float(listed)
            work.lists[listed] = end - start
            listed += 1
            least, greatest = 1 << 16, 0
            for i in range(start, end):
                work.sides[work.chosen[i]] = OPPOSITE
                least, greatest = min(least, work.chosen[i]), max(greatest, work.chosen[i])
            for code in range(least, greatest + 1):
                if work.sides[code] == OPPOSITE:
                    work.sides[code] = 0
                    work.lists[listed] = low[code]
                    listed += 1
    node = work.nodes[index]
    node.value, node.child, node.test = value, child, cut.column << 3 | kind << 1 | missing
    return listed


@step
def write_class_leaf(
    work: Work, nodes: Nodes, index: int, classes: Pointer, totals: Pointer, count: int, listed: int
) -> tuple[int, float]:
    """Write a leaf, and return the new length of `lists` and the weight that the leaf gets wrong."""
    node = nodes[index]
    node.value, node.child, node.test = PURE, work.classes[classes[0]], LEAF << 1
    if count == 1:
        return listed, 0.0
    weight, most = 0.0, 0.0
    for s in range(count):
        weight, most = weight + totals[s], max(most, totals[s])
    node.value, work.lists[listed], prior = listed, 2 * count, -1.0
    for s in range(count):
        work.lists[listed + 1 + 2 * s], work.lists[listed + 2 + 2 * s] = work.classes[classes[s]], totals[s] / weight
        if totals[s] >= most - TIE * weight and work.prior[classes[s]] > prior:
            node.child, prior = work.classes[classes[s]], work.prior[classes[s]]
    return listed + 1 + 2 * count, weight - most


@step
def write_mean_leaf(
    rules: Rules, rows: Pointer, n_rows: int, target: Pointer, mass: Pointer, nodes: Nodes, index: int
) -> float:
    """Write a leaf, and return its squared error if the tree will be pruned."""
    # Sums around one row's value are exact where all are equal, and keep their digits where all are large.
    origin = 0.0 if rules.ridge else target[rows[0]]
    moment, weight, risk = 0.0, rules.ridge, 0.0
    for i in range(n_rows):
        moment += mass[rows[i]] * (target[rows[i]] - origin)
        weight += mass[rows[i]]
    node = nodes[index]
    node.value, node.child, node.test = origin + (moment / weight if weight else 0.0), 0, LEAF << 1
    if rules.prunable:
        for i in range(n_rows):
            risk += mass[rows[i]] * (target[rows[i]] - node.value) ** 2
    return risk
