"""The analyses that a study asks for: trends with noise, members and rows, and the members' diversity."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise.report import rounding
from foldwise.report.display_table import DisplayTable, numbers, texts
from foldwise.report.names import capital, label
from foldwise.report.sections.section import Section, View
from foldwise.report.shapes import Clouds, FigureSpec, Line, Lines

_MOST_LEVELS = 8
# Table: the column of its levels, its title, what the levels are, and how to read it.
_TRENDS = {
    "noise": (
        *("noise", "Label noise", "share of training labels flipped"),
        "Training labels are flipped at random, and test labels left as they are. A flat line is a robust model.",
    ),
    "size": (
        *("members", "Ensemble size", "number of members"),
        "Each ensemble, cut to its first members. Where a line has levelled off, more members would not help.",
    ),
    "learning_curve": (
        *("rows", "Learning curves", "number of training rows"),
        "Each model, fitted on part of each training set. A line that is still improving would gain from more rows.",
    ),
}


def sections(view: View) -> Iterator[Section]:
    if items := [*(item for name in _TRENDS for item in _trend(view, name)), *_times(view), *_diversity(view)]:
        yield Section("analyses", "Further analyses", items)


def _by_model(view: View, rows: pd.DataFrame, x: str, y: str) -> list[Line]:
    points = rows[[x, y]].to_numpy(float)
    places = rows.groupby("model", sort=False).indices
    return [Line(model, *points[places[model]].T.tolist()) for model in view.in_order(map(str, places))]


def _trend(view: View, name: str) -> Iterator[FigureSpec | DisplayTable]:
    level, title, meaning, reading = _TRENDS[name]
    rows = view.rows(name).dropna(subset=[level, "value"]).sort_values(level, kind="stable")
    if rows.empty:
        return
    measure = view.board.measure if (rows["measure"] == view.board.measure).any() else rows["measure"].iloc[0]
    rows = rows[rows["measure"] == measure]
    lines = _by_model(view, rows, level, "value")
    yield view.figure(name, title, reading, Lines(lines, (capital(meaning), capital(label(measure)))))

    wide = rows.pivot_table(index="model", columns=level, values="value").reindex([line.series for line in lines])
    levels = wide.columns[np.unique(np.linspace(0, wide.shape[1] - 1, _MOST_LEVELS).round().astype(int))]
    places = rounding.decimals(wide.to_numpy(float).ravel())
    columns = [("Model", texts(wide.index)), *((f"{each:g}", numbers(wide[each], places)) for each in levels)]
    yield view.table(name, title, f"Each model's {label(measure)} by the {meaning}.", columns, place="folded")


def _times(view: View) -> Iterator[FigureSpec]:
    if len(rows := view.rows("timings_learning_curve").dropna(subset="fit_seconds").sort_values("rows", kind="stable")):
        lines = _by_model(view, rows, "rows", "fit_seconds")
        shape = Lines(lines, ("Number of training rows", "Seconds for one fit"), logarithmic=True)
        caption = "The time of one fit as the training set grows, on a logarithmic scale."
        yield view.figure("timings_learning_curve", "Time against rows", caption, shape)


def _diversity(view: View) -> Iterator[FigureSpec]:
    if len(rows := view.rows("diversity").dropna(subset=["kappa", "error"])):
        caption = (
            "Each dot is a pair of an ensemble's members: how far they agree (kappa), and their mean error. "
            "An ensemble gains most from members at the lower left, which are accurate yet differ."
        )
        shape = Clouds(_by_model(view, rows, "kappa", "error"), ("Kappa", "Mean error of the pair"))
        yield view.figure("diversity", "Kappa–error diagram", caption, shape)
