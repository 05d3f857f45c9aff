"""Rows as points in the space of their measurements, and the search for their neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foldwise.datasets.auditing.cases import Cases, spread
from foldwise.records.arrays import Floats, Ints

FEWEST_VALUES = 8
FEWEST_COLUMNS, MOST_COLUMNS = 16, 256
MOST_VALUES = 2_000_000
WHOLE_SEARCH = 3000
"""Up to this many rows, each is compared with all others."""
BUNDLE = 32
BLOCK_VALUES = 4_000_000


@dataclass(frozen=True, eq=False)
class Points:
    rows: Ints
    """The row of each point, in an order that the file's has no part in."""
    x: np.ndarray
    """Points × columns, standardised, in single precision. A missing value lies at its column's mean."""
    steps: Floats
    """How finely each column is rounded, on the same scale."""
    columns: list[tuple[Floats, float]]
    """The values of each column as they were read, by row, and their standard deviation."""

    @classmethod
    def of(cls, cases: Cases) -> "Points":
        """A point for each distinct row that has most of its measurements."""
        wanted = int(np.clip(MOST_VALUES // len(cases), FEWEST_COLUMNS, MOST_COLUMNS))
        measured = []
        for feature in spread([each for each in cases.features if each.kind == "number"], 8 * MOST_COLUMNS):
            seen = feature.values[cases.sample]
            seen = seen[np.abs(seen) < 1e100]  # neither missing, nor so large that its square overflows
            values = np.unique(seen)
            if len(values) >= FEWEST_VALUES and 2 * len(seen) > len(cases.sample) and (scale := seen.std()):
                measured.append((feature.values, seen.mean(), scale, np.diff(values).min() / scale))
        measured = spread(measured, wanted)
        x = np.empty((len(measured), len(cases)), np.float32)
        for j, (values, mean, scale, _) in enumerate(measured):
            x[j] = np.clip(values - mean, -100 * scale, 100 * scale) / scale
        gaps = np.isnan(x)
        x[gaps] = 0
        rows = cases.shuffled
        if not np.diff(np.sort(cases.hashes)).all():
            rows = rows[np.sort(np.unique(cases.hashes[rows], return_index=True)[1])]
        rows = rows[2 * gaps.sum(axis=0)[rows] <= len(measured)]
        steps, columns = np.array([each[3] for each in measured]), [(each[0], float(each[2])) for each in measured]
        return cls(rows, np.ascontiguousarray(x.T)[rows], steps, columns)


def nearest(x: np.ndarray, queries: Ints, count: int) -> tuple[Ints, Floats]:
    """The `count` points nearest to each query, other than itself, and their distances, rising."""
    found = _candidates(x, queries, count + 1)
    distances = np.linalg.norm(x[found] - x[queries, None], axis=2).astype(float)
    order = np.argsort(np.where(found == queries[:, None], -1, distances), axis=1, kind="stable")[:, 1:]
    return np.take_along_axis(found, order, 1), np.take_along_axis(distances, order, 1)


def _candidates(x: np.ndarray, queries: Ints, count: int) -> Ints:
    halves, bundles = np.einsum("ij,ij->i", x, x) / 2, len(x) // BUNDLE
    found = []
    for block in np.array_split(queries, min(len(queries), -(-len(queries) * len(x) // BLOCK_VALUES))):
        scores = -x[block] @ x.T
        scores += halves
        if bundles <= 4 * count:
            found.append(np.argpartition(scores, count - 1, axis=1)[:, :count])
            continue
        # The nearest points lie in the bundles with the least minima, and minima cost far less than a partition.
        minima = scores[:, : bundles * BUNDLE].reshape(len(block), BUNDLE, bundles).min(axis=1)
        best = np.argpartition(minima, count, axis=1)[:, :count, None] + bundles * np.arange(BUNDLE)
        rest = np.broadcast_to(np.arange(bundles * BUNDLE, len(x)), (len(block), len(x) % BUNDLE))
        pool = np.hstack([best.reshape(len(block), -1), rest])
        chosen = np.argpartition(np.take_along_axis(scores, pool, 1), count, axis=1)[:, :count]
        found.append(np.take_along_axis(pool, chosen, 1))
    return np.vstack(found)


def leaves(x: np.ndarray, size: int, seed: int) -> Iterator[Ints]:
    """Parts of at most `size` points that lie together: a random projection tree (Dasgupta and Freund 2008)."""
    rng, parts = np.random.default_rng(seed), [np.arange(len(x))]
    while parts:
        part = parts.pop()
        if len(part) <= size:
            yield part
        else:
            first, second = x[rng.choice(part, 2, replace=False)]
            parts += np.array_split(part[np.argsort(x[part] @ (first - second))], 2)
