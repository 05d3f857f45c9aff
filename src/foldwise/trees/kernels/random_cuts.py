"""One random split of a column, as in extremely randomised trees (Geurts, Ernst and Wehenkel 2006)."""

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.machine import Pointer, at, int64
from foldwise.trees.kernels.quads import greatest, load, quad, store
from foldwise.trees.kernels.splitmix import draw, shuffle
from foldwise.trees.kernels.splitting import add_chain, if_allowed, pair_scores
from foldwise.trees.kernels.structs import MISSING, Bins, Cut, Node, Rules, Work

GRAIN = 1 << 30


@step
def _score(rules: Rules, work: Work, node: Node, cells: Pointer, chained: bool, order: Pointer, position: int) -> float:
    """Of the cut that sends the first so many bins to the left, on the scale of `splitting`."""
    for s in range(0, node.width, 4):
        store(work.running, s, quad(0.0))
    if chained:
        for i in range(position):
            add_chain(work, order[i], 0.0, 0.0)
    elif node.width == 2:
        moment, second = 0.0, 0.0
        for i in range(position):
            moment, second = moment + cells[2 * order[i]], second + cells[2 * order[i] + 1]
        lefts, scores = pair_scores(rules.n_classes == 0, work, node, quad(moment), quad(second))
        return greatest(if_allowed(rules, node, lefts, scores))
    else:
        for i in range(position):
            for s in range(0, node.width, 4):
                store(work.running, s, load(work.running, s) + load(cells, node.width * order[i] + s))
    left, left_squares, right_squares = 0.0, 0.0, 0.0
    for s in range(node.width):
        left += work.running[s]
        left_squares += work.running[s] ** 2
        right_squares += (work.totals[s] - work.running[s]) ** 2
    score = left_squares / left + right_squares / (node.weight - left)
    return greatest(if_allowed(rules, node, quad(left), quad(score)))


@step
def improve_by_chance(
    best: Cut,
    bins: Bins,
    rules: Rules,
    work: Work,
    node: Node,
    column: int,
    cells: Pointer,
    chained: bool,
    count: int,
    seed: int,
) -> Cut:
    """The better of `best` and a random subset of levels, or a threshold that is uniform over the node's values."""
    is_category, has_missing = bins.levels[column] > 0, int64(work.order[0] == MISSING)
    work.order[count], side, between = MISSING, int64(0), 0.5
    if is_category:
        shuffle(work.order, count, int64(0), count, seed, int64(1))
        position = 1 + draw(seed, int64(1), count - 1)
    elif count == 2 and has_missing:
        position = int64(1)
    else:
        low, high = at(bins.low, bins.first[column]), at(bins.high, bins.first[column])
        share = (draw(seed, int64(1), int64(GRAIN)) + 0.5) / GRAIN
        threshold = low[work.order[has_missing]] * (1 - share) + high[work.order[count - 1]] * share
        position = has_missing + 1
        while position < count - 1 and low[work.order[position]] <= threshold:
            position += 1
        below, above = high[work.order[position - 1]] / 2, low[work.order[position]] / 2
        between = max((threshold / 2 - below) / (above - below), 0.0)
        side = has_missing * draw(seed, int64(2), int64(2))
        position -= side
    order = at(work.order, side)
    score = _score(rules, work, node, cells, chained, order, position)
    if not score > best.score:
        return best
    if is_category:
        for i in range(count):
            work.chosen[i] = order[i]
    missing = side if has_missing else -1
    return Cut(score, column, position, count, int64(order[position - 1]), int64(order[position]), missing, between)
