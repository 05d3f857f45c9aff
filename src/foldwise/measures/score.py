"""Measures by name."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.measures import labels, probabilities, scores, values
from foldwise.measures.tested import Tested
from foldwise.records.arrays import Floats, Ints
from foldwise.settings.measures import MEASURES

_MODULES = {"labels": labels, "scores": scores, "probabilities": probabilities, "values": values}


def compute(name: str, tested: Tested) -> Floats:
    """The measure in each replicate of `tested`; NaN where it is undefined."""
    function = getattr(_MODULES[str(MEASURES[name].needs)], name)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        result = function(tested)
    return np.where(np.isfinite(result), result, np.nan)


def score(
    name: str,
    y: NDArray[Any],
    scores: Floats,
    labels: Ints | None = None,
    positive: int | None = None,
    weights: Floats | None = None,
    **of_costs: Any,
) -> float:
    """A measure on one test set; NaN where it is undefined.

    `labels` default to the top score, `positive` to the second class, and `weights`, which are above 0, to 1.
    `of_costs` are the fields of `Tested` that the measure `cost` reads.
    """
    one_split = np.zeros(len(y), np.int64)
    tested = Tested(
        y=y,
        scores=scores,
        labels=scores.argmax(axis=1) if labels is None else labels,
        weights=np.ones(len(y)) if weights is None else np.asarray(weights, float),
        split=one_split,
        repeat=one_split,
        positive=1 if positive is None else positive,
        **of_costs,
    )
    return float(compute(name, tested)[0])


def of_confusion(name: str, confusions: Floats, positive: int = 1) -> Floats:
    """A measure of labels, from each of several matrices of true × predicted classes."""
    classes = confusions.shape[1]
    truths, said = np.divmod(np.arange(classes**2), classes)
    one_split = np.zeros(classes**2, np.int64)

    def tally(values: Floats, by: Ints | None, width: int) -> Floats:
        return (confusions.reshape(-1, classes**2) * values) @ np.eye(width)[one_split if by is None else by]

    cells = Tested(
        truths, np.eye(classes)[said], said, np.ones(classes**2), one_split, one_split, positive, tally=tally
    )
    return compute(name, cells)
