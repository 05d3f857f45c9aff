"""The best split of a node, over its columns."""

import numpy as np

from foldwise.trees.kernels.chains import add_chain, best_chained_cut, chain_rows, should_chain
from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.histogram import clear, fill_lanes, fill_usual, gather_codes, lane_cells, list_filled
from foldwise.trees.kernels.machine import Pointer, at, int64, span
from foldwise.trees.kernels.quads import greatest, quad, store
from foldwise.trees.kernels.random_cuts import random_cut
from foldwise.trees.kernels.ranking import code_of, note_codes, ranked
from foldwise.trees.kernels.scoring import beats, bounds, side_scores
from foldwise.trees.kernels.splitmix import draw, shuffle
from foldwise.trees.kernels.splitting import choose_levels, improve, note_constant
from foldwise.trees.kernels.structs import LANES, MISSING, NONE, Batch, Bins, Cut, Node, Pool, Rules, Work
from foldwise.trees.kernels.two_valued import find_varying, improve_by_bits, take_two_valued

SORTED_ROWS = 16
SCANNED_BINS = 256
SORTING_COST = 24
"""What it takes to put a column in its place by size, in slots scanned."""


@step
def _sum_listed(work: Work, node: Node, cells: Pointer, chained: bool, order: Pointer, count: int) -> None:
    """Put the totals of so many bins in `work.running`."""
    if chained:
        clear(work.running, node.width)
        for i in span(0, count):
            add_chain(work, node, order[i], 0.0, 0.0)
        return
    for s in span(0, node.width, 2):
        first, second = 0.0, 0.0
        for i in span(0, count):
            cell = at(cells, node.width * order[i] + s)
            first, second = first + cell[0], second + cell[1]
        work.running[s], work.running[s + 1] = first, second


@step
def _improve_by_lane(
    best: Cut, bins: Bins, rules: Rules, work: Work, node: Node, batch: Batch, chained: bool, seed: int
) -> Cut:
    """What `improve` does, for random cuts and for chains, which take one column at a time."""
    for lane in span(0, batch.n_lanes):
        column, (cells, n_bins) = batch.columns[lane], lane_cells(bins, work, node, batch, lane)
        if chained:
            count = chain_rows(work, node, batch, lane)
        else:
            count = list_filled(cells, n_bins, node.width, rules.n_classes == 0, work.orders)
        if count == 1:
            note_constant(bins, work, node, column, True)
            continue
        note_codes(work, node, batch, lane)
        has_missing, work.orders[count], score, between = work.orders[0] == MISSING, MISSING, 0.0, 0.5
        if rules.random_cuts:
            side, position, between = random_cut(bins, work, batch, column, count, seed)
        else:
            score, side, position = best_chained_cut(rules, work, node, bins.levels[column] > 0, count)
            if not beats(work, score, column, best.score, best.column):
                continue
        order = at(work.orders, side)
        _sum_listed(work, node, cells, chained, order, position)
        if rules.random_cuts:
            for s in span(0, node.width):
                store(work.ones, LANES * s, quad(work.running[s]))
            score = greatest(side_scores(rules, node, work.ones))
        if beats(work, score, column, best.score, best.column):
            for s in span(0, node.width):
                work.left[s] = work.running[s]
            if bins.levels[column]:
                choose_levels(work, batch, order, count)
            below, above = code_of(work, batch, order[position - 1]), code_of(work, batch, order[position])
            best = Cut(score, column, position, count, below, above, side if has_missing else NONE, between)
    return best


@step
def _try_columns(
    best: Cut, bins: Bins, pool: Pool, rules: Rules, work: Work, node: Node, columns: Pointer, n: int, seed: int
) -> Cut:
    """The better of `best` and the best split in a batch of n columns."""
    most_bins, chained = 0, False
    for lane in span(0, n):
        column = columns[lane]
        most_bins = max(most_bins, bins.first[column + 1] - bins.first[column])
    batch = Batch(columns, n, most_bins, node.is_pooled and most_bins <= pool.longest, False, work.codes)
    if batch.is_pooled:
        for lane in span(0, n):
            if pool.usual[columns[lane]] != NONE:
                cells, n_bins = lane_cells(bins, work, node, batch, lane)
                fill_usual(node, cells, n_bins, pool.usual[columns[lane]])
    else:
        gather_codes(bins, work, node, batch)
        batch = ranked(work, node, batch)
        chained = should_chain(work, node, batch)
        if not chained:
            clear(work.lanes, n * batch.n_bins * node.width)
            fill_lanes(work, node, batch, rules.n_classes == 0)
    if chained or rules.random_cuts:
        return _improve_by_lane(best, bins, rules, work, node, batch, chained, seed)
    return improve(best, bins, rules, work, node, batch)


@step
def _line_up(work: Work, node: Node, n_columns: int, start: int, end: int, turn: int) -> int:
    """Queue those of some drawn columns that may vary in the node, and return how many they are."""
    count = 0
    for i in span(start, end):
        column = work.columns[i + turn - (n_columns if i + turn >= n_columns else 0)]
        was_constant = (work.constant[2 * column] <= node.start) & (node.end <= work.constant[2 * column + 1])
        work.queue[count], work.turns[column] = column, i
        count += (work.varying[column >> 6] >> (column & 63) & 1) > was_constant
    return count


@step
def _is_worth_sorting(bins: Bins, work: Work, node: Node, count: int) -> bool:
    n = node.end - node.start
    is_large = n >= SORTED_ROWS and count * min(n, SCANNED_BINS) * node.width > SORTING_COST * bins.n_columns
    return work.is_uneven and count > LANES and is_large


@step
def _sort_queue(bins: Bins, work: Work, count: int) -> None:
    """By size, since a batch takes as long as its longest lane."""
    for i in span(0, count):
        work.is_queued[work.queue[i]] = 1
    count = 0
    for i in span(0, bins.n_columns):
        column = work.queue[count] = work.by_size[i]
        count += work.is_queued[column]
        work.is_queued[column] = 0


@step
def search(bins: Bins, pool: Pool, rules: Rules, work: Work, node: Node, n_columns: int, seed: int, stream: int) -> Cut:
    """Try `rules.features` columns, and more while none splits. Their order is random, and the first wins a tie."""
    floor, ceiling = bounds(rules, node)
    best = Cut(floor, NONE, 0, 0, 0, 0, NONE, 0.5)
    tried, wanted, turn = int64(0), min(rules.features, n_columns), int64(0)
    draws_all, cut_seed = wanted == n_columns, seed ^ (stream << 32)
    if draws_all:
        turn = draw(seed, stream << 24, n_columns)
    find_varying(bins, work, node)
    while best.column == NONE and tried < n_columns:
        if not draws_all:
            shuffle(work.columns, n_columns, tried, wanted, seed, stream)
        count, n_fours = _line_up(work, node, n_columns, tried, wanted, turn), 0
        if bins.n_words and not node.is_pooled:
            count, n_fours = take_two_valued(bins, work, count)
        if _is_worth_sorting(bins, work, node, count):
            _sort_queue(bins, work, count)
            ceiling = np.inf
        for i in span(0, count, LANES):
            columns, n = at(work.queue, i), min(count - i, LANES)
            best = _try_columns(best, bins, pool, rules, work, node, columns, n, cut_seed)
            if best.score >= ceiling:
                break
        if n_fours:
            best = improve_by_bits(best, bins, rules, work, node, n_fours, cut_seed)
        tried, wanted = wanted, wanted + 1
    return best
