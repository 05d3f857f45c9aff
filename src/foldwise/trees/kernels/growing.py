"""Growing one tree, depth first."""

import math

import numpy as np

from foldwise.trees.kernels.compiling import GivenF64, GivenI64, kernel, step
from foldwise.trees.kernels.histogram import codes_of, fill_pooled, fill_usual, tally
from foldwise.trees.kernels.machine import Pointer, at, bare, int64, pick
from foldwise.trees.kernels.nodes import write_class_leaf, write_mean_leaf, write_split
from foldwise.trees.kernels.quads import load, quad, store
from foldwise.trees.kernels.search import search
from foldwise.trees.kernels.splitmix import shuffle
from foldwise.trees.kernels.structs import SPARE_BINS, Bins, Cut, Entries, Node, Rules, Work

INDEX, START, END, DEPTH, CLASSES, POOLED, FRAME = range(7)
"""The fields of a pending node, and their number."""
LISTS_FULL = -1


@step
def _scale(total: float) -> float:
    """The power of two that brings a total just below 2⁵¹."""
    return math.ldexp(1.0, min(51 - math.frexp(total)[1], 1000))


@step
def _load_rows(
    rules: Rules, work: Work, n: int, target: Pointer, counts: Pointer, mass: Pointer
) -> tuple[int, float, int]:
    """Take in the rows with a count. Returns their number, the scale of their weights and `Node.count_mask`.

    Weights become whole numbers whose sum fits a float. So sums are exact in any order, and differences are too.
    """
    n_rows, copies, weight, moment = 0, 0, 0.0, 0.0
    for row in range(n):
        work.rows[n_rows] = row
        n_rows += counts[row] > 0
        copies += counts[row]
        weight += mass[row]
        moment += mass[row] * target[row]
    scale, centre, spread = _scale(weight), 0.0 if rules.ridge else moment / weight, 0.0
    mask = (1 << math.frexp(float(copies))[1]) - 1 if rules.min_leaf > 1 else 0
    if rules.n_classes == 0:
        for row in range(n):
            spread += max(mass[row], 1 / scale) * abs(target[row] - centre) * (counts[row] > 0)
    moment_scale = _scale(spread)
    for i in range(n_rows):
        row = work.rows[i]
        whole = np.rint(mass[row] * scale)
        work.stats[2 * row + 1] = (int(whole) & ~mask) + counts[row] if mask else max(whole, 1.0)
        work.stats[2 * row] = (
            target[row] if rules.n_classes else np.rint(mass[row] * (target[row] - centre) * moment_scale)
        )
    return n_rows, scale, mask


@step
def _varies(work: Work, target: Pointer, start: int, end: int) -> bool:
    i = start + 1
    while i < end and target[work.rows[i]] == target[work.rows[start]]:
        i += 1
    return i < end


@step
def _assign_slots(work: Work, classes: Pointer, totals: Pointer, count: int, is_pooled: bool) -> tuple[int, float, int]:
    """Lay out a node's totals. Returns the width, the sum of the slots and the heaviest of them.

    Outside the pool only the node's own classes get a slot, so that deep nodes scan few.
    """
    width = work.width if is_pooled else 2 if count <= 2 else (count + 3) & ~3
    for s in range(0, width, 4):
        store(work.totals, s, quad(0.0))
    weight, top = 0.0, 0
    for s in range(count):
        work.slot[classes[s]] = classes[s] if is_pooled else s
        work.totals[work.slot[classes[s]]] = totals[s]
        weight += totals[s]
        top = pick(totals[s] > totals[top], s, top)
    return width, weight, work.slot[classes[top]]


@step
def _partition(bins: Bins, work: Work, cut: Cut, start: int, end: int) -> int:
    """Put the left child's rows first, keeping their order, and return where the right child's begin."""
    (codes, stride), rows, spare = codes_of(bins, cut.column, end - start), work.rows, work.spare
    is_category = bins.levels[cut.column] > 0
    if is_category:
        for i in range(cut.n_bins):
            work.sides[work.chosen[i]] = i >= cut.position
    # Taking 1 off the codes wraps that of missing values round to the top.
    shift = int64(cut.missing == 1)
    middle, moved = start, 0
    for i in range(start, end):
        row = rows[i]
        code = codes[row * stride]
        right = int64(work.sides[code] if is_category else (code - shift) & 0xFFFF > cut.below - shift)
        rows[middle] = spare[moved] = row
        middle += 1 - right
        moved += right
    for i in range(moved):
        rows[middle + i] = spare[i]
    return middle


@step
def _push(work: Work, regression: bool, place: int, source: int, count: int, totals: Pointer) -> int:
    """Note the totals of a node on the stack. It keeps those of the classes at `source` that it has rows of."""
    classes, kept = at(work.pending_classes, place * work.width), 0
    for s in range(count):
        own = work.pending_classes[source * work.width + s]
        weight = totals[work.slot[own]]
        classes[kept], work.pending_totals[place * work.width + kept] = own, weight
        kept += regression | (weight > 0)
    return kept


@step
def _wants_pool(rules: Rules, work: Work, frame: Pointer) -> bool:
    """Two classes among many are left out, as they are quicker in two slots."""
    enough_classes = frame[CLASSES] > (1 if work.width == 2 else 2)
    return enough_classes and frame[DEPTH] < rules.max_depth and frame[END] - frame[START] >= rules.pooled_rows


@step
def _pool_size(bins: Bins, work: Work, n_columns: int) -> int:
    return ((bins.first[n_columns] + SPARE_BINS) * work.width + 3) & ~3


