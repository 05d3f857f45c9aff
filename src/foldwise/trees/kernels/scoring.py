"""What a cut is worth.

Scores rise with the fall in Gini impurity or squared error, and compare only within one node.
"""

import numpy as np

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.machine import Pointer, span
from foldwise.trees.kernels.quads import Quad, load, load_pairs, low_bits, quad, store, where_less, where_within
from foldwise.trees.kernels.structs import LANES, Node, Rules, Work

REFUSED = -1.0
Lanes = tuple[Pointer, Pointer, Pointer, Pointer]


@step
def bounds(rules: Rules, node: Node) -> tuple[float, float]:
    """The score that a split must pass, and one that none can beat."""
    first = node.totals[0]
    if node.ridge > 0:
        return first * first * node.ridge / (node.weight + node.ridge), np.inf
    if node.end - node.start == 2:
        return REFUSED / 2, 0.0
    if rules.n_classes and node.width == 2:
        return REFUSED / 2, first * node.totals[1] * (1 - 1e-15)
    return REFUSED / 2, np.inf


@step
def beats(work: Work, score: float, column: int, best_score: float, best_column: int) -> bool:
    """A tie goes to the column that was drawn first."""
    return (score > best_score) | ((score == best_score) & (work.turns[column] < work.turns[best_column]))


@step
def if_allowed(rules: Rules, node: Node, left: Quad, most: Quad, scores: Quad) -> Quad:
    """The scores of cuts with these left weights, unless one is over `most` or a side is too small."""
    scores = where_within(left, quad(node.least), most, scores, quad(REFUSED))
    if node.count_mask:
        rows = float((int(node.weight) & node.count_mask) - rules.min_leaf)
        scores = where_within(low_bits(left, node.count_mask), quad(rules.min_leaf), quad(rows), scores, quad(REFUSED))
    return scores


@step
def pair_scores(node: Node, moment: Quad, weight: Quad) -> Quad:
    """Regression, and two classes, whose Gini impurity is the squared error of a 0/1 target."""
    left, right = weight + quad(node.ridge), quad(node.weight + node.ridge) - weight
    contrast = moment * right - (quad(node.totals[0]) - moment) * left
    return contrast * contrast / (left * right)


@step
def class_scores(node: Node, left: Quad, left_squares: Quad, right_squares: Quad) -> Quad:
    """From the left weight, and each side's sum of squared class weights."""
    right = quad(node.weight) - left
    return (left_squares * right + right_squares * left) / (left * right)


@step
def _add_two_classes(node: Node, slot: int, a: Quad, b: Quad, sums: tuple[Quad, Quad, Quad]) -> tuple[Quad, Quad, Quad]:
    """Add the left weights of two classes to what `class_scores` takes."""
    c, d = quad(node.totals[slot]) - a, quad(node.totals[slot + 1]) - b
    return sums[0] + (a + b), sums[1] + (a * a + b * b), sums[2] + (c * c + d * d)


@step
def side_scores(rules: Rules, node: Node, totals: Pointer) -> Quad:
    """Of four cuts, from the totals of either side: slots × lanes."""
    if node.width == 2:
        first, second = load(totals, 0), load(totals, LANES)
        side = first + second if rules.n_classes else second
        scores = pair_scores(node, first, side)
    else:
        sums = quad(0.0), quad(0.0), quad(0.0)
        for s in span(0, node.width, 2):
            sums = _add_two_classes(node, s, load(totals, LANES * s), load(totals, LANES * s + LANES), sums)
        side, scores = sums[0], class_scores(node, *sums)
    return if_allowed(rules, node, side, quad(node.weight - node.least), scores)


@step
def _add_classes(work: Work, node: Node, lanes: Lanes, offset: int) -> tuple[Quad, Quad]:
    """Add a bin of each lane to `work.running`, and return the left weights and the scores."""
    sums = quad(0.0), quad(0.0), quad(0.0)
    for s in span(0, node.width, 2):
        a, b = load_pairs(lanes, offset + s)
        a, b = a + load(work.running, LANES * s), b + load(work.running, LANES * s + LANES)
        store(work.running, LANES * s, a)
        store(work.running, LANES * s + LANES, b)
        sums = _add_two_classes(node, s, a, b, sums)
    return sums[0], class_scores(node, *sums)


@step
def _scan(
    rules: Rules, work: Work, node: Node, lanes: Lanes, start: int, end: int, most: Quad, regression: bool, pairs: bool
) -> tuple[Quad, Quad]:
    best, lasts, here, moment, seconds = quad(REFUSED), quad(0.0), quad(start), quad(0.0), quad(0.0)
    width = 2 if pairs else node.width
    for offset in span(start * width, (end - 1) * width, width):
        if pairs:
            first, second = load_pairs(lanes, offset)
            moment, seconds = moment + first, seconds + second
            left = seconds if regression else moment + seconds
            scores = pair_scores(node, moment, left)
        else:
            left, scores = _add_classes(work, node, lanes, offset)
        scores = if_allowed(rules, node, left, most, scores)
        lasts, best = where_less(best, scores, here, lasts), where_less(best, scores, scores, best)
        here = here + quad(1.0)
    return best, lasts


@step
def scan(rules: Rules, work: Work, node: Node, lanes: Lanes, start: int, end: int, most: Quad) -> tuple[Quad, Quad]:
    """Move the bins from `start` on to the left, one by one. Returns each lane's best score, and the last bin moved.

    A short lane reads on into whatever follows it, but by then its left weight is over `most`.
    """
    if rules.n_classes == 0:
        return _scan(rules, work, node, lanes, start, end, most, True, True)
    if node.width == 2:
        return _scan(rules, work, node, lanes, start, end, most, False, True)
    for s in span(0, LANES * node.width, LANES):
        store(work.running, s, quad(0.0))
    return _scan(rules, work, node, lanes, start, end, most, False, False)
