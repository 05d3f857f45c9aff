"""Summing a node's rows by bin.

There are three ways, which give the same sums. Large nodes of a tree that tries every column keep a *pooled* histogram
of all columns, from which a sibling's follows by subtraction. Other nodes fill a few columns at a time, in *lanes*.
Where a histogram would be mostly empty slots, each bin's rows are *chained* instead.
"""

from foldwise.trees.kernels.compiling import step, summing_step
from foldwise.trees.kernels.machine import RAISED, Pointer, at, count_bits, hidden, int64, lowest_bit, take_flags
from foldwise.trees.kernels.quads import add_pair, filled_pairs, load, quad, store, total
from foldwise.trees.kernels.structs import LANES, Bins, Entries, Node, Work

FEW_WORDS = 4
"""A column whose flags fill more words than this also flags the words in use."""
WORD_FLAGS = 1024


@step
def add_row(cell: Pointer, regression: bool, moment: float, weight: float) -> None:
    if regression:
        add_pair(cell, moment, weight)
    else:
        cell[0] += weight


@step
def tally(work: Work, regression: bool, start: int, end: int, width: int, out: Pointer) -> None:
    """The totals of some rows, by slot."""
    if width == 2:
        first, weight = 0.0, 0.0
        for i in range(start, end):
            stats = at(work.stats, 2 * work.rows[i])
            first += stats[0] if regression else stats[1] * (1 - work.slot[int(stats[0])])
            weight += stats[1]
        out[0], out[1] = first, weight if regression else weight - first
        return
    for s in range(0, width, 4):
        store(out, s, quad(0.0))
    for i in range(start, end):
        stats = at(work.stats, 2 * work.rows[i])
        out[work.slot[int(stats[0])]] += stats[1]


@step
def fill_pooled(entries: Entries, work: Work, regression: bool, start: int, end: int, out: Pointer) -> None:
    """Add the rows to every column's bins but its usual one."""
    for i in range(start, end):
        row = work.rows[i]
        moment, weight = work.stats[2 * row], work.stats[2 * row + 1]
        own, e = out if regression else at(out, int(moment)), entries.starts[row]
        stop = entries.starts[row + 1]
        while e < stop:
            four = at(entries.cells, e)
            a, b, c, d = at(own, four[0]), at(own, four[1]), at(own, four[2]), at(own, four[3])
            add_row(a, regression, moment, weight)
            add_row(b, regression, moment, weight)
            add_row(c, regression, moment, weight)
            add_row(d, regression, moment, weight)
            e = hidden(e + 4)  # Else the compiler unrolls this, with a remainder that no processor can guess.


@summing_step
def fill_usual(cells: Pointer, n_bins: int, usual: int, width: int, totals: Pointer) -> None:
    """Give one column's usual bin what its other bins lack of the totals."""
    if width == 2:
        first, second = totals[0], totals[1]
        for code in range(n_bins):
            first -= cells[2 * code]
            second -= cells[2 * code + 1]
        cells[2 * usual], cells[2 * usual + 1] = first, second
        return
    for s in range(0, width, 4):
        rest = load(totals, s)
        for code in range(n_bins):
            rest = rest - load(cells, code * width + s)
        store(cells, usual * width + s, rest)


@step
def raise_flag(flags: Pointer, code: int, depth: int) -> None:
    if depth > 0:
        flags[WORD_FLAGS + code] = RAISED
    if depth > 1:
        flags[code >> 6] = RAISED


@step
def flag_depth(n_bins: int) -> int:
    return 1 if n_bins <= 64 * FEW_WORDS else 2


@step
def codes_of(bins: Bins, column: int, n_rows: int) -> tuple[Pointer, int]:
    """A column's codes and the step from one row's to the next, in the layout that suits a node of so many rows."""
    if n_rows < bins.scattered:
        return at(bins.by_row, column), bins.n_columns
    return at(bins.codes, bins.n_rows * column), int64(1)


@step
def look_up_slots(work: Work, node: Node) -> None:
    """Once for all lanes, whose sums would else wait for the address."""
    for i in range(node.start, node.end):
        work.row_slots[i] = work.slot[int(work.stats[2 * work.rows[i]])]


