"""Which features the models rely on."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise.report import rounding
from foldwise.report.display_table import NOTHING, DisplayTable, Entry, numbers, texts
from foldwise.report.names import label
from foldwise.report.results import text_of
from foldwise.report.sections.section import Section, View
from foldwise.report.shapes import Dot, Dots, FigureSpec
from foldwise.report.trimming import only

_DRAWN_FEATURES = 15
_LISTED_FEATURES = 30
_LISTED_TERMS = 60


def sections(view: View) -> Iterator[Section]:
    if items := [*_importance(view), *_coefficients(view)]:
        yield Section("drivers", "What drives the predictions", items)


def _importance(view: View) -> Iterator[FigureSpec | DisplayTable]:
    rows = {(row.model, row.feature): row for row in view.records("importance") if not math.isnan(row.value)}
    if not rows:
        return
    models, measure = view.in_order(model for model, _ in rows), label(next(iter(rows.values())).measure)
    ranked = sorted(rows.values(), key=lambda row: (row.model != models[0], -row.value))
    features = list(dict.fromkeys(row.feature for row in ranked))
    dots = [
        Dot(feature, row.value, row.value - row.spread, row.value + row.spread, model, model)
        for model in models
        for feature in features[:_DRAWN_FEATURES]
        if (row := rows.get((model, feature)))
    ]
    reading = f"How much worse the {measure} on test rows gets when one feature is shuffled, which makes it useless."
    caption = (
        f"{reading} The line is its spread over the splits. Features that stand in for each other can all look "
        "unimportant, and a feature that matters to a model need not cause the outcome."
        + only(_DRAWN_FEATURES, len(features), "features that matter most to the first model")
    )
    shape = Dots(dots, f"Loss in {measure} when the feature is shuffled", reference=0)
    yield view.figure("importance", "Feature importance", caption, shape)
    listed, places = features[:_LISTED_FEATURES], rounding.decimals([max(abs(row.value) for row in ranked)]) - 1
    columns = [
        (model, numbers([rows[model, each].value if (model, each) in rows else math.nan for each in listed], places))
        for model in models
    ]
    caption = reading + only(len(listed), len(features), "first features")
    yield view.table(
        "importance", "Feature importance", caption, [("Feature", texts(listed)), *columns], place="folded"
    )


def _coefficients(view: View) -> Iterator[DisplayTable]:
    """The formula of the model to use if it is linear, and else that of the best one that is."""
    if (rows := view.rows("coefficients")).empty:
        return
    model = view.in_order(rows["model"])[0]
    rows = rows[rows["model"] == model].astype({"value": float, "per_sd": float})
    terms = pd.Series(map(_term, rows["feature"], rows["level"]), rows.index)
    # A column's unit decides the size of its coefficient, so what counts is the weight of a standard deviation.
    weight = rows["per_sd"].fillna(rows["value"]).abs().groupby(rows["feature"].map(text_of)).transform("max")
    listed = terms[
        weight.where(rows["feature"].map(text_of) != "", np.inf).sort_values(ascending=False, kind="stable").index
    ]
    listed = listed.drop_duplicates()
    shown, classes = listed[:_LISTED_TERMS], list(dict.fromkeys(rows["class"].map(text_of)))
    by_class = {name: own.set_index(terms[own.index]) for name, own in rows.groupby(rows["class"].map(text_of))}
    by_class = {name: own[~own.index.duplicated()].loc[shown] for name, own in by_class.items()}
    columns = [("Term", texts(shown))]
    if len(classes) > 1:
        columns += [(name, _significant(by_class[name]["value"])) for name in classes]
        outcome = "each class's log odds, against the mean over the classes,"
    else:
        own = by_class[classes[0]]
        columns += [
            ("Coefficient", _significant(own["value"])),
            ("Per standard deviation", _significant(own["per_sd"])),
        ]
        odds = np.exp(own["value"].clip(-99, 99)).where(own["feature"].map(text_of) != "")
        columns += [("Odds ratio", _significant(odds, 4))] * bool(classes[0])
        outcome = f"the log odds of {classes[0]}" if classes[0] else "the prediction"
    caption = (
        f"The change in {outcome} for one more unit of a column, or for a level in place of the column's first, with "
        "the rest held fixed. It is the fit on all rows, with the weightiest columns first. A penalty shrinks "
        "coefficients towards 0, and they show no cause." + only(len(shown), len(listed), "first terms")
    )
    place = "open" if model == view.board.recommended and len(shown) <= _DRAWN_FEATURES else "folded"
    yield view.table("coefficients", f"The coefficients of {model}", caption, columns, place=place)


def _term(feature: object, level: object) -> str:
    return " = ".join(filter(None, [text_of(feature), text_of(level)])) or "(intercept)"


def _significant(values: pd.Series, digits: int = 3) -> list[Entry]:
    """Each has a unit of its own, so each is rounded alone."""
    return [
        NOTHING if math.isnan(value) else numbers([value], rounding.decimals([value]) + digits - 3 if value else 0)[0]
        for value in values
    ]
