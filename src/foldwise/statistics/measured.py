"""Every measure of one model, with what its interval and its tests need."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from foldwise.measures.score import compute
from foldwise.measures.scores import auc_by_split
from foldwise.measures.tested import Tested
from foldwise.records.arrays import Floats
from foldwise.records.task import task_of
from foldwise.settings.measures import MEASURES
from foldwise.statistics import class_shares
from foldwise.statistics.cut import cut_variance
from foldwise.statistics.replicates import Spread
from foldwise.statistics.resample_result import ResampleResult

ERRORS = ("error", "accuracy")
SHARES = (*ERRORS, "sensitivity", "specificity", "ppv", "npv")
"""Of two classes, each of these is a count of rows out of a count of rows."""
COARSENESS = {"mcc": 8, "kappa": 8}
"""One row moves these further than it moves a share, where few rows are called positive."""


@dataclass(frozen=True, eq=False)
class Measured:
    spread: Spread
    """For its difference from another model."""
    alone: Spread
    """For its own interval. The class shares move all models' errors much alike, so there they count only here."""
    trials: float
    """How many distinct rows the measure rests on; NaN for a measure that counts no rows."""
    cut: float
    """The variance from where its fits put their cut, beyond what the spread shows."""
    grain: float
    """The variance of one more row either way, as counts of a few rows can agree by chance and show no spread."""

    @property
    def value(self) -> float:
        return float(self.spread.value)


def measure_all(result: ResampleResult, names: Iterable[str] | None = None) -> dict[str, Measured]:
    """The named measures, or else the task's, as far as the model's predictions support them."""
    tested, design, measured = result.tested, result.design, {}
    if crossing := class_shares.crossing(result):
        with np.errstate(divide="ignore", invalid="ignore"):
            log_odds = result.replicates.spread(np.log(tested.actual[:, 1] / tested.actual[:, 0]))
    for name in measures_of(result) if names is None else names:
        if (needs := MEASURES[name].needs) in result.lacks:
            continue
        inner = None if result.inner is None else compute(name, result.inner)
        spread = result.replicates.spread(compute(name, tested), inner)
        trials = _trials(name, tested) * design.effective_rows / design.weights.sum()
        grain = 0.0 if np.isnan(trials) else COARSENESS.get(name, 1) / trials**2
        if name == "auc" and design.is_plain_test_set:
            deviations = _delong_deviations(tested)
            spread, grain = replace(spread, units=deviations, singles=deviations), 0.0
        elif needs == "scores" and design.inference.has_splits and grain:
            # A unit is set against the m others of its class and split, itself among them, which hides 2/m of it.
            members = trials / tested.n_classes * design.units * design.n_test.mean() / design.rows**2
            scale = np.sqrt(1 + 2 / members)
            spread = replace(spread, units=scale * spread.units, singles=scale * spread.singles)
        alone = spread
        if crossing and _follows_labels(name, result):
            slope = class_shares.slope(name, *crossing, tested.positive)
            units, singles = spread.units + slope * log_odds.units, spread.singles + slope * log_odds.singles
            alone = replace(spread, units=units, singles=singles)
            if needs == "labels" and name not in (*ERRORS, "cost"):
                if design.nesting is not None:
                    alone = alone.widened(class_shares.lopsided(crossing[0]))
                spread = alone
        measured[name] = Measured(spread, alone, trials, cut_variance(name, result), grain)
    return measured


def measures_of(result: ResampleResult) -> list[str]:
    task = task_of(len(result.panel.classes)).name
    return [name for name, kind in MEASURES.items() if kind.task == task and kind.needs]


def _follows_labels(name: str, result: ResampleResult) -> bool:
    """Whether the confusion matrix alone gives the measure."""
    kind, t = MEASURES[name], result.tested
    if kind.needs == "probabilities":
        return kind.better is not None and result.is_all_or_nothing
    return kind.needs == "labels" and (name != "cost" or (t.costs is None and t.priors is None))


def _delong_deviations(t: Tested) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        members = t.class_weights[0, t.y]
        return auc_by_split(t)[1] * np.sqrt(members / np.maximum(members - 1, 1))


def _trials(name: str, t: Tested) -> float:
    if MEASURES[name].needs not in ("labels", "scores") or name == "cost":
        return np.nan
    actual = t.actual[0]
    if name in ERRORS:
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
