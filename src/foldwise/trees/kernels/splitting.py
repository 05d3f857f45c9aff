"""The best split of one column: put its bins in order, and score the cut after each.

Scores rise with the fall in Gini impurity or squared error, and compare only within one node.
"""

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.histogram import bin_weight
from foldwise.trees.kernels.machine import Pointer, at, int64
from foldwise.trees.kernels.quads import (
    Quad,
    greatest,
    load,
    low_bits,
    one_to_four,
    quad,
    store,
    sum_pairs,
    transpose,
    where_less,
)
from foldwise.trees.kernels.structs import MISSING, Cut, Node, Rules, Work


@step
def if_allowed(rules: Rules, node: Node, left: Quad, scores: Quad) -> Quad:
    """The scores of cuts with these left weights, or −1 where a side is too small."""
    right, refused = quad(node.weight) - left, quad(-1.0)
    scores = where_less(where_less(left, right, left, right), quad(max(node.least, 1.0)), refused, scores)
    if node.count_mask:
        left, right = low_bits(left, node.count_mask), low_bits(right, node.count_mask)
        scores = where_less(where_less(left, right, left, right), quad(rules.min_leaf), refused, scores)
    return scores


@step
def pair_scores(regression: bool, work: Work, node: Node, moment: Quad, second: Quad) -> tuple[Quad, Quad]:
    """Regression, and two classes, whose Gini impurity is the squared error of a 0/1 target."""
    weight = second if regression else moment + second
    left, right = weight + quad(node.ridge), quad(node.weight + node.ridge) - weight
    contrast = moment * right - (quad(work.totals[0]) - moment) * left
    return weight, contrast * contrast / (left * right)


@step
def _class_scores(work: Work, node: Node, a: Pointer, b: Pointer, c: Pointer, d: Pointer) -> tuple[Quad, Quad]:
    """Add four bins to `work.running`, and return the left weight and the score after each."""
    left = left_squares = right_squares = quad(0.0)
    for s in range(0, node.width, 4):
        first = load(work.running, s) + load(a, s)
        second = first + load(b, s)
        third = second + load(c, s)
        fourth = third + load(d, s)
        store(work.running, s, fourth)
        w, x, y, z = transpose(first, second, third, fourth)
        left = left + ((w + x) + (y + z))
        left_squares = left_squares + ((w * w + x * x) + (y * y + z * z))
        totals = at(work.totals, s)
        w, x, y, z = quad(totals[0]) - w, quad(totals[1]) - x, quad(totals[2]) - y, quad(totals[3]) - z
        right_squares = right_squares + ((w * w + x * x) + (y * y + z * z))
    right = quad(node.weight) - left
    return left, (left_squares * right + right_squares * left) / (left * right)


@step
def _scan(
    rules: Rules, work: Work, node: Node, cells: Pointer, order: Pointer, count: int, pairs: bool
) -> tuple[Quad, Quad]:
    """Score four cuts at a time. Returns the best score in each of the four places, and its position.

    A cut at or past the last bin leaves nothing on the right, and so is refused.
    """
    best, positions, here, sums = quad(-1.0), quad(0.0), one_to_four(), quad(0.0)
    width = 2 if pairs else node.width
    if not pairs:
        for s in range(0, width, 4):
            store(work.running, s, sums)
    for i in range(0, count - 1, 4):
        a, b = at(cells, width * order[i]), at(cells, width * order[i + 1])
        c, d = at(cells, width * order[i + 2]), at(cells, width * order[i + 3])
        if pairs:
            sums, moment, second = sum_pairs(sums, a, b, c, d)
            left, scores = pair_scores(rules.n_classes == 0, work, node, moment, second)
        else:
            left, scores = _class_scores(work, node, a, b, c, d)
        scores = if_allowed(rules, node, left, scores)
        positions, best = where_less(best, scores, here, positions), where_less(best, scores, scores, best)
        here = here + quad(4.0)
    return best, positions


