"""The records that the kernels share. A kernel takes them pinned, and sees their arrays as bare pointers."""

from typing import Annotated, NamedTuple

import numba
import numpy as np

from foldwise.trees.kernels.compiling import F64, I64, U8, U16, U32
from foldwise.trees.kernels.machine import Pointer

NODE = np.dtype([("value", np.float64), ("child", np.int32), ("test", np.int32)])
"""`test` is `column << 3 | kind << 1 | side of missing values`, where left is 0. The right child follows `child`.

kind         value                                                          child
NUMBER       the threshold; greater values go right                         the left child
FEW_LEVELS   a bit for each level that does not follow the missing values   the left child
MANY_LEVELS  where the tree's `lists` name those levels                     the left child
LEAF         the mean; or where `lists` give classes and shares, or PURE    the top class

A list is its length, then its entries.
"""
NUMBER, FEW_LEVELS, MANY_LEVELS, LEAF = range(4)
PURE = -1.0
MASK_LEVELS = 52
"""The most levels whose bits fit in a float."""

Nodes = Annotated[np.ndarray, numba.from_dtype(NODE)[::1]]
GivenNodes = Annotated[np.ndarray, numba.types.Array(numba.from_dtype(NODE), 1, "C", readonly=True)]

MISSING = 0
"""The code of a missing value."""
NONE = -1
MOST_BINS = 65_534
LANES = 4
"""Columns that are summed in one pass over a node's rows, and scored abreast."""


class Bins(NamedTuple):
    """A sample's features as small whole numbers, in the order of the values."""

    n_rows: int
    scattered: int
    """A node with fewer rows than this reads `by_row`."""
    n_columns: int
    codes: U16
    """Columns × rows."""
    by_row: U16
    """The same as rows × columns, or empty."""
    first: I64
    """Column j has the bins from `first[j]` up to `first[j + 1]`; a code counts from its column's first."""
    low: F64
    """The least training value in each bin."""
    high: F64
    has_missing: U8
    levels: I64
    """How many levels each column has in the table; 0 for a numeric one."""
    n_words: int
    """Of `bits` in each row; 0 where too few columns have two values."""
    bits: I64
    """For each row, a bit for each column in which it has the second value; then a row that marks the other columns."""


class Pool(NamedTuple):
    """How large nodes keep one histogram of all columns."""

    least_rows: int
    """The fewest rows for which a node starts one."""
    kept_rows: int
    """The fewest for which it keeps its parent's."""
    longest: int
    """A column with more bins is left out."""
    size: int
    first: I64
    """Where each column starts in it."""
    usual: I64
    """The bin of each column that is not summed, but follows from the totals; or NONE."""
    starts: I64
    """Where each row's entries start."""
    entries: U32
    """Row by row, where each of its other bins starts in the histogram, padded to fours."""
    cells: F64
    """A histogram for each place on the stack."""


class Rules(NamedTuple):
    n_classes: int
    """In the sample; 0 for regression."""
    features: int
    """Columns to draw at each node."""
    max_depth: int
    min_leaf: int
    min_weight: float
    ridge: float
    """Added to the weight of a regression leaf."""
    prunable: bool
    random_cuts: bool
    """Whether a column offers one cut at random, in place of its best."""


class Work(NamedTuple):
    """Space that one tree after another grows in. A *slot* is a place in a bin: a class's, or the moment or weight."""

    classes: I64
    """The sample's classes as the table numbers them."""
    prior: F64
    stats: F64
    """Two for each row: its slot or its weighted target, and its weight."""
    slots: I64
    """`stats` as whole numbers, which is how they hold a slot."""
    rows: U32
    """The tree's rows; those of a node are adjacent."""
    spare: U32
    fitted: F64
    """The class or value that the tree gives each of its rows."""

    columns: I64
    by_size: I64
    """The table's columns, from the fewest bins to the most."""
    is_uneven: bool
    """Whether their sizes differ enough for that order to pay."""
    is_plain: U8
    """Whether a column's bins are scored as they lie: it has no missing value, and no levels to put in order."""
    constant: I64
    """Two for each column: the span of `rows` over which it is known to offer no cut."""
    varying: I64
    """A bit for each column that is not known from `Bins.bits` to be constant in the node."""
    queue: I64
    """The columns that a node tries."""
    is_queued: U8
    turns: I64
    """Each column's place in the node's draw. Before the first column comes a turn for NONE, which is the earliest."""

    width: int
    """Slots for all classes."""
    pending: I64
    """The stack of nodes that are still to be split."""
    pending_classes: I64
    pending_totals: F64

    codes: U16
    """A node's rows × lanes."""
    ranks: U16
    code_of: U16
    """The code behind each rank of one lane."""
    seen: I64
    """A bit for each code in use, as words × lanes; all zero between uses."""
    seen_before: I64
    """How many bits a lane has in its earlier words."""
    lane_size: int
    lanes: F64
    """Room for a histogram in each lane."""
    ordered: F64
    """As much room, for categories in their order."""
    order_size: int
    orders: U16
    """For each lane, its bins in use."""
    counts: I64
    """How many those are; 0 where they are not listed."""
    keys: F64
    heads: U32
    running: F64
    scores: F64

    drawn: I64
    """A bit for each column in the queue; all zero between uses."""
    four_words: I64
    four_bits: I64
    """For each four of two-valued columns, their word and each one's bit in it. A spare lane has none."""
    ones: F64
    """The totals of the rows that have those bits, or of a random cut's left side."""

    left: F64
    """The totals of the best cut's left side."""
    chosen: U16
    """Its levels in their order."""
    sides: U8
    renumbered: I64
    """Each slot's new number, while a node drops its absent classes."""

    nodes: Nodes
    room: int
    """How much of `lists` may be used before a node that might not fit."""
    lists: F64
    as_leaves: Nodes
    """For pruning: each node as it would be as a leaf, and its training loss."""
    risks: F64


class Node(NamedTuple):
    """A node while it is searched."""

    start: int
    end: int
    width: int
    """Slots in a bin, an even number."""
    totals: Pointer
    is_pooled: bool
    pooled: Pointer
    """Its histogram of all columns, if it has one."""
    pooled_first: Pointer
    """See `Pool.first`."""
    weight: float
    key: int
    """The slot by whose share categories are ordered: the heaviest class's."""
    ridge: float
    least: float
    """The least weight of a child. Like `ridge`, it is on the scale of `Work.stats`."""
    count_mask: int
    """The low bits of a weight, which count its rows where `min_leaf` needs that."""


class Batch(NamedTuple):
    """Up to `LANES` columns of a node."""

    columns: Pointer
    n_lanes: int
    n_bins: int
    """In the longest lane."""
    is_pooled: bool
    is_ranked: bool
    """Whether the lanes' bins stand for `Work.ranks`, and not for codes."""
    bins: Pointer
    """The bin of each of the node's rows in each lane."""


class Cut(NamedTuple):
    """The best split so far. Of a category, it parts the first `position` of `n_bins` chosen levels from the rest."""

    score: float
    column: int
    position: int
    n_bins: int
    below: int
    above: int
    missing: int
    """The side of the node's missing numbers; NONE if it has none."""
    between: float
    """How far the threshold lies from the bin `below` towards the bin `above`."""
