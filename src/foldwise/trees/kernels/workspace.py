"""Setting aside the space that trees grow in."""

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.trees.kernels.growing import FRAME
from foldwise.trees.kernels.histogram import WORD_FLAGS
from foldwise.trees.kernels.structs import LANES, NODE, SPARE_BINS, Bins, Rules, Work

LANE_SLOTS = 1 << 20
POOL_SLOTS = 1 << 18
NEVER = 1 << 62


def slots(n_classes: int) -> int:
    return 2 if n_classes <= 2 else (n_classes + 3) // 4 * 4


def pooled_rows(bins: Bins, n_classes: int, features: int) -> int:
    """The fewest rows that take as long to add to a histogram of all columns as it takes to clear and read."""
    size = len(bins.low) * slots(n_classes)
    return NEVER if size > POOL_SLOTS else max(8, size // max(features if bins.n_words else bins.n_columns, 1) // 2)


def allocate(bins: Bins, rules: Rules, classes: Ints, prior: Floats) -> Work:
    n, p, width = bins.n_rows, len(bins.levels), slots(rules.n_classes)
    most_bins = int(np.diff(bins.first).max(initial=1)) + 8
    places = min(rules.max_depth, n.bit_length()) + 2
    # Lanes start at different places of a memory page, where they would else evict each other.
    lane_size = min(most_bins * width, LANE_SLOTS) // 512 * 512 + 512 + 136
    flag_size = WORD_FLAGS + most_bins // 64 * 64 + 64
    n_nodes = min(2 * n, 2 << min(rules.max_depth, 40))
    n_prunable = n_nodes if rules.prunable else 0
    return Work(
        classes=classes,
        prior=prior,
        stats=_aligned(2 * n),
        rows=np.empty(n + 1, np.uint32),
        spare=np.empty(n + 1, np.uint32),
        fitted=np.empty(n),
        columns=np.empty(p, np.int64),
        constant=np.zeros(2 * p, np.int64),
        varying=np.full((p + 63) // 64, -1),
        width=width,
        pending=np.empty(places * FRAME, np.int64),
        pending_classes=np.empty(places * width, np.int64),
        pending_totals=np.empty(places * width),
        pool=_aligned(places * ((len(bins.low) + SPARE_BINS) * width + 4) if rules.pooled_rows <= n else 0),
        slot=np.empty(width, np.int64),
        row_slots=np.empty(n, np.uint16),
        totals=_aligned(width + 4),
        running=_aligned(width + 4),
        batch=np.zeros(LANES, np.int64),
        lane_size=lane_size,
        lanes=_aligned(LANES * lane_size),
        flag_size=flag_size,
        flags=np.zeros(LANES * flag_size, np.uint8),
        heads=np.zeros(most_bins, np.uint32),
        order=np.empty(most_bins, np.uint16),
        keys=np.empty(most_bins),
        chosen=np.empty(most_bins, np.uint16),
        sides=np.zeros(most_bins, np.uint8),
        nodes=np.empty(n_nodes, NODE),
        lists=np.empty(4 * (n + width) + flag_size),
        as_leaves=np.empty(n_prunable, NODE),
        risks=np.empty(n_prunable),
    )


def _aligned(size: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    space = np.zeros(size + 8)
    return space[-space.__array_interface__["data"][0] % 64 // 8 :]
