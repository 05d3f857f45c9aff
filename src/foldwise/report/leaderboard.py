"""How the models stand on one dataset, under one scheme, by one measure.

Every mark, sentence and figure takes its verdicts from here, so that one question has one answer.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from foldwise.report import rounding
from foldwise.report.names import label
from foldwise.report.results import Results, text_of
from foldwise.settings.measures import MEASURES, as_loss
from foldwise.settings.outline import DatasetOutline, SchemeOutline

Relation = Literal["better", "worse", "equivalent", "unclear", "untested"]
_FROM_A: dict[str, Relation] = {"a": "better", "b": "worse", "equivalent": "equivalent", "unclear": "unclear"}
_REVERSED: dict[str, Relation] = {"better": "worse", "worse": "better"}
RELATIONS = {
    "better": "is better than",
    "worse": "is worse than",
    "equivalent": "is equivalent, within the margin, to",
    "unclear": "cannot be told apart from",
    "untested": "was not tested against",
}


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    note: str = ""


class Contrast(NamedTuple):
    """One model less another. The interval and p allow for all the pairs that were tested."""

    difference: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    relation: Relation = "untested"

    def reversed(self) -> "Contrast":
        return Contrast(-self.difference, -self.high, -self.low, self.p, _REVERSED.get(self.relation, self.relation))


class Gap(NamedTuple):
    """How far a model is behind the best of the others."""

    gap: float
    low: float
    high: float
    p: float
    on_shortlist: bool


@dataclass(frozen=True)
class Leaderboard:
    dataset: DatasetOutline
    scheme: SchemeOutline
    measure: str
    estimates: dict[str, Estimate]
    """Best first, for the models that have a value."""
    undefined: dict[str, str]
    """The other models that finished, each with the reason."""
    ranked: list[str]
    """Those of `estimates` that can be chosen: all but `prior` and those with `rank: false`, unless none is left."""
    prior: str | None
    contrasts: dict[tuple[str, str], Contrast]
    gaps: dict[str, Gap]
    """For the models that were tested against the best."""
    choice: Any
    """The row of that table, if there is one."""

    @property
    def best(self) -> str:
        return self.choice.best if self.choice else self.ranked[0]

    @property
    def recommended(self) -> str:
        return (text_of(self.choice.recommended) if self.choice else "") or self.best

    @cached_property
    def shortlist(self) -> list[str]:
        return [model for model in self.estimates if model in self.gaps and self.gaps[model].on_shortlist]

    def is_ruled_out(self, model: str) -> bool:
        return model in self.gaps and not self.gaps[model].on_shortlist

    @property
    def has_no_signal(self) -> bool:
        """Whether the models were tested against `prior`, and none was shown to beat it."""
        return bool(self.choice) and self.choice.beats_prior == "no"

    def verdict(self, model: str) -> str:
        if model == self.prior:
            return "guessing"
        if model not in self.gaps:
            return "not ranked" if model in self.estimates and model not in self.ranked else "not tested"
        if self.is_ruled_out(model):
            return "ruled out"
        return "best" if len(self.shortlist) == 1 else "may be best"

    def mark(self, model: str) -> str:
        """Nothing where there was no test."""
        return "" if model not in self.shortlist else "best" if model == self.best else "shortlist"

    def contrast(self, model: str, other: str) -> Contrast:
        return self.contrasts.get((model, other)) or self.contrasts.get((other, model), Contrast()).reversed()

    def loss(self, model: str) -> float:
        return _loss(self.measure, self.estimates[model].value)

    @property
    def label(self) -> str:
        return label(self.measure)

    @property
    def superlative(self) -> str:
        """Such as `the lowest error`."""
        phrases = {"higher": "the highest {}", "nearer_zero": "the {} nearest zero"}
        return phrases.get(MEASURES[self.measure].better or "", "the lowest {}").format(self.label)

    @property
    def level(self) -> str:
        return rounding.percent(1 - self.dataset.judging.alpha)

    @cached_property
    def places(self) -> int:
        estimates = self.estimates.values()
        return rounding.decimals((each.value for each in estimates), (each.high - each.low for each in estimates))

    def places_of(self, differences: Iterable[Contrast | Gap]) -> int:
        """Those of the estimates, or more where the pairing makes the intervals narrower."""
        widths = [each.high - each.low for each in differences if each.high > each.low]
        return max(self.places, rounding.decimals((), widths)) if widths else self.places

    def value(self, model: str) -> str:
        return rounding.number(self.estimates[model].value, self.places)

    def interval(self, model: str) -> str:
        return rounding.interval(self.estimates[model].low, self.estimates[model].high, self.places)

    def written(self, estimate: Estimate) -> str:
        """Such as `0.14 (95% interval 0.10 to 0.19)`."""
        interval = rounding.interval(estimate.low, estimate.high, self.places)
        return rounding.number(estimate.value, self.places) + f" ({self.level} interval {interval})" * bool(interval)

    @property
    def expected(self) -> Estimate:
        """What the recommended model should reach on new cases: the honest score, where there is one."""
        if self.is_honest:
            return Estimate(self.choice.honest_value, self.choice.low, self.choice.high)
        return self.estimates[self.recommended]

    @property
    def is_honest(self) -> bool:
        return bool(self.choice) and not math.isnan(self.choice.honest_value)


def leaderboards(results: Results, dataset: DatasetOutline, scheme: str) -> dict[str, Leaderboard]:
    """By measure, the headline first: the dataset's own, or error where the scheme gives no model that."""
    if (dataset.name, scheme) not in results.leaderboards:
        results.leaderboards[dataset.name, scheme] = _read(results, dataset, scheme)
    return results.leaderboards[dataset.name, scheme]


