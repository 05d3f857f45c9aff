"""Choosing the score above which a row is called positive."""

import numpy as np

from foldwise.records.arrays import Bools, Floats
from foldwise.settings.steps import Aim

ROUNDING = 1e-12


def for_aim(aim: Aim, scores: Floats, positive: Bools, mass: Floats) -> float:
    """The cut at which new rows are expected to have this sensitivity or specificity, or more where scores tie."""
    if aim.sensitivity is not None:
        return float(_quantile(scores[positive], mass[positive], 1 - aim.sensitivity) - ROUNDING)
    assert aim.specificity is not None
    return float(_quantile(scores[~positive], mass[~positive], aim.specificity) + ROUNDING)


def best(rule: str, scores: Floats, positive: Bools, mass: Floats, stakes: tuple[float, float]) -> float:
    """The cut with the best `youden`, `f1` or `cost`, midway between two scores. Of equal cuts, the middle one.

    `stakes` are what calling every negative row positive would cost, and calling every positive row negative.
    """
    values, place = np.unique(scores, return_inverse=True)
    positives, negatives = (np.bincount(place, mass * side) for side in (positive, ~positive))
    # Cut j calls values[j:] positive.
    missed, alarms = np.append(0, positives.cumsum()), negatives.sum() - np.append(0, negatives.cumsum())
    if rule == "f1":
        loss = (missed + alarms) / (2 * positives.sum() - missed + alarms)
    else:
        of_alarms, of_misses = stakes if rule == "cost" else (1.0, 1.0)
        loss = of_alarms * alarms / negatives.sum() + of_misses * missed / positives.sum()
    cuts = np.concatenate([values[:1] - ROUNDING, (values[1:] + values[:-1]) / 2, values[-1:] + ROUNDING])
    tied = np.flatnonzero(np.isclose(loss, loss.min(), rtol=1e-9, atol=0))
    return float(cuts[tied[len(tied) // 2]])


def _quantile(values: Floats, mass: Floats, share: float) -> float:
    """A new value falls below the k-th smallest of m with chance k/(m + 1), whatever their distribution."""
    order, each = np.argsort(values, kind="stable"), mass.mean()
    chances = (mass[order].cumsum() - (mass[order] - each) / 2) / (mass.sum() + each)
    return np.interp(share, chances, values[order])
