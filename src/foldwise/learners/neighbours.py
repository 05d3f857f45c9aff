"""Exact search for nearest points."""

import numpy as np

from foldwise.records.arrays import Floats, Ints

BLOCK = 1 << 19
"""Distances held at a time: few enough to stay in the processor's cache."""
FEWEST_QUERIES = 128


def nearest(points: Floats, queries: Floats, count: int) -> tuple[Floats, Ints]:
    """Queries × `count`: the squared distances and positions of each query's nearest points, nearest first."""
    count = min(count, len(points))
    dimensions = points.shape[1]
    if dimensions <= 15 and min(len(points), 20 * len(queries)) > 500 * 1.4**dimensions:
        return _by_tree(points, queries, count)
    return _by_products(points, queries, count)


def _by_tree(points: Floats, queries: Floats, count: int) -> tuple[Floats, Ints]:
    from scipy.spatial import KDTree  # slow to import, and only large, narrow tables need it

    distances, positions = KDTree(points, balanced_tree=False).query(queries, range(1, count + 1))
    return distances**2, positions


def _by_products(points: Floats, queries: Floats, count: int) -> tuple[Floats, Ints]:
    """|q − p|² = |q|² + (q, 1) · (−2p, |p|²), which is one matrix product.

    The points are dealt into lanes. The nearest `count` points lie in the `count` lanes with the smallest minima,
    so only those lanes are sorted.
    """
    depth = int(np.sqrt(len(points) / count))
    lanes = -(-len(points) // depth)
    right = np.zeros((lanes * depth, points.shape[1] + 1))
    np.multiply(points, -2, out=right[: len(points), :-1])
    right[: len(points), -1] = _squares(points)
    right[len(points) :, -1] = 1e300
    left = np.column_stack([queries, np.ones(len(queries))])

    distances, positions = np.empty((len(queries), count)), np.empty((len(queries), count), np.int64)
    step = max(BLOCK // len(right), min(FEWEST_QUERIES, 16 * BLOCK // len(right)), 1)
    buffer = np.empty((min(step, len(queries)), len(right)))
    for start in range(0, len(queries), step):
        part = left[start : start + step]
        block = np.matmul(part, right.T, out=buffer[: len(part)])
        minima = block.reshape(len(part), depth, lanes).min(axis=1)
        best = np.argpartition(minima, count - 1, axis=1)[:, :count]
        candidates = (best[:, :, None] + lanes * np.arange(depth)).reshape(len(part), -1)
        each = np.arange(len(part))[:, None]
        values = block.take(candidates + each * len(right))
        order = np.argpartition(values, count - 1, axis=1)[:, :count]
        order = order[each, values[each, order].argsort(axis=1)]
        distances[start : start + step], positions[start : start + step] = values[each, order], candidates[each, order]
    return distances + _squares(queries)[:, None], positions


def _squares(x: Floats) -> Floats:
    return np.einsum("ij,ij->i", x, x)
