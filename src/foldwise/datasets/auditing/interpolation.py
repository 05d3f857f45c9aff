"""Rows that lie on the line between two others of their class, as SMOTE (Chawla and others 2002) makes them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foldwise.datasets.auditing.cases import Cases
from foldwise.datasets.auditing.geometry import WHOLE_SEARCH, Points, leaves, nearest
from foldwise.records.arrays import Bools, Floats, Ints

FEWEST_COLUMNS = 3
FINE, COARSE, FINEST = 0.02, 0.25, 3e-4
"""Steps of rounding, in standard deviations."""
COARSER = (4, 16)
"""The new rows may be rounded more coarsely than the finest of a column's values show."""
NEAR_MISS, DECOY = 2.5, 4
"""In tolerances of rounding."""
BLUR, BLUR_ON_CURVES = 2, 0.5
OVER_DECOYS = 4
PROBED_ENDS = 4
FEWEST_LINES = 5
LEAST_SHARE = 0.05
PROBED_CLASSES = 12
PROBED_POINTS = 3000
LEAF_SIZES = (256, 256, 1024, 1024, *[WHOLE_SEARCH] * 6)


@dataclass(frozen=True)
class _Lines:
    """For each of some points."""

    between: Bools
    sharp: Ints
    blurred: Ints
    """Of its near ends with lines, those with no near misses and those with some, as along a curve or in a crowd."""
    directions: Floats


def interpolated_rows(cases: Cases, points: Points) -> Ints:
    found = [np.empty(0, np.int64)]
    if len(points.steps) < FEWEST_COLUMNS:
        return found[0]
    labels = cases.labels[points.rows] if cases.target.levels else np.zeros(len(points.rows), np.int64)
    classes = np.flatnonzero(np.bincount(labels) > 2 * FEWEST_LINES)
    count = 24 if len(classes) > PROBED_CLASSES or len(labels) > 20 * PROBED_POINTS else 100
    for label in classes:
        members = np.flatnonzero(labels == label)
        x = points.x[members]
        around, queries = _surroundings(x, min(count, len(x)))
        roundings = list(_roundings(points, members))
        lines = [_distinct_lines(around[:, columns], queries, steps) for columns, steps in roundings]
        if any(lines):
            columns, steps = roundings[np.argmax(np.array(lines) >= 0.98 * max(lines))]
            found.append(points.rows[members[_all_between(x[:, columns], steps)]])
    rows = np.concatenate(found)
    return np.flatnonzero(np.isin(cases.hashes, cases.hashes[rows])) if len(rows) else rows


def _roundings(points: Points, members: Ints) -> Iterator[tuple[Bools, Floats]]:
    """Guesses at how finely new rows were written: the columns that are fine enough to use, and their steps."""
    finest = np.maximum(points.steps, FINEST)
    usual = [_usual_step(values[points.rows[members[:200]]]) / scale for values, scale in points.columns]
    guesses = [finest, np.maximum(finest, usual), *(factor * finest for factor in COARSER)]
    for place, steps in enumerate(guesses):
        columns = steps <= FINE
        if columns.sum() <= FEWEST_COLUMNS:
            columns = steps <= (COARSE if place < 2 else 3 * FINE)
        if columns.sum() >= FEWEST_COLUMNS and not (place == 1 and np.allclose(steps, finest, rtol=0.5)):
            yield columns, steps[columns]


def _usual_step(values: Floats) -> float:
    """The coarsest power of ten of which many of the values are multiples."""
    values = values[np.abs(values) < 1e9]
    values = values[values != 0] if np.count_nonzero(values) > len(values) / 4 else values
    for step in 10.0 ** -np.arange(7):
        if np.count_nonzero(np.abs(values / step - np.round(values / step)) < 1e-4) > len(values) / 3:
            return step
    return 0.0


