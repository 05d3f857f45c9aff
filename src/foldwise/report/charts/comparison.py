"""Figures that compare the models on one dataset under one scheme."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise.report import rounding
from foldwise.report.charts.chart import Chart, only_the
from foldwise.report.figures import heatmaps, rows
from foldwise.report.names import capital, label
from foldwise.report.results import Results, text_of
from foldwise.report.standing import TIED, Standing

_INTERVAL_COLUMNS = ["model", "value", "low", "high", "hollow", "remark"]


def estimates(standing: Standing) -> Iterator[Chart]:
    if not standing.estimates:
        return
    records = [
        (model, each.value, each.low, each.high, False, _remark(standing.value(model), standing.interval(model)))
        for model, each in standing.estimates.items()
    ]
    has_intervals = any(map(standing.interval, standing.estimates))
    title = capital(standing.label) + (f", with {standing.level} interval" if has_intervals else "")
    caption = f"Each model's {standing.label}, best first. The dashed line marks the best. " + (
        "Overlapping intervals do not show that two models are alike: the test uses their paired differences."
        if has_intervals
        else "This scheme gives no interval."
    )
    arguments = {"rows": pd.DataFrame(records, columns=_INTERVAL_COLUMNS), "title": title, "reference": records[0][1]}
    yield Chart("estimates", "Estimates", caption, rows.intervals, arguments)


def differences(standing: Standing) -> Iterator[Chart]:
    if not standing.is_tested or not standing.estimates:
        return
    anchor, margin = standing.anchor, standing.dataset.judging.margin
    contrasts = {
        model: standing.contrast(model, anchor) for model in standing.related(anchor, *TIED, "better", "worse")
    }
    if not contrasts:
        return
    places = standing.places_of(contrasts.values())
    records = [
        (
            *(model, each.difference, each.low, each.high, each.relation in TIED),
            f"{rounding.number(each.difference, places, '+')}, {each.relation}",
        )
        for model, each in contrasts.items()
    ]
    whom = "the control" if anchor == standing.dataset.judging.control else "the best"
    caption = (
        f"Each model's {standing.label} less that of {anchor}, {whom}, on the same splits. A filled mark is a "
        "difference that the test confirms after Holm's correction, and a hollow mark one that it does not. "
        "The intervals are not corrected, so a hollow mark's interval may miss zero."
        + (f" The grey band is the margin of ±{margin:g}." if margin else "")
    )
    arguments = {
        "rows": pd.DataFrame(records, columns=_INTERVAL_COLUMNS),
        "title": f"Difference in {standing.label} from {anchor}, with {standing.level} interval",
        "reference": 0.0,
        "margin": margin,
    }
    yield Chart("differences", f"Differences from {whom}", caption, rows.intervals, arguments)


def _remark(value: str, interval: str) -> str:
    return f"{value} ({interval})" if interval else value


def mcnemar(results: Results, standing: Standing, by_error: list[str]) -> Iterator[Chart]:
    table = results.rows("mcnemar", standing.dataset.name, standing.scheme.name)
    if table.empty:
        return
    everyone = list(dict.fromkeys([*by_error, *table["model_a"], *table["model_b"]]))
    models = pd.Index(everyone[: heatmaps.most_columns(results.outline.figures, everyone)])
    table = table[table["model_a"].isin(models) & table["model_b"].isin(models)]
    a, b = models.get_indexer(table["model_a"]), models.get_indexer(table["model_b"])
    z, significant = np.full((len(models),) * 2, math.nan), np.zeros((len(models),) * 2, bool)
    z[a, b] = np.sign(table["n01"] - table["n10"]) * table["z"].abs()
    z[b, a] = -z[a, b]
    alpha = standing.dataset.judging.alpha
    significant[a, b] = significant[b, a] = table["p_holm"].astype(float) < alpha
    notes = "".join(f" Note: {note.rstrip('.')}." for note in dict.fromkeys(map(text_of, table["note"])) if note)
    caption = (
        "McNemar's z for each pair, from the rows that one model gets right and the other wrong, with the models in "
        "order of error. Blue: the row's model errs less; red: the column's does. A star, or a triangle that points "
        f"to the model that errs less, marks p below {alpha:g} after Holm's correction.{notes}"
        + only_the(len(models), len(everyone), "best models", "mcnemar")
    )
    arguments = {"z": pd.DataFrame(z, models, models), "significant": pd.DataFrame(significant)}
    yield Chart("mcnemar", "McNemar matrix", caption, heatmaps.mcnemar, arguments)


def bagging_and_boosting(results: Results, standing: Standing) -> Iterator[Chart]:
    table = results.rows("bagging_vs_boosting", standing.dataset.name, standing.scheme.name)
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
    yield Chart("bagging_vs_boosting", "Bagging against boosting", caption, rows.bagging_and_boosting, arguments)
