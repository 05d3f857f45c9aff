"""How a measure of labels follows the share of positives in the training set.

That share is the luck of the table, and stratified splits all inherit it. A fit takes it as its prior, so a table with
more positives has more rows called positive.
"""

import numpy as np

from foldwise.measures.score import of_confusion
from foldwise.measures.sums import sum_by, sum_by_pair
from foldwise.records.arrays import Floats
from foldwise.statistics.replicates import STEP
from foldwise.statistics.resample_result import ResampleResult

COARSE_STEP = 0.5
"""In log odds: wide enough to reach the next value of a coarse probability, such as 3 votes of 5."""


def crossing(result: ResampleResult) -> tuple[Floats, Floats] | None:
    """The confusion matrix, and its derivative by the log odds of the second class; None where there is none."""
    t, design = result.tested, result.design
    if t.n_classes != 2 or not design.inference.has_splits or not result.draws_its_cut or "labels" in result.lacks:
        return None
    confusion = sum_by_pair(t.y, t.labels, t.weights, (2, 2))
    if not (actual := confusion.sum(axis=1)).all():
        return None
    # At the least the odds of a label follow those of its class, as for the nearest neighbour.
    moved = confusion.prod(axis=1) / actual
    if not result.keeps_its_labels:
        cut = 0.5 if result.threshold is None else result.threshold
        p = t.scores[:, t.positive].clip(0, 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            distance = np.abs(np.log(p * (1 - cut) / ((1 - p) * cut)))
        two_errors = 2 * actual.sum() / np.sqrt(design.rows * actual.prod())
        for step in (two_errors, COARSE_STEP):
            moved = np.maximum(moved, sum_by(t.y, t.weights * (distance < step), 2) / (2 * step))
    return confusion, moved[:, None] * [-1, 1]


def lopsided(confusion: Floats) -> float:
    """How many times its measured variance such a measure has: 1 for even classes, and up to 2. Set by simulation.

    With a rare class the cut lies in a tail of the scores. A fit that by luck calls few rows positive then also has few
    rows near its cut, and so shows little variance just when it is far off.
    """
    return float(1 + (1 - 2 * confusion[1].sum() / confusion.sum()) ** 2)


def slope(measure: str, confusion: Floats, direction: Floats, positive: int) -> float:
    """The measure's derivative as a confusion matrix of two classes moves in a direction; 0 where it has none."""
    before, after = of_confusion(measure, np.stack([confusion, confusion + STEP * direction]), positive)
    return float(after - before) / STEP if np.isfinite(after - before) else 0.0
