"""Figures of what the models predicted on one dataset under one scheme."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from foldwise.report import rounding
from foldwise.report.figures.spec import FigureSpec, only_the
from foldwise.report.leaderboard import Leaderboard, headline_of
from foldwise.report.names import label, listed
from foldwise.report.plots import heatmaps, lines, scatter
from foldwise.report.results import Results, text_of

_DIAGONAL = ((0, 1), (0, 1))
_CLASS_FACETS = 8
_MODELS_BY_CLASS = 5
CLOUDS = 6


@dataclass(frozen=True)
class CurveKind:
    title: str
    labels: tuple[str, str]
    order: str
    """The measure that orders the models. Not the study's own, so that a change of that redraws no curve."""
    short: str
    """That measure's name in the legend."""
    reading: str
    diagonal: bool = False


CURVES = {
    "roc": CurveKind(
        "ROC curves",
        ("False positive rate", "True positive rate"),
        "auc",
        "AUC",
        "Each line is a model's trade-off between the two rates as its threshold moves, averaged over the splits. "
        "Nearer the top left corner is better, and the diagonal is chance.",
        diagonal=True,
    ),
    "precision_recall": CurveKind(
        "Precision–recall curves",
        ("Recall", "Precision"),
        "average_precision",
        "AP",
        "Of the rows that a model calls positive, the share that are (precision), against the share of positive rows "
        "that it finds (recall). Higher is better.",
    ),
    "reliability": CurveKind(
        "Reliability diagram",
        ("Predicted probability", "Observed share"),
        "brier",
        "Brier",
        "Test rows in bins of equal size by predicted probability. Honest probabilities follow the diagonal, and a "
        "line flatter than it is overconfident.",
        diagonal=True,
    ),
    "net_benefit": CurveKind(
        "Net benefit",
        ("Threshold probability", "Net benefit"),
        "brier",
        "Brier",
        "True positives per row, less false positives weighted by the odds of the threshold. A model is of use at the "
        "thresholds where it lies above both treating all and treating none.",
    ),
}


def most_lines(results: Results) -> int:
    """How many models one figure shows in colour."""
    return lines.MODELS_PER_FACET * (6 if results.outline.figures.is_wide else 2)


def in_order(models: pd.Series, board: Leaderboard | None) -> list[str]:
    """The distinct models, best first."""
    present = dict.fromkeys(models)
    return [model for model in dict.fromkeys([*(board.estimates if board else ()), *present]) if model in present]


def overlay_note(shown: int, count: int) -> str:
    if count <= lines.MODELS_PER_FACET:
        return ""
    rest = f" The last {count - shown} are in grey only." if shown < count else ""
    return f" The models are shared out over panels, best first, each with the others in grey.{rest}"


def curve(results: Results, leaderboards: dict[str, Leaderboard], name: str) -> Iterator[FigureSpec]:
    own, kind = headline_of(leaderboards), CURVES[name]
    table = results.rows("curves", own.dataset.name, own.scheme.name)
    points = table[(table["curve"] == name) & table["model"].isin(results.models)].dropna(subset=["x", "y"])
    if points.empty:
        return
    order = leaderboards.get(kind.order)
    models = in_order(points["model"], order)
    is_by_class = points["class"].nunique() > 1
    shown = models[: _MODELS_BY_CLASS if is_by_class else most_lines(results)]
    values = {model: each.value for model, each in order.estimates.items()} if order else {}
    arguments: dict[str, Any] = {
        "models": shown,
        "labels": kind.labels,
        "remarks": [f"{kind.short} {rounding.number(values.get(m, math.nan), 3)}" for m in shown] if values else [],
        "guides": [("", _DIAGONAL)] if kind.diagonal else [],
    }
    caption = kind.reading + (f" The legend gives each model's {label(kind.order)}." if values else "")
    if is_by_class:
        present = list(dict.fromkeys(points["class"]))
        classes = _most_missed(results, own, shown[0], present, _CLASS_FACETS)
        points = points[points["model"].isin(shown) & points["class"].isin(classes)]
        caption += " Each panel sets one class against the rest."
        caption += only_the(len(shown), len(models), "best models", "curves")
        caption += only_the(len(classes), len(present), f"classes that {shown[0]} misses most", "curves")
        arguments["points"] = points[["class", "model", "x", "y"]]
        yield FigureSpec(name, kind.title, caption, lines.by_class, arguments)
        return
    arguments |= {"points": points[["model", "x", "y"]], "limits": _DIAGONAL}
    positive = text_of(points["class"].iloc[0])
    caption += f" The positive class is {positive}." if positive else " Each row counts by its likeliest class."
    caption += overlay_note(len(shown), len(models))
    if name == "roc":
        caption += _add_hull(results, own, table, arguments)
    if name == "net_benefit":
        _add_plain_policies(table, points, arguments)
    yield FigureSpec(name, kind.title, caption, lines.overlay, arguments)


