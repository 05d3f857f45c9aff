"""Exact search for nearest points."""

import numpy as np

from foldwise.records.arrays import Floats, Ints

BLOCK = 1 << 19
"""Distances held at a time: few enough to stay in the processor's cache."""
FEWEST_QUERIES = 128
SCREENED = 200
"""Screening pays from so many points per neighbour."""
SPARE = 3
TREE_COLUMNS, TREE_POINTS, TREE_QUERIES = 15, 2_000, 200


def nearest(points: Floats, queries: Floats, count: int) -> tuple[Floats, Ints]:
    """Queries × `count`: the squared distances and positions of each query's nearest points, nearest first."""
    count = min(count, len(points))
    if points.shape[1] > len(points):
        return _by_sorting(points, queries, count)
    if _tree_pays(points, len(queries)):
        return _by_tree(points, queries, count)
    if len(points) > SCREENED * count:
        return _by_screening(points, queries, count)
    return _by_products(points, queries, count, np.float64)


def _by_sorting(points: Floats, queries: Floats, count: int) -> tuple[Floats, Ints]:
    """With more columns than points, all the distances take less room than a copy of the queries would."""
    distances = _squares(points) - 2 * (queries @ points.T)
    positions = _smallest(distances, count)
    return np.take_along_axis(distances, positions, 1) + _squares(queries)[:, None], positions


def _tree_pays(points: Floats, queries: int) -> bool:
    """A k-d tree needs twice the points for each direction in which they spread, and enough queries to repay it."""
    if points.shape[1] > TREE_COLUMNS or len(points) < TREE_POINTS or queries < TREE_QUERIES:
        return False
    covariance = np.atleast_2d(np.cov(points[:: len(points) // TREE_POINTS].T))
    directions = np.trace(covariance) ** 2 / max(np.sum(covariance**2), 1e-300)
    return len(points) > TREE_POINTS * 2 ** ((directions + points.shape[1]) / 2 - 2)


def _by_tree(points: Floats, queries: Floats, count: int) -> tuple[Floats, Ints]:
    from scipy.spatial import KDTree  # slow to import, and only large, narrow tables need it

    distances, positions = KDTree(points, 32, compact_nodes=False, balanced_tree=False).query(
        queries, range(1, count + 1)
    )
    return distances**2, positions


def _by_screening(points: Floats, queries: Floats, count: int) -> tuple[Floats, Ints]:
    """Single precision finds candidates at twice the speed. Where its rounding could matter, double does it again."""
    rough, positions = _by_products(points, queries, count + SPARE, np.float32)
    distances = np.column_stack([_squares(points[each] - queries) for each in positions.T])
    order = distances.argsort(axis=1)[:, :count]
    distances, positions = np.take_along_axis(distances, order, 1), np.take_along_axis(positions, order, 1)
    rounding = (points.shape[1] + 3) * np.finfo(np.float32).eps * (4 * _squares(queries) + distances[:, -1])
    if (unsure := rough[:, -1] - rounding < distances[:, -1]).any():
        distances[unsure], positions[unsure] = _by_products(points, queries[unsure], count, np.float64)
    return distances, positions


def _by_products(points: Floats, queries: Floats, count: int, precision: type) -> tuple[Floats, Ints]:
    """|q − p|² = |q|² + (q, 1) · (−2p, |p|²), which is one matrix product.

    The points are dealt into lanes. The nearest `count` points lie in the `count` lanes with the smallest minima,
    so only those lanes are sorted.
    """
    depth = int(np.sqrt(len(points) / count))
    lanes = -(-len(points) // depth)
    right = np.zeros((lanes * depth, points.shape[1] + 1), precision)
    np.multiply(points, -2, out=right[: len(points), :-1])
    right[: len(points), -1] = _squares(points)
    right[len(points) :, -1] = np.finfo(np.float32).max
    left: np.ndarray = np.hstack([queries, np.ones((len(queries), 1))], dtype=precision)

    distances, positions = np.empty((len(queries), count)), np.empty((len(queries), count), np.int64)
    step = max(BLOCK // len(right), min(FEWEST_QUERIES, 16 * BLOCK // len(right)), 1)
    buffer: np.ndarray = np.empty((min(step, len(queries)), len(right)), precision)
    for start in range(0, len(queries), step):
        part = left[start : start + step]
        block = np.matmul(part, right.T, out=buffer[: len(part)])
        minima = block.reshape(len(part), depth, lanes).min(axis=1)
        best = _smallest(minima, count)
        candidates = (best[:, :, None] + lanes * np.arange(depth)).reshape(len(part), -1)
        each = np.arange(len(part))[:, None]
        values = block.take(candidates + each * len(right))
        order = _smallest(values, count)
        distances[start : start + step], positions[start : start + step] = values[each, order], candidates[each, order]
    return distances + _squares(queries)[:, None], positions


def _smallest(values: np.ndarray, count: int) -> Ints:
    """The positions of each row's smallest values, in order.

    Each position rides in its value's last bits, since NumPy partitions values five times as fast as positions.
    """
    keys, mask = values.astype(np.float64), (1 << values.shape[1].bit_length()) - 1
    bits = keys.view(np.int64)
    bits &= ~mask
    bits |= np.arange(values.shape[1])
    keys.partition(count - 1, axis=1)
    return np.sort(keys[:, :count], axis=1).view(np.int64) & mask


def _squares(x: Floats) -> Floats:
    return np.einsum("ij,ij->i", x, x)
