"""One model's rows of the `estimates` table."""

from collections.abc import Iterator, Mapping
from math import exp, isinf, isnan, nan, sqrt

import numpy as np
from scipy import special

from foldwise.settings.measures import MEASURES
from foldwise.settings.schemes import Inference
from foldwise.statistics import optimism
from foldwise.statistics.frames import Piece
from foldwise.statistics.measured import ERRORS, SHARES, Measured, measures_of
from foldwise.statistics.paired import NEGLIGIBLE, t_quantile
from foldwise.statistics.resample_result import ResampleResult
from foldwise.statistics.variance import variance

LONGEST_REACH = 10
"""On a log scale. A few rows can leave any reach, and floats end."""
_SCHEME_NOTES = {
    Inference.LEAVE_ONE_OUT: "the interval is approximate, as the fits share nearly all their rows",
    Inference.JACKKNIFE: "on the rows left out; the jackknife gives no interval",
    Inference.BOOTSTRAP: "on the out-of-bag rows; the bootstrap gives no interval",
}
_OWN_LABELS = "by the model's own labels, as training losses are stored before any threshold"


def estimates(result: ResampleResult, measured: Mapping[str, Measured]) -> list[Piece]:
    rows = {}
    for name in measures_of(result):
        value, low, high = nan, nan, nan
        if name not in measured:
            note = result.lacks[MEASURES[name].needs]
        elif isnan(value := measured[name].value):
            note = MEASURES[name].undefined
        else:
            low, high = interval(name, measured[name], result)
            note = "; ".join(_notes(name, result, has_interval=not isnan(low)))
        rows[name] = (value, low, high, note)
    rows |= {name: (value, nan, nan, note) for name, value, note in _scheme_estimates(result)}
    return [
        {"model": result.name, "measure": name, "value": value, "low": low, "high": high, "note": note}
        for name, (value, low, high, note) in rows.items()
    ]


def binomial_interval(share: float, trials: float, alpha: float) -> tuple[float, float]:
    """Clopper and Pearson's (1934) exact interval. As beta quantiles it also takes fractional counts."""
    yes, no = share * trials, (1 - share) * trials
    low = special.betaincinv(yes, no + 1, alpha / 2) if share > NEGLIGIBLE else 0.0
    high = special.betaincinv(yes + 1, no, 1 - alpha / 2) if share < 1 - NEGLIGIBLE else 1.0
    return float(low), float(high)


def interval(name: str, measured: Measured, result: ResampleResult) -> tuple[float, float]:
    design, alpha, value = result.design, result.panel.judging.alpha, measured.value
    if not design.inference.has_intervals or _rests_on_clipping(name, result):
        return nan, nan
    is_one_share = name in ERRORS or (name in SHARES and len(result.panel.classes) == 2)
    if is_one_share and design.rows_are_alike and not design.inference.has_splits:
        return binomial_interval(value, measured.trials, alpha)
    if name == "auc" and design.is_plain_test_set:
        reach = float(t_quantile(np.inf, alpha) * np.linalg.norm(measured.spread.units))
        if reach < NEGLIGIBLE and min(value, 1 - value) < NEGLIGIBLE:
            return binomial_interval(value, measured.trials, alpha)
        return max(value - reach, 0), min(value + reach, 1)

    found = variance(name, measured.alone, design, measured.cut)
    low, high = interval_around(name, value, float(found.total), float(found.df), measured.trials, alpha)
    if name in (*SHARES, "balanced_error") and design.nesting is None and not isnan(low + measured.trials):
        floor = binomial_interval(value, measured.trials, alpha)
        return min(low, floor[0]), max(high, floor[1])
    return low, high


def interval_around(
    name: str, value: float, squared: float, df: float, trials: float, alpha: float
) -> tuple[float, float]:
    """From a variance. The interval leans away from the measure's bounds, near which the variance shrinks."""
    (least, most), t = MEASURES[name].bounds, float(t_quantile(df, alpha))
    if isnan(t + squared):
        return nan, nan
    reach = t * sqrt(squared)
    if isinf(least) and isinf(most):
        return value - reach, value + reach
    if isinf(most - least):
        bound = most if isinf(least) else least
        factor = exp(min(reach / abs(value - bound), LONGEST_REACH)) if value != bound else 1.0
        low, high = sorted(bound + (value - bound) * each for each in (1 / factor, factor))
    else:
        # Wilson's (1927) interval at the number of trials that gives this variance. One more row keeps that number
        # true where the rows are all right, and so show no spread.
        span, row = most - least, 0.0 if isnan(trials) else 1 / trials
        share = min(max((value - least) / span, 0), 1)
        pull = t**2 * (squared / span**2 + row**2) / max(share * (1 - share) + row, NEGLIGIBLE)
        centre, half = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
        low, high = (least + span * (centre + side) / (1 + pull) for side in (-half, half))
    return min(max(low, least), value), max(min(high, most), value)


def _rests_on_clipping(name: str, result: ResampleResult) -> bool:
    return name in ("calibration_slope", "calibration_intercept") and result.is_all_or_nothing


def _notes(name: str, result: ResampleResult, has_interval: bool) -> Iterator[str]:
    design, judging, needs = result.design, result.panel.judging, MEASURES[name].needs
    if design.inference in _SCHEME_NOTES:
        yield _SCHEME_NOTES[design.inference]
    elif _rests_on_clipping(name, result):
        yield "no interval, as every probability is 0 or 1, and the value rests on how those are clipped"
    elif not has_interval:
        yield "too few test rows, groups or splits for an interval"
    if needs == "scores" and (lost := int(((result.tested.class_weights > 0).sum(axis=1) < 2).sum())):
        yield f"{lost} of {design.splits} splits test one class only and are left out"
    if needs == "labels" and judging.threshold is not None and "probabilities" in result.lacks:
        yield "by the model's own labels, as it gives no probabilities to set against the threshold"
    if name == "cost" and judging.costs is None:
        yield "every mistake costs 1"


def _scheme_estimates(result: ResampleResult) -> Iterator[tuple[str, float, str]]:
    """The estimates that only the jackknife and the bootstrap yield, and their own `error` or `rmse`."""
    inference = result.design.inference
    if inference.has_intervals or "labels" in result.lacks:
        return
    full, tested, thresholded = result.full_fit, result.tested, result.threshold is not None
    if full is None:
        losses = {"oob_{}": optimism.mean_loss(tested)}
        notes = {}
    elif inference is Inference.BOOTSTRAP:
        losses = optimism.bootstrap_losses(tested, full, result.stored)
        notes = {"{}": "the .632+ estimate; the bootstrap gives no interval"}
        notes |= {"bias_corrected_{}": _OWN_LABELS} if thresholded else {}
    else:
        losses = {
            "{}": optimism.jackknife_loss(optimism.mean_loss(result.untouched), result.stored),
            "apparent_{}": optimism.mean_loss(full),
            "loo_{}": optimism.mean_loss(tested),
        }
        notes = {"{}": "the jackknife estimate, which has no interval" + thresholded * f"; {_OWN_LABELS}"}
    for pattern, loss in losses.items():
        note = notes.get(pattern, "")
        if result.panel.classes:
            yield pattern.format("error"), float(np.clip(loss, 0, 1)), note
            if pattern == "{}":
                yield "accuracy", float(np.clip(1 - loss, 0, 1)), note
        else:
            yield pattern.format("rmse"), sqrt(max(loss, 0.0)), note
