"""Setting aside the space that trees grow in."""

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.trees.kernels.growing import FRAME
from foldwise.trees.kernels.parting import EIGHT
from foldwise.trees.kernels.pinning import address_of
from foldwise.trees.kernels.ranking import ROWS_AT_ONCE
from foldwise.trees.kernels.structs import LANES, NODE, Bins, Rules, Work

LANE_SLOTS = 1 << 20


def slots(n_classes: int) -> int:
    return max(2, n_classes + n_classes % 2)


def stack_places(bins: Bins, rules: Rules) -> int:
    return min(rules.max_depth, bins.n_rows.bit_length()) + 2


def allocate(bins: Bins, rules: Rules, classes: Ints, prior: Floats) -> Work:
    n, p, width, sizes = bins.n_rows, len(bins.levels), slots(rules.n_classes), np.diff(bins.first)
    most_bins = int(sizes.max(initial=1)) + 8
    places, lane_size = stack_places(bins, rules), min(most_bins * width, LANE_SLOTS)
    n_nodes = min(2 * n, 2 << min(rules.max_depth, 40))
    n_prunable, n_words, stats = n_nodes if rules.prunable else 0, most_bins // 64 + 1, aligned(2 * n)
    n_fours = bins.n_words * 64 // LANES
    return Work(
        classes=classes,
        prior=prior,
        stats=stats,
        slots=stats.view(np.int64),
        rows=np.zeros(n + EIGHT, np.uint32),
        spare=np.empty(n + EIGHT, np.uint32),
        fitted=np.empty(n),
        columns=np.empty(p, np.int64),
        by_size=np.argsort(sizes, kind="stable"),
        is_uneven=bool(p) and bool(sizes.max() > 1.25 * sizes.mean()),
        is_plain=~bins.has_missing & ((bins.levels == 0) | (sizes <= 3)),
        constant=np.zeros(2 * p + 2, np.int64),
        varying=np.full((p + 63) // 64, -1),
        queue=np.empty(p + 1, np.int64),
        is_queued=np.zeros(p, np.uint8),
        turns=np.full(p + 1, -1)[1:],
        width=width,
        pending=np.empty(places * FRAME, np.int64),
        pending_classes=np.empty(places * width, np.int64),
        pending_totals=np.empty(places * width),
        codes=np.empty(LANES * (n + ROWS_AT_ONCE), np.uint16),
        ranks=np.empty(LANES * (n + ROWS_AT_ONCE), np.uint16),
        code_of=np.zeros(most_bins, np.uint16),
        seen=np.zeros(LANES * n_words, np.int64),
        seen_before=np.empty(LANES * n_words, np.int64),
        lane_size=lane_size,
        lanes=aligned(LANES * lane_size + 8),
        ordered=aligned(LANES * (lane_size + width) if bins.levels.any() else 0),
        order_size=most_bins,
        orders=np.empty(LANES * most_bins, np.uint16),
        counts=np.zeros(LANES, np.int64),
        keys=np.empty(most_bins),
        heads=np.empty(most_bins, np.uint32),
        running=aligned(LANES * width + 8),
        scores=aligned(4 * LANES),
        drawn=np.zeros(bins.n_words, np.int64),
        four_words=np.empty(n_fours, np.int64),
        four_bits=np.empty(LANES * n_fours, np.int64),
        ones=aligned(LANES * width * max(n_fours, 1)),
        left=np.empty(width),
        chosen=np.empty(most_bins, np.uint16),
        sides=np.zeros(most_bins, np.uint8),
        renumbered=np.empty(width, np.int64),
        nodes=np.empty(n_nodes, NODE),
        room=4 * n,
        lists=np.empty(4 * (n + width) + most_bins),
        as_leaves=np.empty(n_prunable, NODE),
        risks=np.empty(n_prunable),
    )


def with_more_room(work: Work) -> Work:
    """For a tree whose lists did not fit."""
    return work._replace(room=4 * work.room, lists=np.empty(len(work.lists) + 3 * work.room))


def aligned(size: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    space = np.zeros(size + 8)
    return space[-address_of(space) % 64 // 8 :]
