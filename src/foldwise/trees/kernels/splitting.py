"""The best split among a batch of columns, whose histograms are scored abreast."""

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.histogram import bin_weight, lane_cells, list_filled, sum_bins
from foldwise.trees.kernels.machine import Pointer, at, int64, pick, span
from foldwise.trees.kernels.quads import load, quad, store, where_less
from foldwise.trees.kernels.ranking import code_of, note_codes
from foldwise.trees.kernels.scoring import REFUSED, beats, scan
from foldwise.trees.kernels.structs import LANES, NONE, Batch, Bins, Cut, Node, Rules, Work

SCORE, LAST, FIRST, GAP = range(0, 4 * LANES, LANES)
"""In `Work.scores`: each lane's best score, the last and first bin on its left, and its missing numbers' weight."""


@step
def sort_levels(order: Pointer, keys: Pointer, count: int) -> None:
    """The keys are the levels' means, or their shares of the node's top class.

    The best subset is then a prefix, for regression and for two classes (Breiman et al. 1984, section 9.4).
    """
    gap = 1
    while gap < count // 9:
        gap = 3 * gap + 1
    while gap:
        for i in span(gap, count):
            key, code, j = keys[i], order[i], i
            while j >= gap and keys[j - gap] > key:
                keys[j], order[j] = keys[j - gap], order[j - gap]
                j -= gap
            keys[j], order[j] = key, code
        gap //= 3


@step
def note_constant(bins: Bins, work: Work, node: Node, column: int, is_constant: bool) -> None:
    place = 2 * pick(is_constant, column, bins.n_columns)
    work.constant[place], work.constant[place + 1] = node.start, node.end


@step
def choose_levels(work: Work, batch: Batch, order: Pointer, count: int) -> None:
    for i in span(0, count):
        work.chosen[i] = code_of(work, batch, order[i])


@step
def _ordered_cells(work: Work, node: Node, batch: Batch, lane: int) -> Pointer:
    return at(work.ordered, lane * (batch.n_bins + 1) * node.width)


@step
def _order_levels(
    work: Work, node: Node, batch: Batch, regression: bool, lane: int, cells: Pointer, n_bins: int
) -> int:
    """Copy a category's bins in use, in their order and after an empty one. Returns how many they are."""
    order, width, out = at(work.orders, lane * work.order_size), node.width, _ordered_cells(work, node, batch, lane)
    count = list_filled(cells, n_bins, width, regression, order)
    if count > 2:
        for i in span(0, count):
            cell = at(cells, width * order[i])
            work.keys[i] = cell[node.key] / (bin_weight(cell, width, regression) + node.ridge)
        sort_levels(order, work.keys, count)
    for s in span(0, width, 2):
        out[s] = out[s + 1] = 0.0
        for i in span(0, count):
            source, target = at(cells, width * order[i] + s), at(out, width * (i + 1) + s)
            target[0], target[1] = source[0], source[1]
    return count


@step
def _prepare(bins: Bins, work: Work, node: Node, batch: Batch, regression: bool) -> tuple[int, bool]:
    """Order the categories and weigh the missing numbers. Returns the bins to scan, and whether any is missing."""
    end, has_gaps = 0, False
    for lane in span(0, batch.n_lanes):
        column, (cells, n_bins) = batch.columns[lane], lane_cells(bins, work, node, batch, lane)
        work.counts[lane] = 0
        if not work.is_plain[column]:
            if bins.levels[column]:
                work.counts[lane] = _order_levels(work, node, batch, regression, lane, cells, n_bins)
                n_bins = work.counts[lane] + 1
            else:
                work.scores[GAP + lane] = bin_weight(cells, node.width, regression)
                has_gaps |= work.scores[GAP + lane] > 0
        end = max(end, n_bins)
    return end, has_gaps


@step
def _scanned_cells(bins: Bins, work: Work, node: Node, batch: Batch, lane: int) -> Pointer:
    lane = min(lane, batch.n_lanes - 1)
    cells = lane_cells(bins, work, node, batch, lane)[0]
    return pick(work.counts[lane] > 0, _ordered_cells(work, node, batch, lane), cells)


@step
def _score_lanes(bins: Bins, rules: Rules, work: Work, node: Node, batch: Batch) -> None:
    """Fill `work.scores`."""
    store(work.scores, GAP, quad(0.0))
    end, has_gaps = _prepare(bins, work, node, batch, rules.n_classes == 0)
    lanes = (
        _scanned_cells(bins, work, node, batch, int64(0)),
        _scanned_cells(bins, work, node, batch, int64(1)),
        _scanned_cells(bins, work, node, batch, int64(2)),
        _scanned_cells(bins, work, node, batch, int64(3)),
    )
    best, lasts, firsts = quad(REFUSED), quad(0.0), quad(0.0)
    # Missing numbers are tried on the left, and then on the right, where they must not be alone.
    for first in span(1 - has_gaps, 2):
        right = quad(node.least)
        if has_gaps and first:
            beyond = load(work.scores, GAP) + quad(1.0)
            right = where_less(right, beyond, beyond, right)
        scores, places = scan(rules, work, node, lanes, first, end, quad(node.weight) - right)
        lasts, firsts = where_less(best, scores, places, lasts), where_less(best, scores, quad(first), firsts)
        best = where_less(best, scores, scores, best)
    store(work.scores, SCORE, best)
    store(work.scores, LAST, lasts)
    store(work.scores, FIRST, firsts)


@step
def _cut_of(bins: Bins, work: Work, node: Node, batch: Batch, regression: bool, lane: int) -> Cut:
    """The cut that a lane scored best."""
    score, first, last = work.scores[SCORE + lane], int(work.scores[FIRST + lane]), int(work.scores[LAST + lane])
    column, cells, count = batch.columns[lane], _scanned_cells(bins, work, node, batch, lane), work.counts[lane]
    for s in span(0, node.width, 2):
        work.left[s], work.left[s + 1] = sum_bins(cells, first, last + 1, node.width, s)
    note_codes(work, node, batch, lane)
    if count:
        choose_levels(work, batch, at(work.orders, lane * work.order_size), count)
        return Cut(score, column, last, count, 0, 0, NONE, 0.5)
    following = last + 1
    while bin_weight(at(cells, following * node.width), node.width, regression) == 0:
        following += 1
    below, above = code_of(work, batch, last), code_of(work, batch, following)
    work.chosen[0], work.chosen[1] = below, above
    return Cut(score, column, 1, 2, below, above, first if work.scores[GAP + lane] > 0 else NONE, 0.5)


@step
def improve(best: Cut, bins: Bins, rules: Rules, work: Work, node: Node, batch: Batch) -> Cut:
    """The better of `best` and the batch's best split."""
    _score_lanes(bins, rules, work, node, batch)
    top, winner = (best.score, best.column), int64(NONE)
    for lane in span(0, batch.n_lanes):
        score, column = work.scores[SCORE + lane], batch.columns[lane]
        # With three levels, a smaller node may find an order that offers a cut where this one does not.
        note_constant(bins, work, node, column, (score == REFUSED) & (work.counts[lane] < 3))
        wins = beats(work, score, column, *top)
        top, winner = (max(score, top[0]), pick(wins, column, top[1])), pick(wins, lane, winner)
    return best if winner == NONE else _cut_of(bins, work, node, batch, rules.n_classes == 0, winner)
