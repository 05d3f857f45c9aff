"""One model's results in each level of the site and the subgroups, and whether they differ."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf, isnan, nan
from typing import Any

import numpy as np

from foldwise.measures.score import compute
from foldwise.measures.tested import Tested
from foldwise.records.arrays import Floats, Ints
from foldwise.records.table import Factor
from foldwise.settings.measures import MEASURES
from foldwise.statistics.heterogeneity import LevelEstimate, Scale, levels_differ
from foldwise.statistics.paired import holm
from foldwise.statistics.resample_result import ResampleResult

FEWEST_ROWS, FEWEST_EVENTS, FEWEST_GROUPS = 20, 10, 10
JACKKNIFE_PARTS = 200
OF_TWO_CLASSES = ("auc", "error", "sensitivity", "specificity", "ppv", "npv", "brier", "calibration_slope")
OF_MANY_CLASSES = ("error", "balanced_error", "brier", "calibration_slope")
OF_NUMBERS = ("rmse", "mae", "r2")
CALIBRATION = ("observed_expected", "mean_residual", "calibration_slope")

Row = dict[str, Any]


@dataclass(frozen=True)
class _Measure:
    of: Callable[[Tested], Floats]
    scale: Scale
    bounds: tuple[float, float] = (-inf, inf)


def _observed(t: Tested) -> Floats:
    return t.mean(t.y == t.positive if t.n_classes == 2 else t.y)


def _expected(t: Tested) -> Floats:
    return t.mean(t.scores[:, t.positive if t.n_classes == 2 else 0])


def _concordance(t: Tested) -> Floats:
    """The AUC over all pairs of an event and a non-event that one fit tested.

    A level has few rows in each split. A plain mean of the splits' AUCs would be noisier, and its jackknife too narrow.
    """
    ranking = t.rankings[t.positive]
    events, others = ranking.by_step(t.weights)
    above, below = ranking.down_to(events) - events / 2, ranking.up_to(others) - others / 2
    # Each pair is counted at both its rows, and is lost with either.
    right = t.total(np.where(ranking.member, below[ranking.step], above[ranking.step]))
    pairs = t.total(t.class_weights[t.split, 1 - t.y])
    return (right - right[0] / 2) / (pairs - pairs[0] / 2)


EVENTS = {
    "observed": _Measure(_observed, Scale.SHARE),
    "expected": _Measure(_expected, Scale.PLAIN, (0, 1)),
    "observed_expected": _Measure(lambda t: _observed(t) / _expected(t), Scale.RATIO),
}
MEANS = {
    "observed": _Measure(_observed, Scale.PLAIN),
    "expected": _Measure(_expected, Scale.PLAIN),
    "mean_residual": _Measure(lambda t: _observed(t) - _expected(t), Scale.PLAIN),
}


@dataclass(frozen=True, eq=False)
class _Level:
    """The test rows of one level. Its variances are those of a jackknife that deletes parts of its rows or groups."""

    name: str
    whole: Tested
    entries: Ints
    row: Ints
    unit: Ints
    """Per entry, as `row` is. Both run from 0 without gaps."""

    @cached_property
    def rows(self) -> int:
        return int(self.row.max()) + 1

    @cached_property
    def units(self) -> int:
        return int(self.unit.max()) + 1

    @cached_property
    def events(self) -> float:
        t = self.tested
        return len(np.unique(self.row[t.y == t.positive])) if t.n_classes == 2 else nan

    @cached_property
    def tested(self) -> Tested:
        """Its first replicate has all rows, and each other lacks one part."""
        t, entries, parts = self.whole, self.entries, min(self.units, JACKKNIFE_PARTS)
        splits, split = np.unique(t.split[entries], return_inverse=True)
        return replace(
            t,
            **{name: getattr(t, name)[entries] for name in ("y", "scores", "labels", "weights")},
            split=split,
            repeat=_codes(t.repeat[entries]),
            trained_on=None if t.trained_on is None else t.trained_on[splits],
            tally=partial(_jackknife_tally, self.unit % parts, parts),
        )

    @cached_property
    def too_small(self) -> str:
        counts: list[tuple[float, int, str]] = [(self.rows, FEWEST_ROWS, "rows"), (self.units, FEWEST_GROUPS, "groups")]
        counts += [(self.events, FEWEST_EVENTS, "events"), (self.rows - self.events, FEWEST_EVENTS, "non-events")]
        lacks = (f"too small to judge: fewer than {fewest} {noun}" for count, fewest, noun in counts if count < fewest)
        return next(lacks, "")

    def estimate(self, measure: _Measure) -> LevelEstimate:
        with np.errstate(divide="ignore", invalid="ignore"):
            values = measure.of(self.tested)
        values = np.where(np.isfinite(values), values, nan)
        parts = len(values) - 1
        trials = np.nanmin([self.units, self.events, self.rows - self.events])
        return LevelEstimate(float(values[0]), float((parts - 1) * values[1:].var()), parts - 1, measure.scale, trials)


def subgroups(result: ResampleResult) -> tuple[list[Row], list[Row]]:
    """The model's rows of `subgroups` and of `subgroup_tests`."""
    rows: list[Row] = []
    tests: list[Row] = []
    if not result.panel.factors:
        return rows, tests
    judging, measures = result.panel.judging, _measures(result)
    for factor in result.panel.factors:
        levels, place = list(_levels(factor, result)), {"model": result.name, "by": factor.name}
        for name, measure in measures.items():
            estimates = {level: level.estimate(measure) for level in levels}
            rows += [
                place | {"measure": name} | _row(level, each, measure, result) for level, each in estimates.items()
            ]
            if name in (judging.measure, "auc", *CALIBRATION):
                tests.append(place | {"measure": name} | _test(name, estimates, result))
    made = [test for test in tests if not isnan(test["p"])]
    for test, adjusted in zip(made, holm(np.array([test["p"] for test in made])), strict=True):
        test.update(p_holm=adjusted, verdict="differs" if adjusted < judging.alpha else "unclear")
    return rows, tests