@step
def add_chain(work: Work, code: int, weight: float, squares: float) -> tuple[float, float]:
    """Move a bin's rows to one side, whose weight and sum of squared class weights grow."""
    link = int64(work.heads[code])
    while link:
        stats = at(work.stats, 2 * work.rows[link - 1])
        held = at(work.running, work.slot[int(stats[0])])
        squares += stats[1] * (2 * held[0] + stats[1])
        held[0] += stats[1]
        weight += stats[1]
        link = int64(work.spare[link - 1])
    return weight, squares


@step
def _scan_chains(rules: Rules, work: Work, node: Node, order: Pointer, count: int) -> tuple[Quad, Quad]:
    """The result of `_scan` in a time that does not grow with the classes."""
    best, positions = quad(-1.0), quad(0.0)
    # Each side is summed from its own end: taking it from the whole would lose a light side to rounding.
    for forward in range(2):
        for s in range(0, node.width, 4):
            store(work.running, s, quad(0.0))
        weight, squares = 0.0, 0.0
        for i in range(1, count):
            weight, squares = add_chain(work, order[i - 1 if forward else count - i], weight, squares)
            if not forward:
                work.keys[count - i] = squares
                continue
            right = node.weight - weight
            score = (squares * right + work.keys[i] * weight) / (weight * right)
            scores = if_allowed(rules, node, quad(weight), quad(score))
            positions, best = where_less(best, scores, quad(i), positions), where_less(best, scores, scores, best)
    return best, positions


@step
def _order_levels(work: Work, node: Node, regression: bool, cells: Pointer, chained: bool, count: int) -> None:
    """Sort categories by their mean, or their share of the node's top class.

    The best subset is then a prefix, for regression and for two classes (Breiman et al. 1984, section 9.4).
    """
    order, keys = work.order, work.keys
    for i in range(count):
        if chained:
            work.running[node.key] = 0.0
            weight = add_chain(work, order[i], 0.0, 0.0)[0]
            keys[i] = work.running[node.key] / weight
        else:
            cell = at(cells, node.width * order[i])
            keys[i] = cell[node.key] / (bin_weight(cell, node.width, regression) + node.ridge)
    gap = 1
    while gap < count // 9:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, count):
            key, code, j = keys[i], order[i], i
            while j >= gap and keys[j - gap] > key:
                keys[j], order[j] = keys[j - gap], order[j - gap]
                j -= gap
            keys[j], order[j] = key, code
        gap //= 3


@step
def improve(
    best: Cut,
    rules: Rules,
    work: Work,
    node: Node,
    column: int,
    is_category: bool,
    cells: Pointer,
    chained: bool,
    count: int,
) -> Cut:
    """The better of `best` and a column's best split, given the `count` bins in use in `work.order`."""
    has_missing = work.order[0] == MISSING
    if is_category and count > 2:
        _order_levels(work, node, rules.n_classes == 0, cells, chained, count)
    # Missing numbers are tried before the least value, and then after the greatest.
    for i in range(4):
        work.order[count + i] = MISSING
    for side in range(2 if has_missing and not is_category and count > 2 else 1):
        order = at(work.order, side)
        if node.width == 2:
            scores, positions = _scan(rules, work, node, cells, order, count, True)
        elif chained:
            scores, positions = _scan_chains(rules, work, node, order, count)
        else:
            scores, positions = _scan(rules, work, node, cells, order, count, False)
        score = greatest(scores)
        if score > best.score:
            # The first of the equally good cuts is the one furthest from the end.
            position = count - int(greatest(where_less(scores, quad(score), quad(0.0), quad(count) - positions)))
            below, above = int64(order[position - 1]), int64(order[position])
            best = Cut(score, column, position, count, below, above, side if has_missing else -1, 0.5)
            if is_category:
                for i in range(count):
                    work.chosen[i] = order[i]
    return best