def _add_hull(results: Results, board: Leaderboard, table: pd.DataFrame, arguments: dict[str, Any]) -> str:
    hull = table[table["curve"] == "roc_hull"]
    if hull.empty:
        return ""
    arguments["hull"] = (hull["x"].tolist(), hull["y"].tolist())
    caption = " The wide grey line is the convex hull: the best that any model, or a mix of two, can reach."
    points = results.rows("operating_points", board.dataset.name, board.scheme.name)
    for point in points[["false_positive_rate", "true_positive_rate"]].to_numpy(float).tolist():
        arguments["operating_point"] = point
        caption += " The ring is its point of least expected cost."
    return caption


def _add_plain_policies(table: pd.DataFrame, points: pd.DataFrame, arguments: dict[str, Any]) -> None:
    top = max(float(points["y"].max()), 0.01)
    everyone = table[table["curve"] == "net_benefit_all"]
    arguments["limits"] = ((0, 1), (-0.25 * top, 1.03 * top))
    arguments["guides"] = [("treat none", ((0, 1), (0, 0)))]
    if len(everyone):
        arguments["guides"].append(("treat all", (everyone["x"].tolist(), everyone["y"].tolist())))


def _most_missed(results: Results, board: Leaderboard, model: str, classes: list[str], most: int) -> list[str]:
    """At most so many classes, in their own order: those with the most rows that the model gets wrong."""
    if len(classes) <= most:
        return classes
    table = results.rows("confusion", board.dataset.name, board.scheme.name)
    wrong = table[(table["model"] == model) & (table["truth"] != table["predicted"])]
    missed = wrong.groupby("truth")["count"].sum().to_dict()
    chosen = set(sorted(classes, key=lambda name: -missed.get(name, 0))[:most])
    return [name for name in classes if name in chosen]


def confusion(results: Results, board: Leaderboard, by_error: Leaderboard | None) -> Iterator[FigureSpec]:
    table = results.rows("confusion", board.dataset.name, board.scheme.name)
    if table.empty:
        return
    everyone, style = in_order(table["model"], by_error), results.outline.figures
    all_classes = list(board.dataset.summary.classes)
    classes = _most_missed(results, board, everyone[0], all_classes, heatmaps.most_columns(style, all_classes))
    models = everyone[: (3 if len(classes) <= 3 else 2 if len(classes) <= 8 else 1) if style.is_wide else 1]
    matrices = [
        table[table["model"] == model].pivot(index="truth", columns="predicted", values="count") for model in models
    ]
    caption = (
        f"Where the test rows of each true class went under {listed(models)}. Off the diagonal are the errors. "
        "Counts are averaged over repeats, and the shade is their share of the row."
        + only_the(len(models), len(everyone), "with the lowest error", "confusion")
        + only_the(len(classes), len(all_classes), "classes missed most", "confusion")
    )
    arguments = {
        "counts": [matrix.reindex(index=classes, columns=classes).fillna(0) for matrix in matrices],
        "totals": [matrix.sum(axis=1).reindex(classes, fill_value=0).tolist() for matrix in matrices],
        "models": models,
    }
    yield FigureSpec("confusion", "Confusion matrices", caption, heatmaps.confusion, arguments)


def residuals(results: Results, board: Leaderboard, by_rmse: Leaderboard | None) -> Iterator[FigureSpec]:
    table = results.rows("curves", board.dataset.name, board.scheme.name)
    points = table[table["curve"] == "residuals"].dropna(subset=["x", "y"])
    if points.empty:
        return
    models = in_order(points["model"], by_rmse)
    caption = (
        "Each dot is a test row: the true value less the predicted one, against the prediction. A level, even band "
        "is what a good model leaves. A slope or a bend is a pattern that it missed, and a funnel is error that grows."
        + only_the(CLOUDS, len(models), "models with the lowest RMSE", "curves")
    )
    arguments = {
        "points": points.loc[points["model"].isin(models[:CLOUDS]), ["model", "x", "y"]],
        "models": models[:CLOUDS],
        "labels": (f"Predicted {board.dataset.summary.target}", "Residual"),
        "zero": True,
    }
    yield FigureSpec("residuals", "Residuals", caption, scatter.clouds, arguments)
