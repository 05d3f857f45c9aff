"""The model to use, and what it would take to be surer."""

from collections.abc import Mapping
from math import ceil, floor, inf, isfinite, log10, nan, sqrt

import numpy as np
from scipy import special

from foldwise.records.panel import Panel
from foldwise.records.tables import COLUMNS
from foldwise.settings.measures import MEASURES, as_loss
from foldwise.settings.outline import BASELINE, ModelOutline
from foldwise.statistics.comparisons import Comparison
from foldwise.statistics.design import Design
from foldwise.statistics.frames import Piece
from foldwise.statistics.honest import honest_score
from foldwise.statistics.measured import Measured
from foldwise.statistics.shortlist import AgainstTheBest, Shortlist

POWER = 0.8
DIFFERENCE = 0.02
DIFFERENCE_SHARE = 0.05
"""Without a `margin`, rows are counted for the first, or where a measure has no upper bound for this share of it."""
CLOSE = 0.01
CLOSE_SHARE = 0.05
CLOSE_SHARE_UNBOUNDED = 0.02
CHEAPER = 2
"""Declared costs are rough, so a model counts as cheaper only by this factor."""
WORTH_REPEATING = 0.9
PERFECT_WITHOUT_SKILL = ("sensitivity", "specificity", "imprecision")
"""A model that ignores the features can be perfect in these, so that beating it tells nothing."""
_TEXTS = ("honest_method", "beats_prior", "rival", "repeats_help")


def choice(
    shortlist: Shortlist, measured: Mapping[str, Measured], comparison: Comparison | None, design: Design, panel: Panel
) -> Piece:
    """`measured` and `comparison` also hold the models that are not ranked."""
    measure, judging, outlines = shortlist.measure, panel.judging, {model.name: model for model in panel.models}
    losses = dict(zip(shortlist.values, shortlist.losses, strict=True))
    best, *others = sorted(losses, key=lambda model: (float(f"{losses[model]:.10g}"), model))
    close, difference = _tolerances(measure, losses[best])
    if judging.margin is not None and measure == judging.measure:
        close = difference = judging.margin
    row = {name: "" if name in _TEXTS else nan for name in COLUMNS["choice"][2:]}
    row |= {"measure": measure, "best": best, "recommended": best, "close": close, "difference": difference}

    if comparison is not None and BASELINE in measured.keys() - losses and measure not in PERFECT_WITHOUT_SKILL:
        p = AgainstTheBest.of(BASELINE, list(losses), comparison).p
        row |= {"p_prior": p, "beats_prior": "" if np.isnan(p) else "yes" if p < judging.alpha else "no"}
    if is_tested := np.isfinite(shortlist.p).any():
        assert comparison is not None
        row |= honest_score(measure, {model: measured[model] for model in losses}, design, judging)
        row |= _what_would_settle_it(best, others[0], difference, shortlist, comparison, design, panel)

    tested = {model for model, p in zip(losses, shortlist.p, strict=True) if p >= judging.alpha}
    near = [outlines[model] for model in others if model in tested and losses[model] - losses[best] <= close]
    if row["beats_prior"] == "no":
        return row | {"reason": "no_signal"}
    if not is_tested:
        return row | {"reason": "untested" if others else "only"}
    if simpler := [model for model in near if _is_simpler(model, outlines[best])]:
        simplest = min(simpler, key=lambda model: (not model.readable, model.cost))
        return row | {"reason": "simpler", "recommended": simplest.name}
    return row | {"reason": "clear_best" if shortlist.kept == [best] else "best"}


def _tolerances(measure: str, best: float) -> tuple[float, float]:
    """From the least loss: how far behind a model is still close, and a difference that is worth showing."""
    kind = MEASURES[measure]
    shortfall = best - (as_loss(measure, kind.bounds[1]) if kind.better == "higher" else 0)
    if kind.bounds == (0, inf):
        return CLOSE_SHARE_UNBOUNDED * shortfall, DIFFERENCE_SHARE * shortfall
    return min(CLOSE, CLOSE_SHARE * shortfall), DIFFERENCE


def _is_simpler(model: ModelOutline, best: ModelOutline) -> bool:
    if model.readable != best.readable:
        return model.readable
    return CHEAPER * model.cost < best.cost


def _what_would_settle_it(
    best: str, rival: str, difference: float, shortlist: Shortlist, comparison: Comparison, design: Design, panel: Panel
) -> Piece:
    """By what it takes to rule the runner-up out. A standard error falls with the root of the rows."""
    pair = comparison.pairs.index(*(comparison.pairs.places[model] for model in (best, rival)))
    t = comparison.outcome.t[pair]
    bar = float(t.reach(shortlist.tests[rival].family.level(panel.judging.alpha)))
    if not isfinite(detectable := bar + float(special.ndtri(POWER) * t.error)) or not detectable:
        return {"rival": rival}
    rows = design.rows
    if not panel.scheme.declared.tests_outside:
        rows = np.fmax.reduce(design.n_train + design.n_test, initial=rows)
    found = comparison.variance
    left = sqrt(max(1 - found.refits[pair] / found.total[pair], 0)) if found.total[pair] else nan
    # Predictions that do not tell their training set come from models that were fitted once and for all.
    one_draw = design.is_holdout and design.repeats == 1 and design.test_to_train > 0
    helps = "yes" if left < WORTH_REPEATING or one_draw else "no"
    return {
        "rival": rival,
        "detectable": detectable,
        "rows_needed": _two_digits(rows * (detectable / difference) ** 2) if difference else nan,
        "detectable_with_repeats": detectable * left,
        "repeats_help": "" if helps == "no" and np.isnan(left) else helps,
    }


def _two_digits(rows: float) -> float:
    unit = 10 ** max(floor(log10(rows)) - 1, 0)
    return float(ceil(rows / unit) * unit)
