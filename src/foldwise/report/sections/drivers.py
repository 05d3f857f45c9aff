"""Which features the models rely on."""

import math
from collections.abc import Iterator

from foldwise.report import rounding
from foldwise.report.display_table import DisplayTable, numbers, texts
from foldwise.report.names import label
from foldwise.report.sections.section import Section, View
from foldwise.report.shapes import Dot, Dots, FigureSpec
from foldwise.report.trimming import only

_DRAWN_FEATURES = 15
_LISTED_FEATURES = 30


def sections(view: View) -> Iterator[Section]:
    if items := list(_importance(view)):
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
