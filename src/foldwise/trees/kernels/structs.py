"""The records that the kernels share. Inside a kernel their arrays are bare pointers."""

from typing import Annotated, NamedTuple

import numba
import numpy as np

from foldwise.trees.kernels.compiling import F64, I64, U8, U16, U32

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
MOST_BINS = 65_534
SPARE_BINS = 4
"""Past the end of a histogram of all columns, for the padding of `Entries`."""
LANES = 4
"""Columns whose histograms are filled in one pass over a node's rows."""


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
    levels: I64
    """How many levels each column has in the table; 0 for a numeric one."""
    n_words: int
    """Of `bits` in each row; 0 where too few columns have two values."""
    bits: I64
    """For each row, a bit for each column in which it has the second value; then a row that marks the other columns."""


class Entries(NamedTuple):
    """The same codes row by row, without each column's most usual one, padded to fours. Empty where they do not pay."""

    starts: I64
    cells: U32
    """Where each entry's bin starts in a histogram of all columns."""
    usual: I64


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
    pooled_rows: int
    """The fewest rows for which a node keeps a histogram of all columns."""
    prunable: bool
    random_cuts: bool
    """Whether a column offers one cut at random, in place of its best."""


class Work(NamedTuple):
    """Space that one tree after another grows in. A *slot* is a place in a bin: a class's, or the moment or weight."""

    classes: I64
    """The sample's classes as the table numbers them."""
    prior: F64
    stats: F64
    """Two for each row: its class or its weighted target, and its weight."""
    rows: U32
    """The tree's rows; those of a node are adjacent."""
    spare: U32
    fitted: F64
    """The class or value that the tree gives each of its rows."""
    columns: I64
    constant: I64
    """Two for each column: the span of `rows` over which it is known to have one value."""
    varying: I64

    width: int
    """Slots for all classes."""
    pending: I64
    """The stack of nodes that are still to be split."""
    pending_classes: I64
    pending_totals: F64
    pool: F64
    """A histogram of all columns for each place on the stack."""

    slot: I64
    row_slots: U16
    """The slot of each of a node's `rows`."""
    totals: F64
    running: F64
    batch: I64
    lane_size: int
    lanes: F64
    flag_size: int
    flags: U8
    """For each lane, a flag per bin; then a flag per 64 bins."""
    heads: U32
    order: U16
    keys: F64
    chosen: U16
    sides: U8

    nodes: Nodes
    lists: F64
    as_leaves: Nodes
    """For pruning: each node as it would be as a leaf, and its training loss."""
    risks: F64


class Node(NamedTuple):
    """A node while it is searched."""

    start: int
    end: int
    width: int
    """Slots in a bin: 2, or a multiple of 4."""
    weight: float
    key: int
    """The slot by whose share categories are ordered."""
    ridge: float
    least: float
    """The least weight of a child. Like `ridge`, it is on the scale of `Work.stats`."""
    count_mask: int
    """The low bits of a weight, which count its rows where `min_leaf` needs that."""


class Cut(NamedTuple):
    """The best split so far. It parts the first `position` of a column's `n_bins` ordered bins from the rest."""

    score: float
    column: int
    position: int
    n_bins: int
    below: int
    above: int
    missing: int
    """The side of the node's missing values; -1 if it has none."""
    between: float
    """How far the threshold lies from the bin `below` towards the bin `above`."""
