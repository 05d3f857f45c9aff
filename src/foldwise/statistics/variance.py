"""The variance of an estimate, or of a difference, under each design.

The constants of the guarded t are set by simulation: `benchmarks/verdicts.py` measures what they give.
"""

import numpy as np

from foldwise.records.arrays import Floats
from foldwise.settings.measures import MEASURES
from foldwise.statistics.design import Design, Plan
from foldwise.statistics.replicates import Spread

OVERLAP_WEIGHT = 1 / 3
RANKING_GUARD = 1.5
"""AUC and average precision follow a training set's luck more than losses do."""


def variance(measure: str, spread: Spread, design: Design, grain: Floats | float = 0.0) -> tuple[Floats, Floats]:
    """The variance and its degrees of freedom. `grain` is added to the variance between rows."""
    units, unit_df = (spread.units**2).sum(axis=-1), design.units - 1.0
    if not spread.splits.shape[-1]:
        return units * _training_allowance(measure, design) + grain, np.full_like(units, unit_df)

    # Each row is tested by some fits and shapes the others, which ties the splits together. Going forward in time,
    # no two rows do that for each other.
    guard = 0.0 if design.plan is Plan.FORWARD else RANKING_GUARD if MEASURES[measure].needs == "scores" else 1.0
    count, ratio = np.isfinite(spread.by_split).sum(axis=-1), design.test_to_train
    splits = (spread.splits**2).sum(axis=-1) * (1 + guard * OVERLAP_WEIGHT * count * ratio)
    # Repeats average away the noise of refitting, but not what nearly equal training sets have in common.
    units = units * (1 + guard * max(1 - ratio, 0) * (1 - design.rows / design.entries)) + grain
    with np.errstate(divide="ignore", invalid="ignore"):
        satterthwaite = (splits + units) ** 2 / (splits**2 / (count - 1) + units**2 / unit_df)
    return splits + units, np.where(count > 1, np.fmin(satterthwaite, unit_df), 0.0)


def _training_allowance(measure: str, design: Design) -> float:
    """Nadeau and Bengio's correction, for one random split. Error and AUC have their own tests, which hold without."""
    applies = design.is_holdout and measure not in ("error", "auc")
    return 1 + min(design.test_to_train, 1) if applies else 1.0
