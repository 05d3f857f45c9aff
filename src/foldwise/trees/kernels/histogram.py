"""Summing a node's rows by bin.

There are two ways, which give the same sums. Large nodes may keep a *pooled* histogram of all columns, from which a
child's follows by taking away its sibling's rows. Other nodes fill a few columns at a time, in *lanes*.
"""

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.machine import Pointer, at, int64, prefetch, span
from foldwise.trees.kernels.parting import EIGHT
from foldwise.trees.kernels.quads import add_pair, load, quad, store
from foldwise.trees.kernels.structs import LANES, Batch, Bins, Node, Pool, Work


@step
def _add_row(cell: Pointer, regression: bool, moment: float, weight: float) -> None:
    if regression:
        add_pair(cell, moment, weight)
    else:
        cell[0] += weight


@step
def clear(cells: Pointer, size: int) -> None:
    """It may clear up to seven more."""
    for i in span(0, size, 8):
        store(cells, i, quad(0.0))
        store(cells, i + 4, quad(0.0))


@step
def _fill_pooled(pool: Pool, work: Work, regression: bool, start: int, end: int, sign: float, out: Pointer) -> None:
    for i in span(start, end):
        row, coming = int64(work.rows[i]), at(pool.entries, pool.starts[work.rows[i + EIGHT - 1]])
        prefetch(coming)
        prefetch(at(coming, 16))
        moment, weight = sign * work.stats[2 * row] if regression else 0.0, sign * work.stats[2 * row + 1]
        own = out if regression else at(out, work.slots[2 * row])
        for e in span(pool.starts[row], pool.starts[row + 1], 4):
            four = at(pool.entries, e)
            a, b, c, d = at(own, four[0]), at(own, four[1]), at(own, four[2]), at(own, four[3])
            _add_row(a, regression, moment, weight)
            _add_row(b, regression, moment, weight)
            _add_row(c, regression, moment, weight)
            _add_row(d, regression, moment, weight)


@step
def fill_pooled(pool: Pool, work: Work, regression: bool, start: int, end: int, sign: float, out: Pointer) -> None:
    """Add the rows to every column's bins but its usual one, or with a sign of −1 take them away."""
    # Constants let the compiler make a loop without tests for each case.
    if regression:
        _fill_pooled(pool, work, True, start, end, sign, out)
    else:
        _fill_pooled(pool, work, False, start, end, sign, out)


@step
def sum_bins(cells: Pointer, start: int, end: int, width: int, slot: int) -> tuple[float, float]:
    """The sums of two slots over some bins."""
    first, second, third, fourth = 0.0, 0.0, 0.0, 0.0
    for i in span(start * width + slot, end * width, width):
        # Two sums take turns, so that neither waits for its last addition.
        first, second, third, fourth = third + cells[i], fourth + cells[i + 1], first, second
    return first + third, second + fourth


@step
def fill_usual(node: Node, cells: Pointer, n_bins: int, usual: int) -> None:
    """Give one column's usual bin what its bins lack of the totals."""
    for s in span(0, node.width, 2):
        first, second = sum_bins(cells, int64(0), n_bins, node.width, s)
        add_pair(at(cells, usual * node.width + s), node.totals[s] - first, node.totals[s + 1] - second)


@step
def codes_of(bins: Bins, column: int, n_rows: int) -> tuple[Pointer, int]:
    """A column's codes and the step from one row's to the next, in the layout that suits a node of so many rows."""
    if n_rows < bins.scattered:
        return at(bins.by_row, column), bins.n_columns
    return at(bins.codes, bins.n_rows * column), int64(1)


@step
def gather_codes(bins: Bins, work: Work, node: Node, batch: Batch) -> None:
    """Fill `work.codes`. Spare lanes repeat the last column."""
    n, last, rows = node.end - node.start, batch.n_lanes - 1, at(work.rows, node.start)
    (a, stride), (b, _) = codes_of(bins, batch.columns[0], n), codes_of(bins, batch.columns[min(1, last)], n)
    (c, _), (d, _) = codes_of(bins, batch.columns[min(2, last)], n), codes_of(bins, batch.columns[last], n)
    for i in span(0, n):
        place, out = rows[i] * stride, at(work.codes, LANES * i)
        out[0], out[1], out[2], out[3] = a[place], b[place], c[place], d[place]


@step
def _fill_lanes(work: Work, node: Node, batch: Batch, regression: bool, width: int, n_lanes: int) -> None:
    # Several columns share the reading of each row, and hide each other's wait for the last sum in a bin.
    size, rows = batch.n_bins * width, at(work.rows, node.start)
    for i in span(0, node.end - node.start):
        row, own = int64(rows[i]), at(batch.bins, LANES * i)
        moment, weight, places = work.stats[2 * row], work.stats[2 * row + 1], (own[0], own[1], own[2], own[3])
        cells = work.lanes if regression else at(work.lanes, work.slots[2 * row])
        for lane in range(LANES):
            if lane < n_lanes:
                _add_row(at(cells, lane * size + places[lane] * width), regression, moment, weight)


@step
def fill_lanes(work: Work, node: Node, batch: Batch, regression: bool) -> None:
    if regression:
        _fill_lanes(work, node, batch, True, int64(2), batch.n_lanes)
    elif batch.n_lanes == LANES:
        _fill_lanes(work, node, batch, False, node.width, int64(LANES))
    else:
        _fill_lanes(work, node, batch, False, node.width, batch.n_lanes)


@step
def lane_cells(bins: Bins, work: Work, node: Node, batch: Batch, lane: int) -> tuple[Pointer, int]:
    """A lane's histogram, and its number of bins."""
    column = batch.columns[lane]
    n_bins = bins.first[column + 1] - bins.first[column]
    if batch.is_pooled:
        return at(node.pooled, node.pooled_first[column]), n_bins
    return at(work.lanes, lane * batch.n_bins * node.width), batch.n_bins if batch.is_ranked else n_bins


@step
def bin_weight(cell: Pointer, width: int, regression: bool) -> float:
    weight = cell[1] if regression else cell[0] + cell[1]
    if width > 2:
        for s in span(2, width, 2):
            weight += cell[s] + cell[s + 1]
    return weight


@step
def _list_filled(cells: Pointer, n_bins: int, width: int, regression: bool, order: Pointer) -> int:
    """List the bins that hold a row, and return how many there are."""
    count = 0
    for i in span(0, n_bins):
        order[count] = i
        count += bin_weight(at(cells, i * width), width, regression) > 0
    return count


@step
def list_filled(cells: Pointer, n_bins: int, width: int, regression: bool, order: Pointer) -> int:
    if width == 2:
        return _list_filled(cells, n_bins, int64(2), regression, order)
    return _list_filled(cells, n_bins, width, False, order)


@step
def subtract(cells: Pointer, other: Pointer, size: int) -> None:
    for i in span(0, size, 4):
        store(cells, i, load(cells, i) - load(other, i))
