"""Columns of two values, such as 0/1 and one-hot ones, as bits. Bits tell which are constant in a node."""

import numpy as np

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.machine import at
from foldwise.trees.kernels.structs import MISSING, Bins, Node, Work

LEAST_COLUMNS = 16


def with_bits(bins: Bins) -> Bins:
    """The bins as they are, unless most columns have at most two values."""
    narrow = np.diff(bins.first) <= 3
    if narrow.sum() < max(bins.n_columns / 2, LEAST_COLUMNS):
        return bins
    codes, words = bins.codes.reshape(bins.n_columns, bins.n_rows), (bins.n_columns + 63) // 64
    flags = np.zeros((bins.n_rows + 1, 64 * words), bool)
    flags[:-1, : bins.n_columns] = (codes == 2).T
    flags[-1, : bins.n_columns] = ~narrow | (codes.min(axis=1) == MISSING)
    return bins._replace(n_words=words, bits=np.packbits(flags, bitorder="little").view("<i8"))


@step
def find_varying(bins: Bins, work: Work, node: Node) -> None:
    """Set a bit in `work.varying` for each column that may have two values among the node's rows."""
    words = bins.n_words
    for word in range(words):
        own, some, every = at(bins.bits, word), 0, -1
        for i in range(node.start, node.end):
            bits = own[work.rows[i] * words]
            some, every = some | bits, every & bits
        work.varying[word] = (some ^ every) | own[bins.n_rows * words]