def headline_of(by_measure: dict[str, Leaderboard]) -> Leaderboard:
    return next(iter(by_measure.values()))


def _read(results: Results, dataset: DatasetOutline, scheme: str) -> dict[str, Leaderboard]:
    def records(table: str, columns: str) -> zip:
        rows = results.rows(table, dataset.name, scheme)
        return zip(*(rows[column].tolist() for column in columns.split()), strict=True)

    judging = dataset.judging
    estimates: dict[str, dict[str, Estimate]] = {measure: {} for measure in (judging.measure, *judging.measures)}
    for measure, model, value, low, high, note in records("estimates", "measure model value low high note"):
        estimates.setdefault(measure, {})[model] = Estimate(value, low, high, text_of(note))
    contrasts: dict[str, dict[tuple[str, str], Contrast]] = {}
    for measure, a, b, verdict, difference, low, high, p in records(
        "comparisons", "measure model_a model_b verdict difference low_adjusted high_adjusted p_adjusted"
    ):
        if not math.isnan(p):
            contrasts.setdefault(measure, {})[a, b] = Contrast(
                difference, low, high, p, _FROM_A.get(verdict, "untested")
            )
    gaps: dict[str, dict[str, Gap]] = {}
    for measure, model, gap, low, high, p, is_on in records(
        "shortlist", "measure model gap gap_low gap_high p on_shortlist"
    ):
        if not math.isnan(p):
            gaps.setdefault(measure, {})[model] = Gap(gap, low, high, p, bool(is_on))
    choices = {row.measure: row for row in results.records("choice", dataset.name, scheme)}

    def board(measure: str) -> Leaderboard:
        found = estimates[measure]
        defined = [model for model in found if not math.isnan(found[model].value)]
        defined.sort(key=lambda model: _loss(measure, found[model].value))
        return Leaderboard(
            *(dataset, results.schemes[scheme], measure),
            estimates={model: found[model] for model in defined},
            undefined={model: found[model].note for model in found if model not in defined},
            ranked=[model for model in defined if results.models[model].rank] or defined,
            prior=next((model for model in results.models_of_type("prior") if model in defined), None),
            contrasts=contrasts.get(measure, {}),
            gaps=gaps.get(measure, {}),
            choice=choices.get(measure),
        )

    found = {measure: board(measure) for measure in estimates if measure in MEASURES}
    if not found[judging.measure].estimates:
        plain = [measure for measure in ("error", "rmse") if measure in found and found[measure].estimates]
        return {measure: found[measure] for measure in (*plain, *found)}
    return found


def _loss(measure: str, value: float) -> float:
    """What sorts the best first. Float noise breaks no tie, so that tied models keep the study's order."""
    return float(f"{as_loss(measure, value):.12g}")