def _surroundings(x: np.ndarray, count: int) -> tuple[np.ndarray, Ints]:
    """The first points with all others, or where those are very many, with the ones around them."""
    queries = np.arange(count)
    if len(x) > PROBED_POINTS:
        x = x[np.union1d(queries, nearest(x, queries, PROBED_POINTS // count)[0])]
    return x, queries


def _distinct_lines(x: np.ndarray, queries: Ints, steps: Floats) -> int:
    """How many lines pass through the queries, or 0 if chance could have drawn them."""
    lines = _lines(x, queries, steps, PROBED_ENDS)
    directions = lines.directions[lines.between]
    # Columns derived from one another put rows on one line, or a few, while SMOTE draws many.
    distinct = int((~np.triu(np.abs(directions @ directions.T) > 0.99, 1).any(axis=0)).sum())
    if distinct < max(FEWEST_LINES, LEAST_SHARE * len(queries)):
        return 0
    # Along a smooth curve blurred ends outnumber sharp ones. Lines that meet blur some too, if coarsely rounded.
    if lines.blurred.sum() > (BLUR_ON_CURVES if _is_curve(x, queries) else BLUR) * lines.sharp.sum():
        return 0
    # Decoys lie just beside the queries, towards other rows, and so are on lines only as often as chance has it.
    towards = (x[(queries + shift) % len(x)] - x[queries] for shift in (1, 2, 3))
    decoys = np.mean([_lines(x, queries, steps, PROBED_ENDS, each).between.sum() for each in towards])
    return distinct if lines.between.sum() >= OVER_DECOYS * (decoys + 2) else 0


def _is_curve(x: np.ndarray, queries: Ints) -> bool:
    """Whether the neighbours of most queries lie nearly in a row."""
    offsets = x[nearest(x, queries, 6)[0]] - x[queries, None]
    spreads = np.linalg.svd(offsets, compute_uv=False) ** 2
    return bool(np.mean(spreads[:, 0] > 0.9 * spreads.sum(axis=1)) > 0.6)


def _all_between(x: np.ndarray, steps: Floats) -> Bools:
    """The ends of a line are never taken away, so each round may search only the points that are left."""
    between = np.zeros(len(x), bool)
    for tree, size in enumerate(LEAF_SIZES):
        left = np.flatnonzero(~between)
        whole = len(left) <= WHOLE_SEARCH
        near_ends = int(np.clip(10_000_000 // len(left) ** 2, 3, 30))
        for leaf in leaves(x[left], WHOLE_SEARCH if whole else size, tree):
            between[left[leaf]] = _lines(x[left[leaf]], np.arange(len(leaf)), steps, near_ends).between
        if (whole and not between[left].any()) or (~between).sum() < FEWEST_LINES:
            break
    return between


def _lines(x: np.ndarray, queries: Ints, steps: Floats, near_ends: int, towards: Floats | None = None) -> _Lines:
    """Try the lines from each query's nearest points, through it, to every other point.

    With `towards`, each query is first moved a little in that direction.
    """
    tolerance = 0.6 * float(np.linalg.norm(steps))
    neighbours, distances = nearest(x, queries, min(near_ends + 6, len(x) - 1))
    # A point that is all but the query gives no direction.
    ends = np.take_along_axis(neighbours, np.argsort(distances <= 2 * tolerance, axis=1, kind="stable"), 1)
    between, (sharp, blurred) = np.zeros(len(queries), bool), np.zeros((2, len(queries)), np.int64)
    directions = np.zeros((len(queries), x.shape[1]))
    pool = x.astype(float)
    places = pool[queries]
    if towards is not None:
        places += DECOY * tolerance * towards / (np.linalg.norm(towards, axis=1, keepdims=True) + 1e-12)
    for start in range(0, len(queries), 100):
        block = slice(start, start + 100)
        here = places[block]
        squares = np.maximum((here**2).sum(axis=1)[:, None] - 2 * here @ pool.T + (pool**2).sum(axis=1), 0)
        squares[np.arange(len(here)), queries[block]] = np.inf
        for end in ends[block, :near_ends].T:
            offsets = here - x[end]
            lengths = np.linalg.norm(offsets, axis=1, keepdims=True) + 1e-12
            units = offsets / lengths
            along = units @ pool.T - (units * here).sum(axis=1, keepdims=True)
            point, far = np.nonzero((along > tolerance) & (along**2 > 0.5 * squares))
            ahead, square, back = along[point, far], squares[point, far], lengths[point, 0]
            # The query's squared distance from the line that joins the two ends.
            off = back**2 * (square - ahead**2) / (square + back**2 + 2 * back * ahead)
            hits, near = (
                np.bincount(point[off <= (factor * tolerance) ** 2], minlength=len(here)) for factor in (1, NEAR_MISS)
            )
            valid = (lengths[:, 0] > 2 * tolerance) & ((np.abs(offsets) > steps).sum(axis=1) >= FEWEST_COLUMNS)
            on_line = valid & (hits > 0) & (near < 2 * hits + 1) & (hits < len(x) / 4)
            between[block] |= on_line
            sharp[block] += on_line & (near == hits)
            blurred[block] += valid & (near > hits)
            directions[block][on_line] = units[on_line]
    return _Lines(between, sharp, blurred, directions)
