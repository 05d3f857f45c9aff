"""Growing one tree, depth first."""

import numpy as np

from foldwise.trees.kernels.compiling import GivenF64, GivenI64, kernel, step
from foldwise.trees.kernels.histogram import clear, codes_of, fill_pooled, subtract
from foldwise.trees.kernels.machine import Pointer, at, bare, int64, pick, span
from foldwise.trees.kernels.nodes import write_class_leaf, write_mean_leaf, write_split, write_value_leaf
from foldwise.trees.kernels.parting import EIGHT, part_eight, rejoin
from foldwise.trees.kernels.quads import load
from foldwise.trees.kernels.search import search
from foldwise.trees.kernels.splitmix import shuffle
from foldwise.trees.kernels.structs import NONE, Bins, Cut, Node, Pool, Rules, Work
from foldwise.trees.kernels.weighing import load_rows

INDEX, START, END, DEPTH, WIDTH, CLASSES, POOLED, FRAME = range(8)
"""The fields of a pending node, and their number. `CLASSES` is where `pending_classes` names its slots' classes."""
LISTS_FULL = -1


@step
def _varies(work: Work, target: Pointer, start: int, end: int) -> bool:
    i = start + 1
    while i < end and target[work.rows[i]] == target[work.rows[start]]:
        i += 1
    return i < end


@step
def _survey(totals: Pointer, width: int) -> tuple[int, float, int]:
    """How many classes have rows, their weight, and the slot of the heaviest."""
    count, weight, most, top = 0, 0.0, 0.0, int64(0)
    for s in span(0, width):
        count, weight = count + (totals[s] > 0), weight + totals[s]
        top, most = pick(totals[s] > most, s, top), max(totals[s], most)
    return count, weight, top


@step
def _narrow(work: Work, place: int) -> None:
    """Give slots only to the classes that a node has rows of, so that deep nodes scan few."""
    frame, own = at(work.pending, place * FRAME), place * work.width
    totals, count = at(work.pending_totals, own), 0
    for s in span(0, frame[WIDTH]):
        weight, work.renumbered[s] = totals[s], count
        totals[count], work.pending_classes[own + count] = weight, work.pending_classes[frame[CLASSES] + s]
        count += weight > 0
    totals[count] = 0.0
    frame[WIDTH], frame[CLASSES] = (count + 1) & ~1, own
    for i in span(frame[START], frame[END]):
        slot = at(work.slots, 2 * int64(work.rows[i]))
        slot[0] = work.renumbered[slot[0]]


@step
def _partition(bins: Bins, work: Work, cut: Cut, start: int, end: int) -> int:
    """Put the left child's rows first, keeping their order, and return where the right child's begin."""
    (codes, stride), rows = codes_of(bins, cut.column, end - start), work.rows
    is_category, following, middle = bins.levels[cut.column] > 0, load(rows, end), start
    if is_category:
        for i in span(0, cut.n_bins):
            work.sides[work.chosen[i]] = i >= cut.position
    # Taking 1 off the codes wraps that of missing values round to the top.
    shift = int64(cut.missing == 1)
    for i in span(start, end, EIGHT):
        rights = 0
        if is_category:
            for j in range(EIGHT):
                rights = 2 * rights + work.sides[codes[rows[i + EIGHT - 1 - j] * stride]]
        else:
            for j in range(EIGHT):
                code = codes[rows[i + EIGHT - 1 - j] * stride]
                rights = 2 * rights + int64(np.uint64(code - shift) > np.uint64(cut.below - shift))
        middle = part_eight(rows, work.spare, i, end, middle, rights)
    rejoin(rows, work.spare, middle, end, following)
    return middle


@step
def _wants_pool(rules: Rules, work: Work, place: int, fewest_rows: int) -> bool:
    """Two classes among many are left out, as they are quicker in two slots."""
    frame = at(work.pending, place * FRAME)
    if frame[DEPTH] >= rules.max_depth or frame[END] - frame[START] < fewest_rows:
        return False
    count = _survey(at(work.pending_totals, place * work.width), work.width)[0]
    return rules.n_classes == 0 or count > (1 if work.width == 2 else 2)


@step
def _pool(pool: Pool, rules: Rules, work: Work, place: int) -> None:
    """Where wanted, give the node on top of the stack a histogram, and take its rows out of its parent's."""
    frame, cells = at(work.pending, place * FRAME), at(pool.cells, place * pool.size)
    parent = at(cells, -pool.size)
    is_pooled = frame[POOLED] = _wants_pool(rules, work, place, pool.least_rows)
    is_kept = place > 0 and _wants_pool(rules, work, place - 1, pool.kept_rows)
    if place:
        frame[POOLED - FRAME] = is_kept
    if is_pooled:
        clear(cells, pool.size)
    if is_pooled or is_kept:
        sign, out = (1.0, cells) if is_pooled else (-1.0, parent)
        fill_pooled(pool, work, rules.n_classes == 0, frame[START], frame[END], sign, out)
    if is_pooled and is_kept:
        subtract(parent, cells, pool.size)


