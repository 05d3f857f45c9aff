"""The best split of a node, over its columns."""

import numpy as np

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.histogram import (
    chain_rows,
    empty,
    fill_lanes,
    flag_depth,
    list_filled,
    list_flagged,
    look_up_slots,
)
from foldwise.trees.kernels.machine import Pointer, at
from foldwise.trees.kernels.random_cuts import improve_by_chance
from foldwise.trees.kernels.splitmix import draw, shuffle
from foldwise.trees.kernels.splitting import improve
from foldwise.trees.kernels.structs import LANES, Bins, Cut, Node, Rules, Work
from foldwise.trees.kernels.two_valued import find_varying


@step
def _bounds(rules: Rules, work: Work, node: Node) -> tuple[float, float]:
    """The score that a split must pass, and one that none can beat."""
    first = work.totals[0]
    if node.ridge > 0:
        return first * first * node.ridge / (node.weight + node.ridge), np.inf
    if node.end - node.start == 2:
        return -0.5, 0.0
    if rules.n_classes and node.width == 2:
        return -0.5, first * work.totals[1] * (1 - 1e-15)
    return -0.5, np.inf


@step
def _should_chain(work: Work, node: Node, n_bins: int) -> bool:
    return n_bins * node.width > work.lane_size or (node.width > 12 and n_bins > max(64, node.end - node.start))


@step
def _may_vary(work: Work, node: Node, column: int) -> bool:
    was_constant = (work.constant[2 * column] <= node.start) & (node.end <= work.constant[2 * column + 1])
    return (work.varying[column >> 6] >> (column & 63) & 1) > was_constant


@step
def search(
    bins: Bins,
    rules: Rules,
    work: Work,
    node: Node,
    n_columns: int,
    pooled: Pointer,
    is_pooled: bool,
    seed: int,
    stream: int,
) -> Cut:
    """Try `rules.features` columns, and more while none splits. Their order is random, and the first wins a tie."""
    regression, n_rows = rules.n_classes == 0, node.end - node.start
    floor, ceiling = _bounds(rules, work, node)
    best = Cut(floor, -1, 0, 0, 0, 0, -1, 0.5)
    wanted, turn = min(rules.features, n_columns), 0
    if wanted < n_columns:
        shuffle(work.columns, n_columns, turn, wanted, seed, stream)
    else:
        turn = draw(seed, stream << 24, n_columns)
    if bins.n_words:
        if is_pooled:
            for word in range(bins.n_words):
                work.varying[word] = -1
        else:
            find_varying(bins, work, node)
    if not (regression or is_pooled):
        look_up_slots(work, node)
    tried, most_lanes = 0, 1 if is_pooled or n_rows == 2 else LANES
    while best.score < ceiling and tried < n_columns:
        if tried == wanted:
            if best.column >= 0:
                break
            shuffle(work.columns, n_columns, wanted, wanted + 1, seed, stream)
            wanted += 1

        n_lanes, most_bins, chained = 0, 0, False
        while n_lanes < most_lanes and tried < wanted and not chained:
            column = work.columns[tried + turn - (n_columns if tried + turn >= n_columns else 0)]
            if _may_vary(work, node, column):
                n_bins = bins.first[column + 1] - bins.first[column]
                if not is_pooled and _should_chain(work, node, n_bins):
                    if n_lanes:
                        break
                    chained = True
                work.batch[n_lanes] = column
                n_lanes += 1
                most_bins = max(most_bins, n_bins)
            tried += 1
        if not n_lanes:
            continue

        depth = flag_depth(most_bins)
        if chained:
            chain_rows(bins, work, node, depth)
        elif is_pooled or most_bins * node.width <= n_rows:
            depth = 0
        if not (chained or is_pooled):
            fill_lanes(bins, work, node, n_lanes, regression, depth)

        for lane in range(n_lanes):
            column = work.batch[lane]
            n_bins = bins.first[column + 1] - bins.first[column]
            cells = at(pooled, bins.first[column] * node.width) if is_pooled else at(work.lanes, lane * work.lane_size)
            if depth:
                count = list_flagged(at(work.flags, lane * work.flag_size), n_bins, depth, work.order)
            else:
                count = list_filled(cells, n_bins, node.width, work.order)
            if count == 1:
                work.constant[2 * column], work.constant[2 * column + 1] = node.start, node.end
            elif rules.random_cuts:
                own_seed = seed ^ (stream << 32) ^ (column + 1)
                best = improve_by_chance(best, bins, rules, work, node, column, cells, chained, count, own_seed)
            elif best.score < ceiling:
                best = improve(best, rules, work, node, column, bins.levels[column] > 0, cells, chained, count)
            if chained:
                for i in range(count):
                    work.heads[work.order[i]] = 0
            elif not is_pooled:
                empty(cells, node.width, work.order, count)
    return best
