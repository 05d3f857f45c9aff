"""What the models are like beside their scores: size, stability, tuned values and times."""

import math
from collections.abc import Iterator

from foldwise.report.display_table import DisplayTable, plain
from foldwise.report.names import capital
from foldwise.report.sections.section import Section, View
from foldwise.report.shapes import AgainstTime, Dot, Dots, FigureSpec

_MODEL = {"model": "Model"}
_TIMES = {"fit_seconds": "Build (s)", "update_seconds": "Update (s)", "row_microseconds": "Classify a row (µs)"}
Items = Iterator[DisplayTable | FigureSpec]


def sections(view: View) -> Iterator[Section]:
    if items := [*_criteria(view), *_tuning(view), *_timings(view)]:
        yield Section("size", "Size, stability and tuning", items, is_folded=True)


def _dots(view: View, table: str, titles: dict[str, str]) -> list[Dot]:
    rows = {row.model: row for row in view.records(table)}
    return [
        Dot(model, value, series=model, facet=title)
        for column, title in titles.items()
        for model in view.in_order(rows)
        if not math.isnan(value := float(getattr(rows[model], column)))
    ]


def _criteria(view: View) -> Items:
    title = "Size and stability"
    caption = (
        "Size counts a fitted model's nodes or parameters: a smaller model is easier to read. Instability is how "
        "often two fits on different training sets disagree on a test row; for regression, by how much."
    )
    if dots := _dots(view, "criteria", {"size": "Size", "instability": "Instability"}):
        yield view.figure("criteria", title, caption, Dots(dots, logarithmic=["Size"]), view.is_first)
    if len(rows := view.rows("criteria")):
        titles = _MODEL | {"size": "Size", "members": "Members", "instability": "Instability", "note": "Note"}
        yield view.table("criteria", title, caption, plain(rows, titles), place="folded")


def _tuning(view: View) -> Items:
    if len(rows := view.rows("tuning")):
        titles = _MODEL | {"setting": "Setting", "value": "Value", "splits": "Splits", "share": "Share"}
        caption = "What tuning chose inside each training split, and how often."
        yield view.table("tuning", "Tuned values", caption, plain(rows, titles))


def _timings(view: View) -> Items:
    if not (dots := _dots(view, "timings", _TIMES)):
        return
    titles = _MODEL | {"fit_seconds": "Fit (s)", "predict_seconds": "Predict (s)", "update_seconds": "Update (s)"}
    caption = "Seconds for one fit, for its predictions and for one more member, and microseconds to classify one row."
    columns = plain(view.rows("timings"), titles | {"row_microseconds": "Row (µs)"})
    yield view.table("timings", "Times", caption, columns, place="file")
    caption = "The time to build each model, to update it (add a member, or refit), and to classify one row."
    yield view.figure("timings", "Times", caption, Dots(dots, logarithmic=list(_TIMES.values())), view.is_first)
    seconds = {dot.series: dot.value for dot in dots if dot.facet == _TIMES["fit_seconds"]}
    if points := [(m, seconds[m], each.value) for m, each in view.board.estimates.items() if m in seconds]:
        caption = "What each model costs and what it gives. Of two models at the same height, the left one is cheaper."
        measure = capital(view.board.label)
        shape = AgainstTime(points, ("Seconds for one fit", measure))
        yield view.figure("timings_against_error", f"{measure} against time", caption, shape, view.is_first)
