"""Every measure of one model, with what its interval and its tests need."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.measures.score import compute
from foldwise.measures.scores import auc_by_split
from foldwise.measures.tested import Tested
from foldwise.records.arrays import Floats
from foldwise.settings.measures import MEASURES
from foldwise.statistics.cut import cut_variance
from foldwise.statistics.design import Design, Inference
from foldwise.statistics.replicates import Spread
from foldwise.statistics.resample_result import ResampleResult

SHARES = ("error", "sensitivity", "specificity", "ppv", "npv")
"""Of two classes, each of these is a count of rows out of a count of rows."""


@dataclass(frozen=True, eq=False)
class Measured:
    spread: Spread
    trials: float
    """How many distinct rows the measure rests on; NaN for a measure that counts no rows."""
    cut: float
    """The variance from where its fits put their cut, beyond what the spread shows."""

    @property
    def value(self) -> float:
        return float(self.spread.value)


def measure_all(result: ResampleResult) -> dict[str, Measured]:
    """The measures of the task that the model's predictions support."""
    return {name: measure(name, result) for name in measures_of(result) if MEASURES[name].needs not in result.lacks}


def measure(name: str, result: ResampleResult) -> Measured:
    tested, design = result.tested, result.design
    spread = result.replicates.spread(compute(name, tested))
    if name == "auc" and uses_delong(design):
        spread = replace(spread, units=_delong_deviations(tested))
    return Measured(spread, _trials(name, tested) * design.rows / design.weights.sum(), cut_variance(name, result))


def measures_of(result: ResampleResult) -> list[str]:
    task = "classification" if result.panel.classes else "regression"
    return [name for name, kind in MEASURES.items() if kind.task == task and kind.needs]


def uses_delong(design: Design) -> bool:
    return design.inference is Inference.ONE_TEST_SET and not design.grouped


def _delong_deviations(t: Tested) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        members = t.class_weights[0, t.y]
        return auc_by_split(t)[1] * np.sqrt(members / np.maximum(members - 1, 1))


def _trials(name: str, t: Tested) -> float:
    if MEASURES[name].needs not in ("labels", "scores") or name == "cost":
        return np.nan
    actual = t.actual[0]
    if name == "error":
        return float(actual.sum())
    present = actual > 0
    if name in SHARES:
        counts = t.predicted[0] if name in ("ppv", "npv") else actual
        counts = actual.sum() - counts if name in ("specificity", "npv") else counts
        counts = counts[[t.positive] if t.n_classes == 2 else present]
    else:
        counts = actual[present]
    # A mean of shares is as precise as one share of so many rows.
    return len(counts) ** 2 / (1 / counts).sum() if counts.all() else np.nan
