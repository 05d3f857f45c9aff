"""How the models stand on one dataset under one scheme, read from the estimates and comparisons."""

import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from foldwise.report import rounding
from foldwise.report.names import label
from foldwise.report.results import Results, text_of
from foldwise.settings.measures import MEASURES, as_loss
from foldwise.settings.outline import DatasetOutline, SchemeOutline

Relation = Literal["better", "worse", "equivalent", "unclear", "untested"]
_FROM_A: dict[str, Relation] = {"a": "better", "b": "worse", "equivalent": "equivalent", "unclear": "unclear"}
_REVERSED: dict[str, Relation] = {"better": "worse", "worse": "better"}
TIED = ("equivalent", "unclear")


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    note: str


class Contrast(NamedTuple):
    """One model less another."""

    difference: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p_holm: float = math.nan
    test: str = ""
    relation: Relation = "untested"

    def reversed(self) -> "Contrast":
        relation = _REVERSED.get(self.relation, self.relation)
        return Contrast(-self.difference, -self.high, -self.low, self.p_holm, self.test, relation)


@dataclass(frozen=True)
class Leaderboard:
    dataset: DatasetOutline
    scheme: SchemeOutline
    measure: str
    estimates: dict[str, Estimate]
    """Best first, for the models that have a value."""
    undefined: dict[str, str]
    """The other models that finished, each with the reason."""
    contrasts: dict[tuple[str, str], Contrast]

    @property
    def best(self) -> str:
        return next(iter(self.estimates))

    @property
    def anchor(self) -> str:
        """The model that the others are tested against: the control, or else the best."""
        control = self.dataset.judging.control
        return control if control is not None and control in self.estimates else self.best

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
    def is_tested(self) -> bool:
        return any(contrast.relation != "untested" for contrast in self.contrasts.values())

    @cached_property
    def places(self) -> int:
        estimates = self.estimates.values()
        return rounding.decimals((each.value for each in estimates), (each.high - each.low for each in estimates))

    def places_of(self, contrasts: Iterable[Contrast]) -> int:
        """For differences: those of the estimates, or more where the pairing makes the intervals narrower."""
        widths = [each.high - each.low for each in contrasts if each.high > each.low]
        return max(self.places, rounding.decimals((), widths)) if widths else self.places

    def lead(self, model: str, other: str) -> Contrast:
        """By how much a model is ahead of one that is no better, with the interval if they were tested."""
        contrast = self.contrast(model, other)
        if math.isnan(contrast.difference):
            values = (_sort_key(self.measure, self.estimates[each].value) for each in (other, model))
            return Contrast(operator.sub(*values))
        return contrast if contrast.difference >= 0 else contrast.reversed()

    def contrast(self, model: str, other: str) -> Contrast:
        return self.contrasts.get((model, other)) or self.contrasts.get((other, model), Contrast()).reversed()

    def related(self, other: str, *relations: str) -> list[str]:
        """The models, best first, that stand in one of these relations to another."""
        return [
            model for model in self.estimates if model != other and self.contrast(model, other).relation in relations
        ]

    def mark(self, model: str) -> str:
        """`best`, `tied` for a model that no test tells from the best, or nothing."""
        if model not in self.estimates or len(self.estimates) < 2 or MEASURES[self.measure].better is None:
            return ""
        if self.shares_best_value(model):
            return "best"
        return "tied" if self.contrast(model, self.best).relation in TIED else ""

    def shares_best_value(self, model: str) -> bool:
        return math.isclose(self.estimates[model].value, self.estimates[self.best].value, rel_tol=1e-12)

    def value(self, model: str) -> str:
        return rounding.number(self.estimates[model].value, self.places)

    def interval(self, model: str) -> str:
        return rounding.interval(self.estimates[model].low, self.estimates[model].high, self.places)


def leaderboards(results: Results, dataset: DatasetOutline, scheme: str) -> dict[str, Leaderboard]:
    """By measure, the headline first: the dataset's own, or error where the scheme gives no model that."""
    estimates: dict[str, dict[str, Estimate]] = {dataset.judging.measure: {}}
    for measure, model, value, low, high, note in _records(
        results, "estimates", dataset, scheme, "measure model value low high note"
    ):
        estimates.setdefault(measure, {})[model] = Estimate(value, low, high, text_of(note))

    contrasts: dict[str, dict[tuple[str, str], Contrast]] = {measure: {} for measure in estimates}
    for measure, a, b, test, verdict, difference, low, high, p in _records(
        results, "comparisons", dataset, scheme, "measure model_a model_b test verdict difference low high p_holm"
    ):
        if measure in contrasts and not math.isnan(p):
            contrasts[measure][a, b] = Contrast(difference, low, high, p, test, _FROM_A.get(verdict, "untested"))

    def board(measure: str) -> Leaderboard:
        found = estimates[measure]
        defined = [model for model in found if not math.isnan(found[model].value)]
        defined.sort(key=lambda model: _sort_key(measure, found[model].value))
        undefined = {model: found[model].note for model in found if model not in defined}
        ranked = {model: found[model] for model in defined}
        return Leaderboard(dataset, results.schemes[scheme], measure, ranked, undefined, contrasts[measure])

    found = {measure: board(measure) for measure in estimates if measure in MEASURES}
    if not found[dataset.judging.measure].estimates:
        plain = [measure for measure in ("error", "rmse") if measure in found and found[measure].estimates]
        return {measure: found[measure] for measure in (*plain, *found)}
    return found


def headline_of(by_measure: dict[str, Leaderboard]) -> Leaderboard:
    return next(iter(by_measure.values()))


def _sort_key(measure: str, value: float) -> float:
    """What sorts the best first. Float noise breaks no tie, so that tied models keep the study's order."""
    return float(f"{as_loss(measure, value):.12g}")


def _records(results: Results, table: str, dataset: DatasetOutline, scheme: str, columns: str) -> zip:
    rows = results.rows(table, dataset.name, scheme)
    return zip(*(rows[column].tolist() for column in columns.split()), strict=True)
