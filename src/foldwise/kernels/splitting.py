"""The best split of one column: put its bins in order, and score the cut after each.

Scores rise with the fall in Gini impurity or squared error, and compare only within one node.
"""

from foldwise.kernels.compiling import step
from foldwise.kernels.histogram import bin_weight
from foldwise.kernels.layout import MISSING, Cut, Node, Rules, Work
from foldwise.kernels.machine import Pointer, at, int64, load, pick, quad, store, total


@step
def _allowed(rules: Rules, node: Node, left: float, right: float) -> bool:
    if node.count_mask:
        return min(int(left) & node.count_mask, int(right) & node.count_mask) >= rules.min_leaf
    return min(left, right) >= node.least


@step
def _scan_pairs(rules: Rules, work: Work, node: Node, cells: Pointer, order: Pointer, count: int) -> tuple[float, int]:
    """Regression, and two classes, whose Gini impurity is the squared error of a 0/1 target."""
    regression, limited = rules.n_classes == 0, node.count_mask > 0 or node.least > 1
    best, position, moment, weight = -1.0, 0, 0.0, 0.0
    whole_moment = work.totals[0]
    for i in range(1, count):
        cell = at(cells, 2 * order[i - 1])
        moment += cell[0]
        weight += cell[1] if regression else cell[0] + cell[1]
        left, right = weight + node.ridge, node.weight - weight + node.ridge
        contrast = moment * right - (whole_moment - moment) * left
        score = contrast * contrast / (left * right)
        if limited:
            score = pick(_allowed(rules, node, weight, node.weight - weight), score, -1.0)
        position = pick(score > best, i, position)
        best = pick(score > best, score, best)
    return best, position


@step
def _scan_classes(
    rules: Rules, work: Work, node: Node, cells: Pointer, order: Pointer, count: int
) -> tuple[float, int]:
    best, position = -1.0, 0
    first_four, first_totals = quad(0.0), load(work.totals, 0)
    for s in range(4, node.width, 4):
        store(work.running, s, quad(0.0))
    for i in range(1, count):
        cell = at(cells, node.width * order[i - 1])
        first_four = first_four + load(cell, 0)
        rest = first_totals - first_four
        weights, left_squares, right_squares = first_four, first_four * first_four, rest * rest
        for s in range(4, node.width, 4):
            four = load(work.running, s) + load(cell, s)
            store(work.running, s, four)
            rest = load(work.totals, s) - four
            weights = weights + four
            left_squares = left_squares + four * four
            right_squares = right_squares + rest * rest
        left = total(weights)
        right = node.weight - left
        score = total(left_squares * quad(right) + right_squares * quad(left)) / (left * right)
        if node.count_mask:
            score = pick(_allowed(rules, node, left, right), score, -1.0)
        position = pick(score > best, i, position)
        best = pick(score > best, score, best)
    return best, position


@step
def _add_chain(work: Work, code: int, weight: float, squares: float) -> tuple[float, float]:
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
def _scan_chains(rules: Rules, work: Work, node: Node, order: Pointer, count: int) -> tuple[float, int]:
    """The score of `_scan_classes` in a time that does not grow with the classes."""
    best, position = -1.0, 0
    # Each side is summed from its own end: taking it from the whole would lose a light side to rounding.
    for forward in range(2):
        for s in range(0, node.width, 4):
            store(work.running, s, quad(0.0))
        weight, squares = 0.0, 0.0
        for i in range(1, count):
            weight, squares = _add_chain(work, order[i - 1 if forward else count - i], weight, squares)
            if not forward:
                work.keys[count - i] = squares
                continue
            right = node.weight - weight
            score = (squares * right + work.keys[i] * weight) / (weight * right)
            score = pick(_allowed(rules, node, weight, right), score, -1.0)
            position = pick(score > best, i, position)
            best = pick(score > best, score, best)
    return best, position


@step
def _order_levels(work: Work, node: Node, regression: bool, cells: Pointer, chained: bool, count: int) -> None:
    """Sort categories by their mean, or their share of the node's top class.

    The best subset is then a prefix, for regression and for two classes (Breiman et al. 1984, section 9.4).
    """
    order, keys = work.order, work.keys
    for i in range(count):
        if chained:
            work.running[node.key] = 0.0
            weight = _add_chain(work, order[i], 0.0, 0.0)[0]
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
    work.order[count] = MISSING
    for side in range(2 if has_missing and not is_category and count > 2 else 1):
        order = at(work.order, side)
        if node.width == 2:
            score, position = _scan_pairs(rules, work, node, cells, order, count)
        elif chained:
            score, position = _scan_chains(rules, work, node, order, count)
        else:
            score, position = _scan_classes(rules, work, node, cells, order, count)
        if score > best.score:
            below, above = int64(order[position - 1]), int64(order[position])
            best = Cut(score, column, position, count, below, above, side if has_missing else -1)
            if is_category:
                for i in range(count):
                    work.chosen[i] = order[i]
    return best
