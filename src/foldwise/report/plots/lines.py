"""Figures with a line for each model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from foldwise.report.plots.canvas import EDGE, FAINT, INK, LINE, MUTED, Y_AXIS, Canvas, Style, all_fitted, line_style
from foldwise.report.plots.rows import log_axis

MODELS_PER_FACET = 8
_GUIDES: list[Style] = [{"color": MUTED, "linewidth": 0.5, "linestyle": dashes} for dashes in ((0, (3, 2)), "-")]
_HULL: Style = {"color": "0.87", "linewidth": 3.2, "solid_joinstyle": "round", "zorder": 1.5}
_OPERATING: Style = {"color": INK, "marker": "o", "markersize": 8, "markerfacecolor": "none", "linestyle": "none"}
_MARKERS_PER_LINE = 4
Limits = tuple[float, float] | None
Line = tuple[Sequence[float], Sequence[float]]


def overlay(
    canvas: Canvas,
    points: pd.DataFrame,
    models: Sequence[str],
    labels: tuple[str, str],
    remarks: Sequence[str] = (),
    limits: tuple[Limits, Limits] = (None, None),
    guides: Sequence[tuple[str, Line]] = (),
    hull: Line | None = None,
    operating_point: tuple[float, float] | None = None,
    logarithmic: bool = False,
) -> None:
    """Columns: model, x, y. The `models` are shared out over facets, each with all the other lines in grey."""
    lines = _lines(points)
    parts = np.array_split(np.arange(len(models)), -(-len(models) // MODELS_PER_FACET))
    columns = 1 if not canvas.is_wide else min(len(parts), 2 if len(parts) == 4 else 3)
    is_beside = canvas.is_wide and len(parts) == 1
    remarks = remarks or [""] * len(models)
    keys = [(name, "", style) for (name, _), style in zip(guides, _GUIDES, strict=False) if name]
    keys += [("convex hull", "", _HULL)] * bool(hull) + [("operating point", "", _OPERATING)] * bool(operating_point)
    for part, (left, top, width) in zip(parts, canvas.facets(len(parts), columns), strict=True):
        side = 0.6 * width - Y_AXIS if is_beside else min(width - Y_AXIS - 10, 260)
        height = side * (0.9 if limits[0] and limits[0] == limits[1] else 0.72)
        axes = _axes(canvas, left, top + 2, side, height, limits, guides)
        canvas.y_label(left, top, height, labels[1])
        bottom = canvas.x_label(left + Y_AXIS + side / 2, top + 2 + height, labels[0], side + 8)
        own = [models[place] for place in part.tolist()]
        if others := [line for model, line in lines.items() if model not in own]:
            axes.add_collection(LineCollection(others, colors=FAINT, linewidths=0.4, zorder=1.6))
        _draw(canvas, axes, {model: lines[model] for model in own})
        entries = [(models[place], remarks[place], line_style(canvas.looks[models[place]])) for place in part.tolist()]
        if hull:
            axes.plot(*hull, **_HULL)
        if operating_point:
            axes.plot(*operating_point, **_OPERATING, zorder=4, clip_on=False)
        if logarithmic:
            log_axis(axes, points["y"], "y")
        if is_beside:
            canvas.legend(entries + keys, left + Y_AXIS + side + 20, top + 2, columns=1)
        else:
            canvas.legend(entries, left + 8, bottom + 3, width - 16)
    if keys and not is_beside:
        canvas.legend(keys, EDGE + 8, canvas.bottom + 1)


def by_class(
    canvas: Canvas,
    points: pd.DataFrame,
    models: Sequence[str],
    labels: tuple[str, str],
    remarks: Sequence[str] = (),
    guides: Sequence[tuple[str, Line]] = (),
) -> None:
    """Columns: class, model, x, y, both from 0 to 1. A facet for each class."""
    classes = list(dict.fromkeys(points["class"]))
    columns = 2 if not canvas.is_wide else 3 if len(classes) in (1, 2, 3, 5, 6) else 4
    pitch = (canvas.width - 2 * EDGE - Y_AXIS) / columns
    side = pitch - 12
    for place, (name, title) in enumerate(zip(classes, all_fitted(classes, side), strict=True)):
        left, top = EDGE + place % columns * pitch, EDGE + LINE + place // columns * (side + LINE + 8)
        axes = _axes(canvas, left, top, side, side, ((0, 1), (0, 1)), guides)
        ticks = [0, 0.5, 1]
        axes.set(xticks=ticks if place + columns >= len(classes) else [], yticks=[] if place % columns else ticks)
        axes.grid(False)
        canvas.text(left + Y_AXIS + side / 2, top - LINE / 2 - 1, title, "center")
        lines = _lines(points[points["class"] == name])
        _draw(canvas, axes, {model: lines[model] for model in models if model in lines})
    canvas.y_label(EDGE + 6, EDGE + LINE, canvas.bottom - EDGE - LINE, labels[1])
    canvas.x_label((canvas.width + Y_AXIS) / 2, canvas.bottom, labels[0])
    remarks = remarks or [""] * len(models)
    entries = [(model, remark, line_style(canvas.looks[model])) for model, remark in zip(models, remarks, strict=True)]
    canvas.legend(entries)


def _lines(points: pd.DataFrame) -> dict[str, np.ndarray]:
    xy = points[["x", "y"]].to_numpy(float)
    return {str(model): xy[rows] for model, rows in points.groupby("model", sort=False).indices.items()}


def _axes(
    canvas: Canvas,
    left: float,
    top: float,
    width: float,
    height: float,
    limits: tuple[Limits, Limits],
    guides: Sequence[tuple[str, Line]],
) -> Axes:
    axes = canvas.axes(left + Y_AXIS, top, width, height)
    axes.grid(True)
    for ends, name in zip(limits, ("xlim", "ylim"), strict=True):
        if ends:
            margin = 0.02 * (ends[1] - ends[0])
            axes.set(**{name: (ends[0] - margin, ends[1] + margin)})
    for (_, line), style in zip(guides, _GUIDES, strict=False):
        axes.plot(*line, **style, zorder=1.7)
    return axes


def _draw(canvas: Canvas, axes: Axes, lines: dict[str, np.ndarray]) -> None:
    """The first line lies on top. Markers are staggered, so that they tell lines apart in greyscale."""
    for place, (model, line) in reversed(list(enumerate(lines.items()))):
        step = len(line) // _MARKERS_PER_LINE if len(line) > 12 else 1
        marked = slice(step * (2 * place + 1) // (2 * len(lines)), None, step)
        axes.plot(*line.T, **line_style(canvas.looks[model]), markevery=marked)
