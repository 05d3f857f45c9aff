"""Deciding which nodes and columns share a histogram, and listing the rows' entries in it."""

import numpy as np

from foldwise.trees.kernels.compiling import I64, U32, kernel, unchecked
from foldwise.trees.kernels.machine import at, bare, pick, span
from foldwise.trees.kernels.pinning import Pinned
from foldwise.trees.kernels.structs import LANES, NONE, Bins, Pool, Rules
from foldwise.trees.kernels.workspace import aligned, slots, stack_places

MOST_SLOTS = 1 << 18
SPARE_BINS = 4
"""Past the last column, for the padding of the entries."""
LONG = 500
"""In a deep tree, a column with more bins stays out if most are far shorter. Small nodes would else scan them all."""
USUAL = 0.25
"""The least share of the rows for which leaving out a column's commonest bin pays."""
SAMPLED_ROWS = 256
_NOTHING = np.empty(0, np.int64)
NO_POOL = Pool(1 << 62, 0, 0, 0, _NOTHING, _NOTHING, _NOTHING, np.empty(0, np.uint32), np.empty(0))


def plan_pool(bins: Bins, rules: Rules, is_deep: bool) -> Pool:
    """`NO_POOL` where lanes are quicker. The factors here are measured, and change no tree."""
    sizes, width = np.diff(bins.first), slots(rules.n_classes)
    if not len(sizes):
        return NO_POOL
    ordered = np.sort(sizes)
    longest = max(LONG, 16 * int(ordered[len(sizes) // 2])) if is_deep else int(ordered[-1])
    first = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(np.where(sizes <= longest, sizes * width, 0), out=first[1:])
    size = (int(first[-1]) + SPARE_BINS * width + 7) // 8 * 8

    # A node scans the longest lane of each batch, and its drawn columns are spread evenly over the sizes.
    falling = ordered[ordered <= longest][::-1]
    scanned = width * int(falling[np.arange(0, rules.features, LANES) * len(falling) // rules.features].sum())
    kept_rows = max(64 if bins.n_words else 8, scanned // rules.features)
    least_rows = kept_rows + size // (10 * rules.features)
    if size > MOST_SLOTS or least_rows > bins.n_rows:
        return NO_POOL

    usual, starts, pinned = np.empty(len(sizes), np.int64), np.zeros(bins.n_rows + 1, np.int64), Pinned(bins)
    unchecked(_count_entries)(pinned, first, np.zeros(len(bins.low), np.int64), usual, starts)
    # Subtraction repays summing columns that are not drawn, up to a point.
    if starts[-1] > max((1.5 if bins.n_words else 3.5) * rules.features, LANES) * bins.n_rows:
        return NO_POOL
    entries = np.empty(starts[-1] + 1, np.uint32)
    unchecked(_write_entries)(pinned, first, usual, width, entries)
    cells = aligned(stack_places(bins, rules) * size + int(falling[0]) * width)
    return Pool(least_rows, kept_rows, longest, size, first, usual, starts, entries, cells)


@kernel
def _count_entries(bins: Bins, first: I64, tallies: I64, usual: I64, starts: I64) -> None:
    n, lengths = bins.n_rows, at(bare(starts), 1)
    stride = n // SAMPLED_ROWS + 1
    for j in span(0, bins.n_columns):
        codes, tally, top = at(bins.codes, j * n), at(bare(tallies), bins.first[j]), 0
        for i in span(0, n, stride):
            tally[codes[i]] += 1
        for code in span(0, bins.first[j + 1] - bins.first[j]):
            top = pick(tally[code] > tally[top], code, top)
        usual[j] = top = top if tally[top] * stride >= USUAL * n else NONE
        for i in range(n if first[j + 1] > first[j] else 0):
            lengths[i] += codes[i] != top
    for i in span(0, n):
        starts[i + 1] = starts[i] + (starts[i + 1] + 3) // 4 * 4


@kernel
def _write_entries(bins: Bins, first: I64, usual: I64, width: int, entries: U32) -> None:
    places, skipped, out, used = bare(first), bare(usual), bare(entries), 0
    for i in span(0, bins.n_rows):
        for j in span(0, bins.n_columns):
            code = bins.codes[j * bins.n_rows + i]
            out[used] = places[j] + code * width
            used += (code != skipped[j]) & (places[j + 1] > places[j])
        while used % 4:
            out[used] = places[bins.n_columns] + used % 4 * width
            used += 1