@step
def _push_children(work: Work, node: Node, regression: bool, place: int, child: int, middle: int) -> int:
    """Returns the side of the heavier child.

    The smaller goes on top of the stack, which so stays within log₂ n. The larger takes its parent's place.
    """
    small = int64(node.end - middle < middle - node.start)
    left, right = place + 1 - small, place + small
    frame = at(work.pending, place * FRAME)
    depth, classes, surplus = frame[DEPTH] + 1, frame[CLASSES], 0.0
    for s in span(0, node.width):
        own, rest = work.left[s], node.totals[s] - work.left[s]
        work.pending_totals[left * work.width + s], work.pending_totals[right * work.width + s] = own, rest
        surplus += (rest - own) * (s > 0 or not regression)
    _set_frame(at(work.pending, left * FRAME), child, node.start, middle, depth, node.width, classes)
    _set_frame(at(work.pending, right * FRAME), child + 1, middle, node.end, depth, node.width, classes)
    return pick(surplus == 0, 1 - small, int64(surplus > 0))


@step
def _set_frame(frame: Pointer, index: int, start: int, end: int, depth: int, width: int, classes: int) -> None:
    frame[INDEX], frame[START], frame[END], frame[DEPTH] = index, start, end, depth
    frame[WIDTH], frame[CLASSES], frame[POOLED] = width, classes, False


@kernel
def grow(
    bins: Bins,
    pool: Pool,
    rules: Rules,
    work: Work,
    target: GivenF64,
    counts: GivenI64,
    mass: GivenF64,
    columns: GivenI64,
    seed: int,
    notes_fitted: bool,
) -> tuple[int, int]:
    """Grow a tree on the rows with a count, whose `mass` is 0 elsewhere. Returns the lengths of `nodes` and `lists`."""
    n_columns, regression, y, place = len(columns), rules.n_classes == 0, bare(target), int64(0)
    n_rows, scale, moment_scale, mask = load_rows(rules, work, bins.n_rows, y, bare(counts), bare(mass))
    ridge, least = rules.ridge * scale, max(np.ceil(rules.min_weight * scale), 1.0)
    for j in span(0, n_columns):
        work.columns[j], work.constant[2 * columns[j] + 1] = columns[j], 0
    shuffle(work.columns, n_columns, place, n_columns, seed, place)
    for s in span(0, work.width):
        work.pending_classes[s] = s
    _set_frame(work.pending, place, place, n_rows, place, work.width, place)

    n_nodes, listed, may_pool = 1, int64(0), n_columns == bins.n_columns
    while place >= 0:
        if listed > work.room:
            return n_nodes, LISTS_FULL
        if may_pool:
            _pool(pool, rules, work, place)
        frame, totals = at(work.pending, place * FRAME), at(work.pending_totals, place * work.width)
        index, start, end, is_pooled = frame[INDEX], frame[START], frame[END], frame[POOLED] > 0
        count, weight, key = (2, totals[1], 0) if regression else _survey(totals, frame[WIDTH])
        is_open = frame[DEPTH] < rules.max_depth and (_varies(work, y, start, end) if regression else count > 1)
        if is_open and not is_pooled and 4 * ((count + 1) & ~1) <= 3 * frame[WIDTH]:
            _narrow(work, place)
            key = _survey(totals, frame[WIDTH])[2]
        pooled = at(pool.cells, place * pool.size)
        node = Node(start, end, frame[WIDTH], totals, is_pooled, pooled, pool.first, weight, key, ridge, least, mask)

        cut = Cut(0.0, NONE, 0, 0, 0, 0, NONE, 0.5)
        if is_open and weight >= 2 * least and (not mask or int(weight) & mask >= 2 * rules.min_leaf):
            cut = search(bins, pool, rules, work, node, n_columns, seed, index + 1)

        if cut.column == NONE or rules.prunable:
            leaves = work.as_leaves if rules.prunable else work.nodes
            if regression and ridge and not mask:
                # A shrunken mean is of the target as it is, and needs no more digits than the totals have.
                risk = 0.0
                write_value_leaf(leaves, index, totals[0] / moment_scale / (weight / scale + rules.ridge))
            elif regression:
                risk = write_mean_leaf(rules, at(work.rows, start), end - start, y, bare(mass), leaves, index)
            else:
                classes = at(work.pending_classes, frame[CLASSES])
                listed = write_class_leaf(work, node, classes, count, leaves, index, listed)
                risk = (weight - totals[key]) / scale
            if rules.prunable:
                work.risks[index], work.nodes[index] = risk, leaves[index]
        if cut.column == NONE:
            if notes_fitted:
                fitted = work.nodes[index].value if regression else float(work.nodes[index].child)
                for i in span(start, end):
                    work.fitted[work.rows[i]] = fitted
            place, may_pool = place - 1, False
            continue

        middle = _partition(bins, work, cut, start, end)
        heavier = _push_children(work, node, regression, place, n_nodes, middle)
        listed = write_split(bins, work, cut, heavier, index, n_nodes, listed)
        n_nodes, place, may_pool = n_nodes + 2, place + 1, is_pooled
    return n_nodes, listed
