"""The variance that comes from where a fit puts its cut between two classes.

Moving the cut trades one class's errors for the other's. That barely changes the error, but it moves the measures that
look at one class. All fits to one table share much of this luck, so the splits do not show it. Inner fits
measure it; this allowance is for designs without them. Its constants are set by simulation.
"""

import numpy as np

from foldwise.measures.score import of_confusion
from foldwise.measures.sums import sum_by_pair
from foldwise.records.arrays import Floats
from foldwise.settings.measures import ONE_SIDED
from foldwise.statistics.class_shares import slope
from foldwise.statistics.design import Inference
from foldwise.statistics.resample_result import ResampleResult

SMOOTH = 1 / 100
STEPPED = 1 / 5
ONE_HOLDOUT = 4.0


def cut_variance(measure: str, result: ResampleResult) -> float:
    tested, design = result.tested, result.design
    if measure not in ONE_SIDED or tested.n_classes != 2 or not (hidden := _hidden(result)):
        return 0.0
    labels_by_split = sum_by_pair(tested.split, tested.labels, tested.weights, (design.splits, 2))
    with_cut = labels_by_split.all(axis=1).mean()
    confusion = sum_by_pair(tested.y, tested.labels, tested.weights, (2, 2))
    if not with_cut or not confusion.sum(axis=1).all():
        return 0.0

    # Pearson's chi-squared at the size of a training set: how firmly the labels can have pinned the cut.
    training_units = design.n_test.mean() / design.test_to_train * design.units / design.rows
    evidence = 1 + training_units * max(np.nan_to_num(of_confusion("mcc", confusion[None])[0]), 0.0) ** 2
    # A smooth score's cut settles at the usual rate, and a step's only with the cube root of the rows.
    wander = SMOOTH / evidence + STEPPED * _steps(result, confusion) / evidence ** (2 / 3)

    # Rows at the cut are as often of one class as of the other.
    moved = confusion.sum(axis=1).min() * np.array([[-1, 1], [-1, 1]])
    return float(hidden * with_cut * wander * slope(measure, confusion, moved, tested.positive) ** 2)


def _hidden(result: ResampleResult) -> float:
    """How much of the luck the splits do not show. Nothing counts where the question is about the fitted models."""
    design = result.design
    if not design.test_to_train or not result.draws_its_cut or design.nesting is not None:
        return 0.0
    return (
        ONE_HOLDOUT * design.is_holdout
        if design.inference is Inference.ONE_TEST_SET
        else max(1 - design.test_to_train, 0)
    )


def _steps(result: ResampleResult, confusion: Floats) -> float:
    """The root of the chance that two test rows of a split share a probability, weighted by its doubt, 4p(1 − p)."""
    tested, design = result.tested, result.design
    probability = tested.scores[:, 1]
    if "probabilities" in result.lacks and not ((probability > 0) & (probability < 1)).any():
        # Bare labels may hide the worst case, a single step.
        probability = (confusion[1] / confusion.sum(axis=0))[tested.labels]
    distinct, counts = np.unique(tested.split + 1j * probability, return_counts=True)
    ties = counts * (counts - 1) @ (4 * distinct.imag * (1 - distinct.imag)).clip(0)
    return float(np.sqrt(ties / max(design.n_test @ (design.n_test - 1), 1)))
