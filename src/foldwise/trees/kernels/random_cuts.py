"""One random split of a column, as in extremely randomised trees (Geurts, Ernst and Wehenkel 2006)."""

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.machine import at, int64
from foldwise.trees.kernels.ranking import code_of
from foldwise.trees.kernels.splitmix import draw, shuffle
from foldwise.trees.kernels.structs import MISSING, Batch, Bins, Work

GRAIN = 1 << 30


@step
def random_share(seed: int, column: int) -> float:
    """How far a column's threshold lies from the node's least value towards its greatest."""
    return (draw(seed ^ (column + 1), int64(1), int64(GRAIN)) + 0.5) / GRAIN


@step
def random_cut(bins: Bins, work: Work, batch: Batch, column: int, count: int, seed: int) -> tuple[int, int, float]:
    """A random subset of the levels in `work.orders`, or a threshold that is uniform over the node's values.

    Returns the side of the missing numbers, how many bins go left from `work.orders[side]` on, and `Cut.between`.
    """
    order, has_missing = work.orders, int64(work.orders[0] == MISSING)
    share, seed = random_share(seed, column), seed ^ (column + 1)
    if bins.levels[column]:
        shuffle(order, count, int64(0), count, seed, int64(1))
        return 0, 1 + draw(seed, int64(1), count - 1), 0.5
    if count == 2 and has_missing:
        return 0, 1, 0.5
    low, high = at(bins.low, bins.first[column]), at(bins.high, bins.first[column])
    least, most = low[code_of(work, batch, order[has_missing])], high[code_of(work, batch, order[count - 1])]
    threshold, position = least * (1 - share) + most * share, has_missing + 1
    while position < count - 1 and low[code_of(work, batch, order[position])] <= threshold:
        position += 1
    below, above = high[code_of(work, batch, order[position - 1])] / 2, low[code_of(work, batch, order[position])] / 2
    side = has_missing * draw(seed, int64(2), int64(2))
    return side, position - side, max((threshold / 2 - below) / (above - below), 0.0)
