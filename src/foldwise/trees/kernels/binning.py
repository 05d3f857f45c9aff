"""Turning a sample's values into codes. Only the sample's rows are read, so no other row can move a split."""

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.trees.kernels.compiling import F64, I64, U16, GivenI64, Matrix, kernel, step
from foldwise.trees.kernels.machine import Pointer, at, bare, hidden, int64
from foldwise.trees.kernels.structs import MISSING, MOST_BINS, Bins

BLOCK_VALUES = 1 << 16
SEARCHES = 256
CACHED_CODES = 1 << 17
CODES_IN_A_CACHE_LINE = 32


def bin_sample(x: Floats, rows: Ints, levels: Ints, most: int) -> Bins:
    """A bin for each value of a column, or about `most` bins of like size where a numeric column has more values."""
    n, p = len(rows), x.shape[1]
    codes, sizes = np.empty(p * n, np.uint16), np.zeros(p + 1, np.int64)
    # Memory that is never written costs nothing. Where every value gets a bin, its two edges are one.
    low = np.empty(p * (min(n, MOST_BINS) + 1))
    high, block, used = low if n <= most else np.empty(len(low)), max(1, BLOCK_VALUES // n), 0
    for j in range(0, p, block):
        values = x.T[j : j + block].take(rows, axis=1)
        edges = low[used:], high[used:]
        used += _bin_columns(values, np.sort(values), levels[j:], most, codes[j * n :], sizes[j + 1 :], *edges)
    has_missing = codes.reshape(p, n).min(axis=1) == MISSING
    return Bins(n, 0, p, codes, codes[:0], sizes.cumsum(), low[:used], high[:used], has_missing, levels, 0, sizes[:0])


def also_by_row(bins: Bins) -> Bins:
    """For deep trees on a large table: the few rows of a node would each miss the cache in every column."""
    if len(bins.codes) <= CACHED_CODES:
        return bins
    by_row = bins.codes.reshape(bins.n_columns, bins.n_rows).T.ravel()
    return bins._replace(scattered=bins.n_rows // CODES_IN_A_CACHE_LINE, by_row=by_row)


@step
def _find_edges(ordered: Pointer, n: int, most: int, is_category: bool, low: Pointer, high: Pointer) -> int:
    """Write the bins of n ascending values from place 1 on, and return how many there are."""
    distinct = min(n, 1)
    for i in range(1, n):
        distinct += ordered[i] != ordered[i - 1]
    share = 0.0 if is_category or distinct <= most else n / most
    count, start = 0, 0
    while start < n and count < MOST_BINS:
        # Bins narrow towards both ends, where a rare class often lies.
        end = start + max(1, min(int(np.ceil(share)), start // 2, (n - start) // 3))
        last = ordered[end - 1]
        while end < n and ordered[end] == last:
            end += 1
        if end - start > 2 * share and ordered[start] != last:
            # A frequent value keeps a bin to itself.
            while ordered[end - 1] == last:
                end -= 1
        count += 1
        low[count], high[count] = ordered[start], ordered[end - 1]
        start = end
    if start < n and not is_category:
        high[count] = ordered[n - 1]
    return count


@step
def _look_up(values: Pointer, n: int, low: Pointer, high: Pointer, count: int, codes: Pointer) -> None:
    """Binary searches, many abreast so that none waits for its last step."""
    for start in range(0, n, SEARCHES):
        end = min(n, start + SEARCHES)
        for i in range(start, end):
            codes[i] = 1
        span = count
        while span > 1:
            half = span >> 1
            for i in range(start, end):
                code = int64(codes[i])
                codes[i] = code + half * hidden(values[i] >= low[code + half])
            span -= half
        for i in range(start, end):
            codes[i] *= values[i] <= high[count]  # Else it is missing.


@kernel
def _bin_columns(
    values: Matrix, ordered: Matrix, levels: GivenI64, most: int, codes: U16, sizes: I64, low: F64, high: F64
) -> int:
    n, used = values.shape[1], 0
    for j in range(len(values)):
        column, lows, highs = at(bare(ordered), j * n), at(bare(low), used), at(bare(high), used)
        present = n
        while present and np.isnan(column[present - 1]):
            present -= 1
        lows[MISSING] = highs[MISSING] = -np.inf
        count = _find_edges(column, present, most, levels[j] > 0, lows, highs)
        _look_up(at(bare(values), j * n), n, lows, highs, count, at(bare(codes), j * n))
        sizes[j] = count + 1
        used += count + 1
    return used
