"""The variance of an estimate, or of a difference, under each design.

docs/methods.md derives the rules, and `benchmarks/verdicts` measures how they do.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from foldwise.records.arrays import Floats
from foldwise.settings.measures import MEASURES
from foldwise.statistics.design import Design
from foldwise.statistics.nesting import Nesting
from foldwise.statistics.paired import ratio
from foldwise.statistics.pairs import Pairs
from foldwise.statistics.replicates import Spread

HOLDOUT_BY_MEASURE = {"error": 0.0, "auc": 1 / 2}
"""How much of Nadeau and Bengio's correction one random split needs, where not all of it."""
CAUTION_FOR_ONE, CAUTION_FOR_PAIRS = 1.5, 2.0
"""Verdicts on many pairs lie far out in the tail, where the noise of a measured variance tells. Set by simulation."""
ENOUGH_REPEATS = 8
"""With fewer, the training effect is measured too roughly to be taken as it is."""

Product = Callable[[Floats, Floats], Floats]
"""The sum of products of two fields of a spread: for one model, or for the difference of each pair of models."""


@dataclass(frozen=True, eq=False)
class Variance:
    total: Floats
    df: Floats
    refits: Floats
    """The part that endless repeats would remove; NaN where the design does not show it."""


def variance(
    measure: str, spread: Spread, design: Design, unseen: Floats | float = 0.0, pairs: Pairs | None = None
) -> Variance:
    """Of one model, or with `pairs` of the differences between stacked ones. `unseen` is what no spread shows."""
    product: Product = np.dot
    if pairs is not None:
        product = pairs.product
    rows, row_df = np.maximum(product(spread.units, spread.units), 0), design.units - 1.0
    if not design.inference.has_splits:
        share = HOLDOUT_BY_MEASURE.get(MEASURES[measure].complement_of or measure, 1.0)
        allowance = design.is_holdout * share * min(design.test_to_train, 1)
        return Variance(rows * (1 + allowance) + unseen, np.full_like(rows, row_df), np.full_like(rows, np.nan))

    single, tests = np.maximum(product(spread.singles, spread.singles), rows), design.entries / design.rows
    refits = (single - rows) / (tests - 1 if tests > 1 else np.nan)
    defined = np.isfinite(spread.by_split).astype(float)
    count = defined.sum() if pairs is None else (defined @ defined.T)[pairs.a, pairs.b]
    if design.nesting is not None:
        # The share of a row's result that changes from fit to fit was caused by other rows, and counts for them too.
        unstable = rows * ratio(single - rows, single)
        caution = CAUTION_FOR_ONE if pairs is None else CAUTION_FOR_PAIRS
        measured, noise = _measured_training(spread, design.nesting, product)
        doubt = noise * max(1 / design.repeats - 1 / ENOUGH_REPEATS, 0)
        training = np.maximum(caution * unstable + measured, 0) + doubt
        refits = np.nan_to_num(refits) + doubt
        df = np.full_like(rows, row_df)
    else:
        # What cannot be measured is bounded: a row is taken to matter as much in training as in one test.
        training = np.maximum(single, tests * product(spread.splits, spread.splits))
        with np.errstate(divide="ignore", invalid="ignore"):
            df = np.fmin((rows + training) ** 2 / (training**2 / (count - 1) + rows**2 / row_df), row_df)
    return Variance(rows + training + unseen, np.where(count > 1, df, 0.0), refits)


def _measured_training(spread: Spread, nesting: Nesting, product: Product) -> tuple[Floats, Floats]:
    """What the rows add by training the fits, from how each fold's result shifts when another fold is left out.

    With it comes the size of those shifts on the scale of all rows, which bounds the noise of one repeat's answer.
    """
    shifts = spread.folds[..., nesting.tested] - spread.cells
    with_testing = product(shifts, spread.folds[..., nesting.without]) / nesting.cells
    shared = np.maximum(product(shifts, shifts[..., nesting.mirror]), 0) / nesting.cells
    squares = np.maximum(product(shifts, shifts), 0) / nesting.cells
    # The delete-two jackknife's factor. The correlation tells how far the covariance stands out from its own noise.
    correlation = np.clip(ratio(shared, squares), 0, 1)
    return 2 * with_testing + max(nesting.folds / 2 - 1, 1) * shared * correlation, squares / nesting.folds
