"""Figures of the criteria beside error, and of the analyses, on one dataset."""

from collections.abc import Iterator

import pandas as pd

from foldwise.report.figures.performance import CLOUDS, in_order, most_lines, overlay_note
from foldwise.report.figures.spec import FigureSpec, only_the
from foldwise.report.leaderboard import Leaderboard
from foldwise.report.names import capital, label
from foldwise.report.plots import lines, rows, scatter
from foldwise.report.results import Results

_FEATURES = 15
_IMPORTANCE_MODELS = 4
_TIMES = {"fit_seconds": "Build (s)", "update_seconds": "Update (s)", "row_microseconds": "Classify a row (µs)"}
# Table: its x and y columns, title, x label, and how to read it.
_TRENDS = {
    "noise": (
        *("noise", "value", "Label noise", "Share of training labels flipped"),
        "Training labels are flipped at random, and test labels left as they are. A flat line is a robust model.",
    ),
    "size": (
        *("members", "value", "Ensemble size", "Members"),
        "Each ensemble, cut to its first members. Where a line has levelled off, more members would not help.",
    ),
    "learning_curve": (
        *("rows", "value", "Learning curves", "Training rows"),
        "Each model, fitted on part of each training set. A line that is still improving would gain from more rows.",
    ),
    "timings_learning_curve": (
        *("rows", "fit_seconds", "Time against rows", "Training rows"),
        "The time of one fit as the training set grows, on a logarithmic scale.",
    ),
}


def _rows(results: Results, table: str, board: Leaderboard) -> pd.DataFrame:
    return results.rows(table, board.dataset.name, board.scheme.name)


def _by_model(table: pd.DataFrame, board: Leaderboard, titles: dict[str, str]) -> pd.DataFrame:
    values = table.set_index("model").reindex(in_order(table["model"], board))[list(titles)]
    return values.astype(float).rename(columns=titles).dropna(axis=1, how="all")


def criteria(results: Results, board: Leaderboard) -> Iterator[FigureSpec]:
    values = _by_model(_rows(results, "criteria", board), board, {"size": "Size", "instability": "Instability"})
    if not values.empty:
        caption = (
            "Size counts a fitted model's nodes or parameters: a smaller model is easier to read. Instability is how "
            "often two fits on different training sets disagree on a test row; for regression, by how much."
        )
        yield FigureSpec(
            "criteria", "Size and stability", caption, rows.criteria, {"values": values, "logarithmic": ["Size"]}
        )


def timings(results: Results, board: Leaderboard) -> Iterator[FigureSpec]:
    times = _by_model(_rows(results, "timings", board), board, _TIMES)
    if times.empty:
        return
    caption = "The time to build each model, to update it (add a member, or refit), and to classify one row."
    yield FigureSpec("timings", "Times", caption, rows.criteria, {"values": times, "logarithmic": list(times)})
    seconds = times.get(_TIMES["fit_seconds"], pd.Series()).dropna()
    points = [(model, seconds[model], each.value) for model, each in board.estimates.items() if model in seconds]
    if points:
        caption = "What each model costs and what it gives. Of two models at the same height, the left one is cheaper."
        arguments = {
            "points": pd.DataFrame(points, columns=["model", "x", "y"]),
            "labels": ("Seconds for one fit", capital(board.label)),
        }
        title = f"{capital(board.label)} against time"
        yield FigureSpec("timings_against_error", title, caption, scatter.against_time, arguments)


def trends(results: Results, board: Leaderboard) -> Iterator[FigureSpec]:
    for name, (x, y, title, x_label, reading) in _TRENDS.items():
        table = _rows(results, name, board).dropna(subset=[x, y])
        if table.empty:
            continue
        y_label = "Seconds for one fit"
        if y == "value":
            measure = board.measure if (table["measure"] == board.measure).any() else table["measure"].iloc[0]
            table, y_label = table[table["measure"] == measure], capital(label(measure))
        models = in_order(table["model"], board)
        shown = models[: most_lines(results)]
        arguments = {
            "points": table[["model", x, y]].set_axis(["model", "x", "y"], axis=1).sort_values("x", kind="stable"),
            "models": shown,
            "labels": (x_label, y_label),
            "logarithmic": y != "value",
        }
        yield FigureSpec(name, title, reading + overlay_note(len(shown), len(models)), lines.overlay, arguments)


def importance(results: Results, board: Leaderboard) -> Iterator[FigureSpec]:
    table = _rows(results, "importance", board).dropna(subset="value")
    if table.empty:
        return
    models = in_order(table["model"], board)
    shown = models[: _IMPORTANCE_MODELS if results.outline.figures.is_wide else 2]
    table = table[table["model"].isin(shown)]
    features = table.groupby("feature", sort=False)["value"].max().sort_values(ascending=False, kind="stable").index
    order = pd.MultiIndex.from_product([shown, features[:_FEATURES]], names=["model", "feature"])
    measure = label(table["measure"].iloc[0])
    caption = (
        f"How much the held-out {measure} worsens when one feature is shuffled, with its spread over splits. "
        "Features that stand in for each other can all look unimportant."
        + only_the(len(shown), len(models), "best models", "importance")
        + only_the(_FEATURES, len(features), "features that matter most to them", "importance")
    )
    arguments = {
        "rows": table.set_index(["model", "feature"])[["value", "spread"]].astype(float).reindex(order).reset_index(),
        "title": f"Rise in {measure} when the feature is shuffled",
    }
    yield FigureSpec("importance", "Feature importance", caption, rows.importance, arguments)


def diversity(results: Results, board: Leaderboard) -> Iterator[FigureSpec]:
    table = _rows(results, "diversity", board).dropna(subset=["kappa", "error"])
    if table.empty:
        return
    models = in_order(table["model"], board)
    shown = models[: 2 * CLOUDS]
    caption = (
        "Each dot is a pair of an ensemble's members: how far they agree (kappa), and their mean error. "
        "An ensemble gains most from members at the lower left, which are accurate yet differ."
        + only_the(len(shown), len(models), "best ensembles", "diversity")
    )
    points = table.loc[table["model"].isin(shown), ["model", "kappa", "error"]].set_axis(["model", "x", "y"], axis=1)
    arguments = {"points": points, "models": shown, "labels": ("Kappa", "Mean error of the pair"), "zero": False}
    yield FigureSpec("diversity", "Kappa–error diagram", caption, scatter.clouds, arguments)
