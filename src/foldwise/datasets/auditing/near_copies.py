"""Rows that lie in small, tight clusters: jittered or rounded copies, and repeated measurements of one thing.

Around a row drawn independently from a smooth density, the spacings j·log(r[j+1] / r[j]) of the distances to its
neighbours are independent and exponential, with the local dimension as their rate (Levina and Bickel 2004). A cluster
of j + 1 rows shows as one spacing far above those that follow it, in any dimension and at any density.
"""

from dataclasses import dataclass
from math import log

import numpy as np

from foldwise.datasets.auditing.cases import Cases
from foldwise.datasets.auditing.geometry import WHOLE_SEARCH, Points, leaves, nearest
from foldwise.datasets.auditing.groups import components
from foldwise.records.arrays import Bools, Floats, Ints

LARGEST_CLUSTER = 80
SPACINGS = 16
TIGHT = 0.85
"""A cluster's radius is at most this share of the distance to the next row."""
LEVELS = (1e-5, 1e-4, 1e-3, 1e-2, 5e-2)
EXCESS = 4
"""Real densities are not quite smooth, so gaps must be this many times as common as a level allows."""
LEAST_SHARE = 0.03
FEWEST_CLUSTERS = 15
LEAF, TREES = 512, 3


@dataclass(frozen=True)
class _Gaps:
    """The most surprising gap around each of some points."""

    neighbours: Ints
    distances: Floats
    inside: Ints
    """How many neighbours lie before the gap."""
    p: Floats


def near_copies(cases: Cases, points: Points, ties: Ints | None) -> Ints | None:
    """A code for each row, which the rows of one cluster share, if there are such clusters besides the `ties`."""
    if points.x.shape[1] < 2 or len(points.rows) < 2 * SPACINGS:
        return None
    rng = np.random.default_rng(0)
    x = points.x
    if points.steps.max() > 1e-3:  # Rounding makes gaps of its own, which this undoes.
        x = x + (rng.random(x.shape, np.float32) - 0.5) * points.steps.astype(np.float32)
    queries = _queries(cases.labels[points.rows])
    gaps = _gaps(x, queries, LARGEST_CLUSTER)
    if ties is not None:
        gaps.p[ties[points.rows[queries]] == ties[points.rows[gaps.neighbours[:, 0]]]] = 1
    if (level := _clearest_level(gaps.p, None)) is not None:
        # Lumps in single columns, such as many zeros, make gaps too. Those remain when each column is shuffled.
        level = _clearest_level(gaps.p, _gaps(rng.permuted(x, axis=0), queries, LARGEST_CLUSTER).p)
    if level is None:
        return None
    clustered = np.flatnonzero(gaps.p <= level)
    inner, outer = (np.median(gaps.distances[clustered, gaps.inside[clustered] - side]) for side in (1, 0))
    size = int(np.quantile(gaps.inside[clustered], 0.95))
    radius = min(max(3 * np.median(gaps.distances[clustered, 0]), inner), (inner + outer) / 2)
    first, second, lengths = _links(x, size, radius, max(level, 1e-2))
    for reach in (radius, 0.85 * radius, 0.7 * radius, 0.5 * radius, 0):
        short = lengths <= reach
        codes = components(len(cases), points.rows[first[short]], points.rows[second[short]])
        sizes = np.bincount(codes)
        if sizes.max() <= max(len(cases) / 10, 2 * size + 2):  # Else the links have chained the clusters together.
            return codes if len(sizes) >= FEWEST_CLUSTERS else None
    return None


def _queries(labels: Ints) -> Ints:
    """The first points, and the first of the rarest classes, which are the ones that people oversample."""
    count = int(np.clip(6_000_000 // len(labels), 64, 500))
    rarest = np.argsort(np.bincount(labels)[labels], kind="stable")
    return np.union1d(np.arange(min(count, len(labels))), rarest[: count // 3])


def _gaps(x: np.ndarray, queries: Ints, largest: int) -> _Gaps:
    largest = max(1, min(largest, len(x) // 10))
    neighbours, distances = nearest(x, queries, largest + SPACINGS + 1)
    logs = np.diff(np.log(np.maximum(distances, 1e-6)), axis=1)
    spacings = logs * np.arange(1, logs.shape[1] + 1)
    totals = np.cumsum(spacings, axis=1)
    following = totals[:, SPACINGS:] - totals[:, :largest] + 1e-9
    sizes = np.arange(1, largest + 1)
    # An exponential over a sum of others is Lomax. The factor shares the level out among the sizes.
    p = (1 + spacings[:, :largest] / following) ** -SPACINGS * sizes * (sizes + 1)
    p[logs[:, :largest] < -log(TIGHT)] = 1
    return _Gaps(neighbours, distances, p.argmin(axis=1) + 1, p.min(axis=1))


def _clearest_level(p: Floats, shuffled: Floats | None) -> float | None:
    """The level at which small p-values are most in excess, if they are at any."""
    best, clearest = log(1e6), None
    for level in LEVELS:
        share = np.mean(p <= level)
        allowed = EXCESS * max(level, 0 if shuffled is None else np.mean(shuffled <= level))
        if share > max(allowed, LEAST_SHARE):
            # The Poisson deviance, halved since the two rows of a pair tell one thing.
            surprise = len(p) * (share * log(share / allowed) - share + allowed) / 2
            best, clearest = (surprise, level) if surprise > best else (best, clearest)
    return clearest


def _links(x: np.ndarray, size: int, radius: float, level: float) -> tuple[Ints, Ints, Floats]:
    """Pairs of points within the radius, with their distance, which counts as 0 where a gap encloses both."""
    whole = len(x) <= WHOLE_SEARCH
    links = []
    for tree in range(1 if whole else TREES):
        for leaf in leaves(x, WHOLE_SEARCH if whole else LEAF, tree):
            gaps = _gaps(x[leaf], np.arange(len(leaf)), size)
            enclosed: Bools = np.arange(gaps.distances.shape[1]) < (gaps.inside * (gaps.p <= level))[:, None]
            lengths = np.where(enclosed & (gaps.distances <= 2 * radius), 0, gaps.distances)
            point, place = np.nonzero(lengths <= radius)
            links.append((leaf[point], leaf[gaps.neighbours[point, place]], lengths[point, place]))
    first, second, lengths = map(np.concatenate, zip(*links, strict=True))
    return first, second, lengths
