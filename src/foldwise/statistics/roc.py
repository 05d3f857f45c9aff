"""ROC curves averaged vertically over the splits, with their hull, dominance and best operating point."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from foldwise.measures.sums import sum_by
from foldwise.measures.tested import Tested
from foldwise.records.arrays import Floats
from foldwise.statistics.frames import Piece

GRID_POINTS = 2001
CLASSES = 30
"""Of more classes than this, the commonest get curves."""
DECIMALS = 9
TOLERANCE = 1e-8


@dataclass(frozen=True, eq=False)
class Roc:
    x: Floats
    y: Floats
    """A path from (0, 0) to (1, 1), with two points at each x: the foot and the head of any upright step."""


def mean_rocs(t: Tested) -> dict[int, Roc]:
    """By class, for those that have a curve."""
    sizes = t.class_weights.sum(axis=0)
    commonest = sorted(sorted(t.judged_classes, key=lambda k: -sizes[k])[:CLASSES])
    return {k: curve for k in commonest if (curve := mean_roc(t, k)) is not None}


def mean_roc(t: Tested, k: int) -> Roc | None:
    """Class k against the rest, over the splits that test both. All models of a panel get the same x.

    x holds every rate at which a curve can turn, so the curve is exact, unless the rows have weights or those rates
    are over `GRID_POINTS`.
    """
    ranking = t.rankings[k]
    members, others = ranking.by_step(t.weights)
    n_members, n_others = ranking.by_split(members), ranking.by_split(others)
    usable = (n_members > 0) & (n_others > 0)
    if not usable.any():
        return None
    grid = np.linspace(0, 1, GRID_POINTS)
    if (t.weights == 1).all():
        exact = np.unique(np.concatenate([np.arange(count + 1) / count for count in np.unique(n_others[usable])]))
        grid = exact if len(exact) <= GRID_POINTS else grid

    # Each step with members lifts the mean curve: at once, or along a ramp where others share its score.
    rising = usable[ranking.split] & (members > 0)
    split, passed = ranking.split[rising], ranking.down_to(others)[rising]
    start, end = ((above / n_others[split]).clip(0, 1) for above in (passed - others[rising], passed))
    lift = members[rising] / n_members[split] / usable.sum()
    ramp = end > start
    slope = lift[ramp] / (end - start)[ramp]

    def reached(at: Floats, amounts: Floats, before: bool = False) -> Floats:
        place = np.searchsorted(grid, at, "right" if before else "left")
        return np.cumsum(sum_by(place, amounts, len(grid) + 1))[:-1]

    bends, turns = np.append(start[ramp], end[ramp]), np.append(slope, -slope)
    ramps = grid * reached(bends, turns) - reached(bends, turns * bends)
    foot, head = (ramps + reached(end[~ramp], lift[~ramp], before) for before in (True, False))
    return Roc(np.repeat(grid, 2), np.abs(np.column_stack([foot, head]).ravel().round(DECIMALS)))


def dominance(curves: Mapping[str, Roc]) -> Iterator[Piece]:
    names, heights = np.array(list(curves), object), np.stack([curve.y for curve in curves.values()])
    for name, own in zip(names, heights, strict=True):
        lead = own - heights
        dominated = (lead.min(axis=1) > -TOLERANCE) & (lead.max(axis=1) > TOLERANCE)
        if dominated.any():
            yield {"model_a": name, "model_b": names[dominated]}


def hull(curves: Mapping[str, Roc]) -> tuple[Floats, Floats]:
    """The corners of the upper convex hull of all curves, by Andrew's monotone chain."""
    x, y = next(iter(curves.values())).x, np.max([curve.y for curve in curves.values()], axis=0)
    rising = np.append(True, np.diff(y) > 0)
    rising[-1] = True
    chain: list[tuple[float, float]] = []
    for point in zip(x[rising].tolist(), y[rising].tolist(), strict=True):
        while len(chain) > 1 and not _turns_right(chain[-2], chain[-1], point):
            chain.pop()
        chain.append(point)
    corners = np.array(chain)
    return corners[:, 0], corners[:, 1]


def operating_point(curves: Mapping[str, Roc], costs: Floats, priors: Floats, positive: int) -> Piece:
    """The point of least expected cost, where a line of equal cost touches the hull (Provost and Fawcett 2001)."""
    negative = 1 - positive
    per_false_positive = priors[negative] * (costs[negative, positive] - costs[negative, negative])
    per_miss = priors[positive] * (costs[positive, negative] - costs[positive, positive])
    x, heights = next(iter(curves.values())).x, np.stack([curve.y for curve in curves.values()])
    expected = priors @ np.diag(costs) + per_false_positive * x + per_miss * (1 - heights)
    model, point = np.unravel_index(expected.round(DECIMALS).argmin(), expected.shape)
    return {
        "model": list(curves)[model],
        "slope": per_false_positive / per_miss if per_miss else np.nan,
        "false_positive_rate": x[point],
        "true_positive_rate": heights[model, point],
        "expected_cost": expected[model, point],
    }


def _turns_right(a: tuple[float, float], b: tuple[float, float], c: tuple[float, float]) -> bool:
    return (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]) - TOLERANCE * (c[0] - a[0] + c[1] - a[1]) / 4
