"""Columns of two values, such as 0/1 and one-hot ones, as bits.

Bits tell which columns are constant in a node. The others have one cut each, so they need no histogram: the rows with a
bit are summed for four columns of a word at once.
"""

import numpy as np

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.histogram import clear
from foldwise.trees.kernels.machine import at, int64, lowest_bit, pick, span
from foldwise.trees.kernels.quads import exceeding, greatest, load, quad, store, where_bit
from foldwise.trees.kernels.random_cuts import random_share
from foldwise.trees.kernels.scoring import beats, side_scores
from foldwise.trees.kernels.structs import LANES, NONE, Bins, Cut, Node, Rules, Work

LEAST_COLUMNS = 16
FEW_ROWS = 64
"""Among more rows, too few columns are constant to look for them."""


def with_bits(bins: Bins) -> Bins:
    """The bins as they are, unless most columns have at most two values."""
    narrow = np.diff(bins.first) <= 3
    if narrow.sum() < max(bins.n_columns / 2, LEAST_COLUMNS):
        return bins
    codes, words = bins.codes.reshape(bins.n_columns, bins.n_rows), (bins.n_columns + 63) // 64
    flags = np.zeros((bins.n_rows + 1, 64 * words), bool)
    flags[:-1, : bins.n_columns] = (codes == 2).T
    flags[-1, : bins.n_columns] = ~narrow | bins.has_missing
    return bins._replace(n_words=words, bits=np.packbits(flags, bitorder="little").view("<i8"))


@step
def find_varying(bins: Bins, work: Work, node: Node) -> None:
    """Set a bit in `work.varying` for each column that may have two values among the node's rows."""
    words, is_small = bins.n_words, node.end - node.start < FEW_ROWS
    for word in span(0, words):
        own, some, every = at(bins.bits, word), 0, -1
        for i in span(node.start, node.end if is_small else 0):
            bits = own[work.rows[i] * words]
            some, every = some | bits, every & bits
        work.varying[word] = (some ^ every) | own[bins.n_rows * words]


@step
def take_two_valued(bins: Bins, work: Work, count: int) -> tuple[int, int]:
    """Take the columns of two values out of the queue, and put them into fours by their word.

    Returns the length of the queue and the number of fours.
    """
    are_others, others, n_fours = at(bins.bits, bins.n_rows * bins.n_words), 0, 0
    for i in span(0, count):
        column = work.queue[others] = work.queue[i]
        work.drawn[column >> 6] |= 1 << (column & 63)
        others += are_others[column >> 6] >> (column & 63) & 1
    for word in span(0, bins.n_words):
        drawn, work.drawn[word] = work.drawn[word] & ~are_others[word], 0
        while drawn:
            for lane in range(LANES):
                work.four_bits[LANES * n_fours + lane] = drawn & -drawn
                drawn &= drawn - 1
            work.four_words[n_fours] = word
            n_fours += 1
    return others, n_fours


@step
def _sum_ones(bins: Bins, work: Work, regression: bool, start: int, end: int, width: int, n_fours: int) -> None:
    """Fill `work.ones`, which is fours × slots × lanes."""
    size, ones, words, masks = LANES * width, work.ones, work.four_words, work.four_bits
    clear(ones, n_fours * size)
    for i in span(start, end):
        row = int64(work.rows[i])
        bits, weight = at(bins.bits, row * bins.n_words), quad(work.stats[2 * row + 1])
        own = at(ones, LANES * (1 if regression else work.slots[2 * row]))
        for four in span(0, n_fours):
            word, mask, sums = bits[words[four]], at(masks, LANES * four), at(own, four * size)
            store(sums, 0, load(sums, 0) + where_bit(word, mask, weight))
            if regression:
                store(sums, -LANES, load(sums, -LANES) + where_bit(word, mask, quad(work.stats[2 * row])))


@step
def improve_by_bits(best: Cut, bins: Bins, rules: Rules, work: Work, node: Node, n_fours: int, seed: int) -> Cut:
    """The better of `best` and the best split among the fours."""
    _sum_ones(bins, work, rules.n_classes == 0, node.start, node.end, node.width, n_fours)
    size, winner, top = LANES * node.width, int64(NONE), (best.score, best.column)
    for four in span(0, n_fours):
        scores = side_scores(rules, node, at(work.ones, four * size))
        score = greatest(scores)
        tied = pick(score >= top[0], 15 & ~exceeding(quad(score), scores, False), 0)
        while tied:
            lane, tied = lowest_bit(tied), tied & (tied - 1)
            column = 64 * work.four_words[four] + lowest_bit(work.four_bits[LANES * four + lane])
            wins = beats(work, score, column, *top)
            top, winner = (score, pick(wins, column, top[1])), pick(wins, four * size + lane, winner)
    if winner == NONE:
        return best
    for s in span(0, node.width):
        work.left[s] = node.totals[s] - work.ones[winner + LANES * s]
    work.chosen[0], work.chosen[1] = 1, 2
    return Cut(top[0], top[1], 1, 2, 1, 2, NONE, random_share(seed, top[1]) if rules.random_cuts else 0.5)
