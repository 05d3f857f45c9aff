"""Random numbers that follow from a seed and an index alone."""

import numpy as np

from foldwise.trees.kernels.compiling import step
from foldwise.trees.kernels.machine import Pointer, int64, span

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
MIX_A, MIX_B = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@step
def draw(seed: int, index: int, bound: int) -> int:
    """The number at an index of a SplitMix64 stream, brought below a bound."""
    z = np.uint64(seed) + np.uint64(index) * GOLDEN
    z = (z ^ (z >> np.uint64(30))) * MIX_A
    z = (z ^ (z >> np.uint64(27))) * MIX_B
    return int64(z >> np.uint64(32)) * bound >> 32


@step
def shuffle(columns: Pointer, n_columns: int, start: int, end: int, seed: int, stream: int) -> None:
    """Fill some places with columns drawn from those at or after them."""
    for i in span(start, end):
        j = i + draw(seed, (stream << 24) + i, n_columns - i)
        columns[i], columns[j] = columns[j], columns[i]