@step
def _fill_lanes(bins: Bins, work: Work, node: Node, n_lanes: int, regression: bool, depth: int) -> None:
    # Several columns share the reading of each row, and hide each other's wait for the last sum in a bin.
    n, size, flag_size, width = node.end - node.start, work.lane_size, work.flag_size, node.width
    (a, stride), (b, _) = codes_of(bins, work.batch[0], n), codes_of(bins, work.batch[1], n)
    (c, _), (d, _) = codes_of(bins, work.batch[2], n), codes_of(bins, work.batch[3], n)
    row = work.rows[node.start]
    coming = a[row * stride], b[row * stride], c[row * stride], d[row * stride]
    for i in range(node.start, node.end):
        moment, weight, codes = work.stats[2 * row], work.stats[2 * row + 1], coming
        cells = work.lanes if regression else at(work.lanes, work.row_slots[i])
        # The next row's codes are read first, since a read after these sums may wait for them.
        row = work.rows[min(i + 1, node.end - 1)]
        coming = a[row * stride], b[row * stride], c[row * stride], d[row * stride]
        for lane in range(LANES):
            if lane < n_lanes:
                add_row(at(cells, lane * size + codes[lane] * width), regression, moment, weight)
                raise_flag(at(work.flags, lane * flag_size), codes[lane], depth)


@step
def fill_lanes(bins: Bins, work: Work, node: Node, n_lanes: int, regression: bool, depth: int) -> None:
    """Fill a lane for each column of the batch, and raise `depth` levels of flags over the bins in use."""
    # Constants let the compiler make a loop without tests for each case.
    four, none = int64(LANES), int64(0)
    if regression and depth == 0:
        _fill_lanes(bins, work, node, n_lanes, True, none)
    elif regression:
        _fill_lanes(bins, work, node, n_lanes, True, depth)
    elif n_lanes < LANES and depth == 0:
        _fill_lanes(bins, work, node, n_lanes, False, none)
    elif n_lanes < LANES:
        _fill_lanes(bins, work, node, n_lanes, False, depth)
    elif depth == 0:
        _fill_lanes(bins, work, node, four, False, none)
    elif depth == 1:
        _fill_lanes(bins, work, node, four, False, int64(1))
    else:
        _fill_lanes(bins, work, node, four, False, int64(2))


@step
def chain_rows(bins: Bins, work: Work, node: Node, depth: int) -> None:
    """Link the rows of each bin: `heads[code]`, then `spare[link - 1]`, give 1 + a position in `rows`, or 0."""
    codes, stride = codes_of(bins, work.batch[0], node.end - node.start)
    for i in range(node.start, node.end):
        code = codes[work.rows[i] * stride]
        work.spare[i] = work.heads[code]
        work.heads[code] = i + 1
        raise_flag(work.flags, code, depth)


@step
def _list_word(bits: int, word: int, order: Pointer, count: int) -> int:
    end = count + count_bits(bits)
    while True:
        # Writing past the end costs less than guessing wrongly where it is.
        for i in range(4):
            order[count + i] = 64 * word + lowest_bit(bits)
            bits &= bits - 1
        count += 4
        if count >= end:
            return end


@step
def list_flagged(flags: Pointer, n_bins: int, depth: int, order: Pointer) -> int:
    """List the flagged bins in ascending order, lower the flags, and return how many there were."""
    count = 0
    for block in range((n_bins + 4095) >> 12):
        words = take_flags(at(flags, 64 * block)) if depth > 1 else (1 << ((n_bins + 63) >> 6)) - 1
        while words:
            word = 64 * block + lowest_bit(words)
            count = _list_word(take_flags(at(flags, WORD_FLAGS + 64 * word)), word, order, count)
            words &= words - 1
    return count


@step
def bin_weight(cell: Pointer, width: int, regression: bool) -> float:
    if width == 2:
        return cell[1] if regression else cell[0] + cell[1]
    weights = load(cell, 0)
    for s in range(4, width, 4):
        weights = weights + load(cell, s)
    return total(weights)


@step
def list_filled(cells: Pointer, n_bins: int, width: int, order: Pointer) -> int:
    """List the bins that hold a row, by looking at each."""
    count = 0
    for word in range((n_bins + 63) >> 6):
        own, size, bits = at(cells, 64 * word * width), min(64, n_bins - 64 * word), 0
        if width == 2:
            for i in range(0, size, 4):
                bits |= filled_pairs(at(own, 2 * i)) << i
            bits &= (2 << (size - 1)) - 1
        else:
            for i in range(size):
                bits |= (bin_weight(at(own, i * width), width, False) > 0) << i
        count = _list_word(bits, word, order, count)
    return count


@step
def empty(cells: Pointer, width: int, order: Pointer, count: int) -> None:
    if width == 2:
        for i in range(count):
            cell = at(cells, 2 * order[i])
            cell[0] = cell[1] = 0.0
        return
    for s in range(0, width, 4):
        for i in range(count):
            store(cells, order[i] * width + s, quad(0.0))
