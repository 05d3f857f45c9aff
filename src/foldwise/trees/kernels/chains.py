"""Searching a column without a histogram, where so many classes would leave it nearly empty.

The rows of each bin are linked instead: `heads[bin]`, then `spare[link - 1]`, give 1 + a place in the node, or 0.
"""

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.histogram import clear
from foldwise.trees.kernels.machine import Pointer, at, int64, span
from foldwise.trees.kernels.quads import greatest, quad
from foldwise.trees.kernels.scoring import REFUSED, class_scores, if_allowed
from foldwise.trees.kernels.splitting import sort_levels
from foldwise.trees.kernels.structs import LANES, MISSING, Batch, Node, Rules, Work

SLOTS_PER_ROW = 20
"""Chains are quicker than a histogram with more slots than this for each row."""


@step
def should_chain(work: Work, node: Node, batch: Batch) -> bool:
    most = min(work.lane_size, SLOTS_PER_ROW * (node.end - node.start + 8))
    return node.width > 2 and batch.n_bins * node.width > most


@step
def chain_rows(work: Work, node: Node, batch: Batch, lane: int) -> int:
    """Link a lane's rows, list its bins in use in `work.orders`, and return how many there are."""
    for i in span(0, batch.n_bins):
        work.heads[i] = 0
    for i in span(0, node.end - node.start):
        own = batch.bins[LANES * i + lane]
        work.spare[i] = work.heads[own]
        work.heads[own] = i + 1
    count = 0
    for i in span(0, batch.n_bins):
        work.orders[count] = i
        count += work.heads[i] > 0
    return count


@step
def add_chain(work: Work, node: Node, own: int, weight: float, squares: float) -> tuple[float, float]:
    """Move a bin's rows to the side in `work.running`, whose weight and sum of squared class weights grow."""
    link = int64(work.heads[own])
    while link:
        row = int64(work.rows[node.start + link - 1])
        held, more = at(work.running, work.slots[2 * row]), work.stats[2 * row + 1]
        squares += more * (2 * held[0] + more)
        held[0] += more
        weight += more
        link = int64(work.spare[link - 1])
    return weight, squares


@step
def _scan(rules: Rules, work: Work, node: Node, order: Pointer, count: int) -> tuple[float, int]:
    best, position = REFUSED, 0
    # Each side is summed from its own end: taking it from the whole would lose a light side to rounding.
    for forward in span(0, 2):
        clear(work.running, node.width)
        weight, squares = 0.0, 0.0
        for i in span(1, count):
            weight, squares = add_chain(work, node, order[i - 1 if forward else count - i], weight, squares)
            if not forward:
                work.keys[count - i] = squares
                continue
            scores = class_scores(node, quad(weight), quad(squares), quad(work.keys[i]))
            score = greatest(if_allowed(rules, node, quad(weight), quad(node.weight - node.least), scores))
            if score > best:
                best, position = score, i
    return best, position


@step
def best_chained_cut(rules: Rules, work: Work, node: Node, is_category: bool, count: int) -> tuple[float, int, int]:
    """The score, the side of the missing numbers, and how many bins go left from `work.orders[side]` on."""
    order = work.orders
    if is_category and count > 2:
        for i in span(0, count):
            work.running[node.key] = 0.0
            weight = add_chain(work, node, order[i], 0.0, 0.0)[0]
            work.keys[i] = work.running[node.key] / weight
        sort_levels(order, work.keys, count)
    best = REFUSED, 0, 0
    for side in span(0, 2 if order[0] == MISSING and not is_category else 1):
        score, position = _scan(rules, work, node, at(order, side), count)
        if score > best[0]:
            best = score, side, position
    return best
