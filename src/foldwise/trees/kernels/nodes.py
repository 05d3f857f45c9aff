"""Writing a split or a leaf into the tree, in the table's own values."""

import numpy as np

from foldwise.records.learner import TIE
from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.machine import Pointer, at, int64, pick, span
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
    Node,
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
        for i in span(0, cut.n_bins):
            missing = pick(work.chosen[i] == MISSING, int64(i >= cut.position), missing)
        start, end = (0, cut.position) if missing else (cut.position, cut.n_bins)
        if levels <= MASK_LEVELS:
            kind, value = FEW_LEVELS, 0.0
            for i in span(start, end):
                value += 1 << int(low[work.chosen[i]])
        else:
            kind, value = MANY_LEVELS, float(listed)
            work.lists[listed] = end - start
            listed += 1
            least, greatest = 1 << 16, 0
            for i in span(start, end):
                work.sides[work.chosen[i]] = OPPOSITE
                least, greatest = min(least, work.chosen[i]), max(greatest, work.chosen[i])
            for code in span(least, greatest + 1):
                if work.sides[code] == OPPOSITE:
                    work.sides[code] = 0
                    work.lists[listed] = low[code]
                    listed += 1
    node = work.nodes[index]
    node.value, node.child, node.test = value, child, cut.column << 3 | kind << 1 | missing
    return listed


@step
def write_class_leaf(
    work: Work, node: Node, classes: Pointer, count: int, nodes: Nodes, index: int, listed: int
) -> int:
    """Write a leaf of `count` classes, and return the new length of `lists`."""
    leaf, totals = nodes[index], node.totals
    leaf.value, leaf.child, leaf.test = PURE, work.classes[classes[node.key]], LEAF << 1
    if count == 1:
        return listed
    leaf.value, work.lists[listed], prior = listed, 2 * count, -1.0
    for s in span(0, node.width):
        if totals[s] > 0:
            work.lists[listed + 1], work.lists[listed + 2] = work.classes[classes[s]], totals[s] / node.weight
            listed += 2
            if totals[s] >= totals[node.key] - TIE * node.weight and work.prior[classes[s]] > prior:
                leaf.child, prior = work.classes[classes[s]], work.prior[classes[s]]
    return listed + 1


@step
def write_value_leaf(nodes: Nodes, index: int, value: float) -> None:
    leaf = nodes[index]
    leaf.value, leaf.child, leaf.test = value, 0, LEAF << 1


@step
def write_mean_leaf(
    rules: Rules, rows: Pointer, n_rows: int, target: Pointer, mass: Pointer, nodes: Nodes, index: int
) -> float:
    """Write a leaf, and return its squared error if the tree will be pruned."""
    # Sums around one row's value are exact where all are equal, and keep their digits where all are large.
    origin = 0.0 if rules.ridge else target[rows[0]]
    moment, weight, risk = 0.0, rules.ridge, 0.0
    for i in span(0, n_rows):
        moment += mass[rows[i]] * (target[rows[i]] - origin)
        weight += mass[rows[i]]
    mean = origin + (moment / weight if weight else 0.0)
    write_value_leaf(nodes, index, mean)
    if rules.prunable:
        for i in span(0, n_rows):
            risk += mass[rows[i]] * (target[rows[i]] - mean) ** 2
    return risk
