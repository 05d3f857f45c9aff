"""The variance of an estimate, or of a difference, under each design.

The constants are set by simulation: `benchmarks/verdicts.py` measures what they give.
"""

import numpy as np

from foldwise.records.arrays import Floats
from foldwise.statistics.design import Design, Inference
from foldwise.statistics.replicates import Spread

OVERLAP = 1 / 6
OVERLAP_BY_MEASURE = dict.fromkeys(("auc", "average_precision", "mcc"), 1 / 2)
"""These follow a training set's luck more than losses do."""
LEAST_OVERLAP_OF_HALVES = 1 / 3
HALVES = 0.75
"""Test sets are about as large as training sets past this ratio."""
REPEATS = 5 / 4
FEW_PAIRS = 4
HOLDOUT_BY_MEASURE = {"error": 0.0, "auc": 1 / 2}
"""How much of Nadeau and Bengio's correction one random split needs, where not all of it."""


def variance(
    measure: str, spread: Spread, design: Design, trials: float, unseen: Floats | float = 0.0
) -> tuple[Floats, Floats]:
    """The variance and its degrees of freedom. `unseen` is what no spread shows; it joins the variance between rows."""
    units, unit_df, ratio = (spread.units**2).sum(axis=-1), design.units - 1.0, design.test_to_train
    if not spread.splits.shape[-1]:
        allowance = design.is_holdout * HOLDOUT_BY_MEASURE.get(measure, 1.0) * min(ratio, 1)
        return units * (1 + allowance) + unseen, np.full_like(units, unit_df)

    if measure == "auc":
        # A unit is set against the others of its class and split, which hides its spread where those are few.
        units = units * (1 + FEW_PAIRS * design.rows**2 / (trials * design.units * design.n_test.mean()))
    # Each row is tested by some fits and shapes the others, which ties the splits together. Going forward in time,
    # no two rows do that for each other.
    tied, count = design.inference is not Inference.FORWARD, np.isfinite(spread.by_split).sum(axis=-1)
    overlap = max(OVERLAP_BY_MEASURE.get(measure, OVERLAP), LEAST_OVERLAP_OF_HALVES * (ratio > HALVES))
    splits = (spread.splits**2).sum(axis=-1) * (1 + tied * overlap * count * ratio)
    # Repeats average away the noise of refitting, but not what nearly equal training sets have in common.
    units = units * (1 + tied * REPEATS * max(1 - ratio, 0) * (1 - design.rows / design.entries)) + unseen
    with np.errstate(divide="ignore", invalid="ignore"):
        satterthwaite = (splits + units) ** 2 / (splits**2 / (count - 1) + units**2 / unit_df)
    return splits + units, np.where(count > 1, np.fmin(satterthwaite, unit_df), 0.0)
