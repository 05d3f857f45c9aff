"""Drawing a member's rows. Each function gives how many copies of each of a sample's rows were drawn."""

from collections.abc import Iterator

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.records.sample import Sample

DRAWS_AT_ONCE = 1 << 13
MOST_BAGS_AT_ONCE = 25


def bootstraps(sample: Sample, random: np.random.Generator) -> Iterator[Ints]:
    """Endless draws, with replacement and equal chances, of as many copies as the sample holds."""
    n, size = len(sample), sample.size
    copies, bags = np.repeat(np.arange(n), sample.counts), min(max(DRAWS_AT_ONCE // size, 1), MOST_BAGS_AT_ONCE)
    while True:
        drawn = (random.random((bags, size)) * size).astype(np.int64)
        cells = (drawn if size == n else copies[drawn]) + n * np.arange(bags)[:, None]
        yield from np.bincount(cells.ravel(), minlength=bags * n).reshape(bags, n)


def resample(shares: Floats, size: int, random: np.random.Generator) -> Ints:
    """`size` draws with replacement, in proportion to `shares`."""
    edges = shares.cumsum()
    points = np.sort(random.random(size)) * edges[-1]
    return np.bincount(edges[:-1].searchsorted(points, "right"), minlength=len(shares))
