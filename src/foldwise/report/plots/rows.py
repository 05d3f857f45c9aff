"""Figures with one row for each model or learner."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from foldwise.report.plots.canvas import (
    EDGE,
    INK,
    MUTED,
    PALETTE,
    Canvas,
    Entry,
    all_fitted,
    colour_of,
    point_style,
    tick_label,
    widest,
)
from foldwise.report.style import Look


def _row_axes(
    canvas: Canvas, names: Sequence[str], titles: Sequence[str], remarks: Sequence[str] = (), lines: float = 1
) -> list[Axes]:
    """An axes for each title, with the names on the left and remarks on the right. Row i is at y = i."""
    remarks = remarks if canvas.is_wide else ()
    labels = all_fitted(names, canvas.width * (0.3 if canvas.is_wide or len(titles) > 1 else 0.42))
    pitch = lines * (14 if len(names) <= 8 else 11.5 if len(names) <= 24 else 9.5)
    left, height = EDGE + widest(labels) + 5, pitch * len(names)
    room = canvas.width - EDGE - left - (widest(remarks) + 4 if any(remarks) else 0)
    columns = int(np.clip(room // 82, 1, len(titles)))
    found, top = [], canvas.bottom
    for place, title in enumerate(titles):
        if place % columns == 0:
            top = canvas.bottom + (8 if place else 0)
            canvas.row_labels(left - 5, top, pitch, labels)
        start, width = left + place % columns * (room + 10) / columns, (room + 10) / columns - 24
        axes = canvas.axes(start, top, width, height)
        axes.set(ylim=(len(names) - 0.5, -0.5), yticks=[])
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        canvas.x_label(start + width / 2, top + height, title, width + 10 if columns > 1 else None)
        found.append(axes)
    if any(remarks):
        canvas.row_labels(canvas.width - EDGE, top, pitch, remarks, color=MUTED)
    return found


def _guides(axes: Axes, count: int) -> None:
    axes.hlines(range(count), 0, 1, transform=axes.get_yaxis_transform(), color="0.92", linewidth=0.5, zorder=0.6)


def intervals(canvas: Canvas, rows: pd.DataFrame, title: str, reference: float, margin: float | None = None) -> None:
    """Columns: model, value, low, high, hollow, remark."""
    (axes,) = _row_axes(canvas, rows["model"].tolist(), [title], rows["remark"].tolist())
    _guides(axes, len(rows))
    if margin:
        axes.axvspan(-margin, margin, color="0.9", linewidth=0, zorder=0.4)
    axes.axvline(reference, color=MUTED, linewidth=0.6, linestyle=(0, (3, 2)))
    looks = [canvas.looks[model] for model in rows["model"]]
    axes.hlines(range(len(rows)), rows["low"], rows["high"], colors=list(map(colour_of, looks)), linewidth=1.2)
    for row, (look, value, hollow) in enumerate(zip(looks, rows["value"], rows["hollow"], strict=True)):
        axes.plot(value, row, **point_style(look), markerfacecolor="white" if hollow else colour_of(look))


def criteria(canvas: Canvas, values: pd.DataFrame, logarithmic: Sequence[str]) -> None:
    """A dot for each model, which `values` is indexed by, in a facet for each column."""
    for axes, title in zip(_row_axes(canvas, values.index.tolist(), list(values)), values, strict=True):
        _guides(axes, len(values))
        column = values[title]
        if title in logarithmic:
            column = column.where(column > 0)
            log_axis(axes, column, ticks=3 if canvas.is_wide else 2)
        for row, (model, value) in enumerate(column.items()):
            if not np.isnan(value):
                axes.plot(value, row, **point_style(canvas.looks[str(model)]), clip_on=False)


def log_axis(axes: Axes, values: pd.Series, name: str = "x", ticks: int = 4) -> None:
    """Around the positive values, and wide enough for two powers of ten."""
    values = values[values > 0]
    low, high = np.log10([values.min() / 1.5, values.max() * 1.5]) if len(values) else (0, 1)
    if high - low < 2:
        low, high = np.floor(low), np.ceil(high)
    axes.set(**{f"{name}lim": (10.0**low, 10.0**high), f"{name}scale": "log"})
    axis = getattr(axes, f"{name}axis")
    axis.set_major_locator(LogLocator(numticks=ticks))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(tick_label))


def bagging_and_boosting(canvas: Canvas, rows: pd.DataFrame, title: str, reference: tuple[str, float] | None) -> None:
    """Columns: learner, single, bagging, boosting."""
    (axes,) = _row_axes(canvas, rows["learner"].tolist(), [title], lines=1.5)
    place = np.arange(len(rows))
    # Black and white, since a colour here would be taken for a model's.
    entries: list[Entry] = [
        ("single learner", "", point_style(Look(INK, (), "|")) | {"markersize": 11, "markeredgewidth": 1.2})
    ]
    axes.plot(rows["single"], place, **entries[0][2])
    for method, offset, marker, face in (("bagging", -0.18, "o", "white"), ("boosting", 0.18, "s", INK)):
        entries.append((method, "", point_style(Look(INK, (), marker)) | {"markerfacecolor": face}))
        axes.hlines(place + offset, rows["single"], rows[method], color=MUTED, linewidth=0.7)
        axes.plot(rows[method], place + offset, **entries[-1][2])
    if reference:
        entries.append((reference[0], "", {"color": MUTED, "linewidth": 0.7, "linestyle": (0, (3, 2))}))
        axes.axvline(reference[1], **entries[-1][2])
    canvas.legend(entries)


def wins(canvas: Canvas, rows: pd.DataFrame) -> None:
    """Columns: label, wins, ties, losses."""
    (axes,) = _row_axes(canvas, rows["label"].tolist(), ["Datasets"])
    axes.grid(False)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    total = rows[["wins", "ties", "losses"]].sum(axis=1).max()
    shades = {"wins": (PALETTE[0], "white"), "ties": ("0.92", INK), "losses": (PALETTE[1], INK)}
    start = np.zeros(len(rows))
    for outcome, (colour, ink) in shades.items():
        counts = rows[outcome].to_numpy(float)
        some = np.flatnonzero(counts)
        axes.barh(some, counts[some], 0.8, start[some], color=colour, linewidth=0)
        for row in some[counts[some] > total / 25]:
            axes.text(start[row] + counts[row] / 2, row, f"{counts[row]:.0f}", color=ink, ha="center", va="center")
        start += counts
    entries = [(outcome, "", {"color": colour, "linewidth": 6}) for outcome, (colour, _) in shades.items()]
    canvas.legend(entries)


def scheme_bias(canvas: Canvas, rows: pd.DataFrame, title: str) -> None:
    """Columns: estimator, model, bias, spread. A row for each estimator, holding a line for each model."""
    estimators, models = list(dict.fromkeys(rows["estimator"])), list(dict.fromkeys(rows["model"]))
    (axes,) = _row_axes(canvas, estimators, [title], lines=max(1, 0.4 * len(models)))
    axes.axvline(0, color=MUTED, linewidth=0.6, linestyle=(0, (3, 2)))
    for row in range(0, len(estimators), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="0.96", linewidth=0, zorder=0)
    for place, model in enumerate(models):
        own, look = rows[rows["model"] == model], canvas.looks[model]
        y = own["estimator"].map(estimators.index).to_numpy(float) + 0.8 * ((place + 0.5) / len(models) - 0.5)
        axes.hlines(y, own["bias"] - own["spread"], own["bias"] + own["spread"], color=colour_of(look))
        axes.plot(own["bias"], y, **point_style(look))
    entries = [(model, "", point_style(canvas.looks[model])) for model in models]
    canvas.legend(entries)


def importance(canvas: Canvas, rows: pd.DataFrame, title: str) -> None:
    """Columns: model, feature, value, spread. A facet for each model."""
    features, models = list(dict.fromkeys(rows["feature"])), list(dict.fromkeys(rows["model"]))
    spread = rows["spread"].fillna(0)
    low, high = min((rows["value"] - spread).min(), 0), max((rows["value"] + spread).max(), 1e-3)
    titles = all_fitted(models, 80 if len(models) > 1 else canvas.width / 2)
    for axes, model in zip(_row_axes(canvas, features, titles), models, strict=True):
        own, look = rows[rows["model"] == model], canvas.looks[model]
        y = own["feature"].map(features.index).to_numpy(float)
        _guides(axes, len(features))
        axes.axvline(0, color=MUTED, linewidth=0.6)
        axes.hlines(y, own["value"] - own["spread"], own["value"] + own["spread"], color=colour_of(look))
        axes.plot(own["value"], y, **point_style(look))
        axes.set_xlim(low - 0.05 * (high - low), high + 0.05 * (high - low))
    canvas.paragraph(canvas.width / 2, canvas.bottom + 2, canvas.width - 2 * EDGE, title)