def _measures(result: ResampleResult) -> dict[str, _Measure]:
    classes = len(result.panel.classes)
    usual = OF_TWO_CLASSES if classes == 2 else OF_MANY_CLASSES if classes else OF_NUMBERS
    measures = {}
    for name in (result.panel.judging.measure, *usual):
        kind = MEASURES[name]
        if kind.needs in result.lacks:
            continue
        if kind.needs != "scores":
            scale = Scale.RATIO if kind.bounds[0] == 0 else Scale.PLAIN
            measures[name] = _Measure(
                partial(compute, name), Scale.SHARE if kind.bounds == (0, 1) else scale, kind.bounds
            )
        elif name == "auc" and classes == 2:  # The other measures of ranks need more rows than a split has of a level.
            measures[name] = _Measure(_concordance, Scale.SHARE)
    if classes == 2 and "probabilities" not in result.lacks:
        return measures | EVENTS
    return measures if classes else measures | MEANS


def _levels(factor: Factor, result: ResampleResult) -> Iterator[_Level]:
    design = result.design
    codes = factor.codes[result.stored.rows[: design.entries]]
    for code in np.unique(codes):
        entries = np.flatnonzero(codes == code)
        row, unit = _codes(design.row[entries]), _codes(design.unit[entries])
        # Where the site is the `group` too, the question is about this site, and its rows are all there is.
        yield _Level(factor.levels[code], result.tested, entries, row, unit if unit.any() else row)


def _row(level: _Level, estimate: LevelEstimate, measure: _Measure, result: ResampleResult) -> Row:
    low, high, note = nan, nan, level.too_small
    if not result.design.inference.has_intervals:
        note = note or "this scheme gives no interval"
    elif isnan(estimate.value) or isnan(estimate.variance):
        note = note or "undefined on these rows"
    elif not note:
        low, high = np.clip(estimate.interval(result.panel.judging.alpha), *measure.bounds)
    counts = {"level": level.name, "rows": level.rows, "events": level.events}
    return counts | {"value": estimate.value, "low": low, "high": high, "note": note}


def _test(name: str, estimates: dict[_Level, LevelEstimate], result: ResampleResult) -> Row:
    judged = {level: each for level, each in estimates.items() if not level.too_small and each.can_be_tested}
    piece = {"levels": len(judged), "p": nan, "p_holm": nan, "verdict": "", "note": ""}
    if not result.design.inference.has_intervals:
        return piece | {"note": "this scheme gives no test"}
    if len(judged) < 2:
        return piece | {"note": "fewer than two levels can be judged"}
    design, left_out = result.design, None
    own_splits = [np.unique(design.split[level.entries]) for level in estimates]
    if name in CALIBRATION and sum(map(len, own_splits)) == design.splits == len(estimates):
        weights = result.tested.weights
        left_out = np.array([weights[level.entries].sum() for level in judged]) / weights.sum()
    return piece | {"p": levels_differ(list(judged.values()), left_out)}


def _jackknife_tally(part: Ints, parts: int, values: Floats, by: Ints | None, width: int) -> Floats:
    cell = part if by is None else part * width + by
    sums = np.bincount(cell, np.broadcast_to(values, len(part)), parts * width).reshape(parts, width)
    return np.vstack([sums.sum(axis=0), sums.sum(axis=0) - sums])


def _codes(values: Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]
