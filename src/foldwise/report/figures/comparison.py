"""Figures that compare the models on one dataset under one scheme."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise.report import rounding
from foldwise.report.figures.spec import FigureSpec, only_the
from foldwise.report.leaderboard import TIED, Leaderboard
from foldwise.report.names import capital, label
from foldwise.report.plots import heatmaps, rows
from foldwise.report.results import Results, text_of

_INTERVAL_COLUMNS = ["model", "value", "low", "high", "hollow", "remark"]


def estimates(board: Leaderboard) -> Iterator[FigureSpec]:
    if not board.estimates:
        return
    records = [
        (model, each.value, each.low, each.high, False, _remark(board.value(model), board.interval(model)))
        for model, each in board.estimates.items()
    ]
    has_intervals = any(map(board.interval, board.estimates))
    title = capital(board.label) + (f", with {board.level} interval" if has_intervals else "")
    caption = f"Each model's {board.label}, best first. The dashed line marks the best. " + (
        "Overlapping intervals do not show that two models are alike: the test uses their paired differences."
        if has_intervals
        else "This scheme gives no interval."
    )
    arguments = {"rows": pd.DataFrame(records, columns=_INTERVAL_COLUMNS), "title": title, "reference": records[0][1]}
    yield FigureSpec("estimates", "Estimates", caption, rows.intervals, arguments)


def differences(board: Leaderboard) -> Iterator[FigureSpec]:
    if not board.is_tested or not board.estimates:
        return
    anchor, margin = board.anchor, board.dataset.judging.margin
    contrasts = {model: board.contrast(model, anchor) for model in board.related(anchor, *TIED, "better", "worse")}
    if not contrasts:
        return
    places = board.places_of(contrasts.values())
    records = [
        (
            *(model, each.difference, each.low, each.high, each.relation in TIED),
            f"{rounding.number(each.difference, places, '+')}, {each.relation}",
        )
        for model, each in contrasts.items()
    ]
    whom = "the control" if anchor == board.dataset.judging.control else "the best"
    caption = (
        f"Each model's {board.label} less that of {anchor}, {whom}, on the same splits. A filled mark is a "
        "difference that the test confirms after Holm's correction, and a hollow mark one that it does not. "
        "The intervals are not corrected, so a hollow mark's interval may miss zero."
        + (f" The grey band is the margin of ±{margin:g}." if margin else "")
    )
    arguments = {
        "rows": pd.DataFrame(records, columns=_INTERVAL_COLUMNS),
        "title": f"Difference in {board.label} from {anchor}, with {board.level} interval",
        "reference": 0.0,
        "margin": margin,
    }
    yield FigureSpec("differences", f"Differences from {whom}", caption, rows.intervals, arguments)


def _remark(value: str, interval: str) -> str:
    return f"{value} ({interval})" if interval else value


def mcnemar(results: Results, board: Leaderboard, by_error: list[str]) -> Iterator[FigureSpec]:
    table = results.rows("mcnemar", board.dataset.name, board.scheme.name)
    if table.empty:
        return
    everyone = list(dict.fromkeys([*by_error, *table["model_a"], *table["model_b"]]))
    models = pd.Index(everyone[: heatmaps.most_columns(results.outline.figures, everyone)])
    table = table[table["model_a"].isin(models) & table["model_b"].isin(models)]
    a, b = models.get_indexer(table["model_a"]), models.get_indexer(table["model_b"])
    z, significant = np.full((len(models),) * 2, math.nan), np.zeros((len(models),) * 2, bool)
    z[a, b] = np.sign(table["n01"] - table["n10"]) * table["z"].abs()
    z[b, a] = -z[a, b]
    alpha = board.dataset.judging.alpha
    significant[a, b] = significant[b, a] = table["p_holm"].astype(float) < alpha
    notes = "".join(f" Note: {note.rstrip('.')}." for note in dict.fromkeys(map(text_of, table["note"])) if note)
    caption = (
        "McNemar's z for each pair, from the rows that one model gets right and the other wrong, with the models in "
        "order of error. Blue: the row's model errs less; red: the column's does. A star, or a triangle that points "
        f"to the model that errs less, marks p below {alpha:g} after Holm's correction.{notes}"
        + only_the(len(models), len(everyone), "best models", "mcnemar")
    )
    arguments = {"z": pd.DataFrame(z, models, models), "significant": pd.DataFrame(significant)}
    yield FigureSpec("mcnemar", "McNemar matrix", caption, heatmaps.mcnemar, arguments)


def bagging_and_boosting(results: Results, board: Leaderboard) -> Iterator[FigureSpec]:
    table = results.rows("bagging_vs_boosting", board.dataset.name, board.scheme.name)
    table = table.dropna(subset=["bagging", "boosting"], how="all")
    if table.empty:
        return
    measure = label(table["measure"].iloc[0])
    frame = table[["single", "bagging", "boosting"]].astype(float).assign(learner=table["learner"])
    reference, names = table["reference"].astype(float).dropna(), results.models_of_type("xgboost")
    caption = (
        f"The {measure} of each learner alone (the upright bar), bagged and boosted. The line from the bar is what "
        "the ensemble changed. The table of the same name says which changes the test confirms."
    )
    line = (names[0] if names else "reference", float(reference.iloc[0])) if len(reference) else None
    arguments = {"rows": frame, "title": capital(measure), "reference": line}
    yield FigureSpec("bagging_vs_boosting", "Bagging against boosting", caption, rows.bagging_and_boosting, arguments)