@step
def _pool(
    bins: Bins, entries: Entries, work: Work, regression: bool, n_columns: int, place: int, totals: Pointer
) -> None:
    """Fill the histogram of the node at a place on the stack, and take it from its parent's, if it has one."""
    size = _pool_size(bins, work, n_columns)
    frame, cells = at(work.pending, place * FRAME), at(work.pool, place * size)
    for i in range(size):
        cells[i] = 0.0
    fill_pooled(entries, work, regression, frame[START], frame[END], cells)
    for column in range(n_columns):
        first = bins.first[column]
        fill_usual(
            at(cells, first * work.width), bins.first[column + 1] - first, entries.usual[column], work.width, totals
        )
    if place:
        parent = at(cells, -size)
        for i in range(0, size, 4):
            store(parent, i, load(parent, i) - load(cells, i))


@step
def _set_frame(frame: Pointer, index: int, start: int, end: int, depth: int, classes: int) -> None:
    frame[INDEX], frame[START], frame[END], frame[DEPTH], frame[CLASSES], frame[POOLED] = (
        index,
        start,
        end,
        depth,
        classes,
        0,
    )


@kernel
def grow(
    bins: Bins,
    entries: Entries,
    rules: Rules,
    work: Work,
    target: GivenF64,
    counts: GivenI64,
    mass: GivenF64,
    columns: GivenI64,
    seed: int,
) -> tuple[int, int]:
    """Grow a tree on the rows with a count, whose `mass` is 0 elsewhere. Returns the lengths of `nodes` and `lists`."""
    n_columns, regression = len(columns), rules.n_classes == 0
    can_pool = n_columns == len(entries.usual)
    room = len(work.lists) - 4 * work.width - work.flag_size
    b, e, w, y, m = bare(bins), bare(entries), bare(work), bare(target), bare(mass)
    n_rows, scale, mask = _load_rows(rules, w, b.n_rows, y, bare(counts), m)
    for j in range(n_columns):
        w.columns[j], w.constant[2 * columns[j] + 1] = columns[j], 0
    shuffle(w.columns, n_columns, int64(0), n_columns, seed, int64(0))

    count, place = max(rules.n_classes, 2), int64(0)
    for s in range(count):
        w.slot[s] = w.pending_classes[s] = s
    tally(w, regression, place, n_rows, w.width, w.running)
    _set_frame(w.pending, place, place, n_rows, place, _push(w, regression, place, place, count, w.running))
    unpooled = 0 if can_pool and _wants_pool(rules, w, w.pending) else -1
    w.pending[POOLED] = unpooled == 0

    n_nodes, listed = 1, int64(0)
    while place >= 0:
        if listed > room:
            return n_nodes, LISTS_FULL
        if unpooled == place:
            _pool(b, e, w, regression, n_columns, place, w.running)
        unpooled = -1
        frame = at(w.pending, place * FRAME)
        index, start, end, depth, count = frame[INDEX], frame[START], frame[END], frame[DEPTH], frame[CLASSES]
        classes, totals = at(w.pending_classes, place * w.width), at(w.pending_totals, place * w.width)
        is_pooled, width = frame[POOLED] > 0, 2

        cut = Cut(0.0, -1, 0, 0, 0, 0, -1, 0.5)
        if depth < rules.max_depth and (_varies(w, y, start, end) if regression else count > 1):
            width, weight, key = _assign_slots(w, classes, totals, count, is_pooled)
            if regression:
                weight, key = totals[1], 0
            node = Node(start, end, width, weight, key, rules.ridge * scale, rules.min_weight * scale, mask)
            if weight >= 2 * node.least and (not mask or int(weight) & mask >= 2 * rules.min_leaf):
                pooled = at(w.pool, place * _pool_size(b, w, n_columns))
                cut = search(b, rules, w, node, n_columns, pooled, is_pooled, seed, index + 1)

        if cut.column < 0 or rules.prunable:
            leaves = w.as_leaves if rules.prunable else w.nodes
            if regression:
                risk = write_mean_leaf(rules, at(w.rows, start), end - start, y, m, leaves, index)
            else:
                listed, risk = write_class_leaf(w, leaves, index, classes, totals, count, listed)
                risk /= scale
            if rules.prunable:
                w.risks[index], w.nodes[index] = risk, leaves[index]
        if cut.column < 0:
            fitted = w.nodes[index].value if regression else float(w.nodes[index].child)
            for i in range(start, end):
                w.fitted[w.rows[i]] = fitted
            place -= 1
            continue

        # The smaller child is summed, and goes on top of the stack, which so stays within log₂ n. The larger takes
        # its parent's place, and what is left of its sums.
        middle = _partition(b, w, cut, start, end)
        small = int64(end - middle < middle - start)
        small_start, small_end = pick(small > 0, middle, start), pick(small > 0, end, middle)
        tally(w, regression, small_start, small_end, width, w.running)
        surplus = 0.0
        for s in range(width):
            w.totals[s] -= w.running[s]
            surplus += (w.running[s] - w.totals[s]) * (s > 0 or not regression)
        heavier = small if surplus > 0 else 1 - small
        listed = write_split(b, w, cut, heavier, index, n_nodes, listed)
        above = at(frame, FRAME)
        kept = _push(w, regression, place + 1, place, count, w.running)
        _set_frame(above, n_nodes + small, small_start, small_end, depth + 1, kept)
        kept = _push(w, regression, place, place, count, w.totals)
        _set_frame(frame, n_nodes + 1 - small, start + middle - small_start, middle + end - small_end, depth + 1, kept)
        n_nodes += 2
        place += 1
        if is_pooled:
            frame[POOLED], above[POOLED] = _wants_pool(rules, w, frame), _wants_pool(rules, w, above)
            if frame[POOLED] or above[POOLED]:
                unpooled = place
    return n_nodes, listed
