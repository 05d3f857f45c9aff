"""Figures with a line for each model."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from foldwise.report.plots.canvas import (
    EDGE,
    FAINT,
    LINE,
    MUTED,
    Y_AXIS,
    Canvas,
    LegendEntry,
    Style,
    all_fitted,
    line_style,
)
from foldwise.report.plots.rows import log_axis
from foldwise.report.shapes import Line, Lines, distinct
from foldwise.report.style import INK
from foldwise.report.trimming import LINES_PER_FACET, most_lines

_GUIDES: list[Style] = [{"color": MUTED, "linewidth": 0.5, "linestyle": dashes} for dashes in ((0, (3, 2)), "-")]
_HULL: Style = {"color": "0.87", "linewidth": 3.2, "solid_joinstyle": "round", "zorder": 1.5}
_RING: Style = {"color": INK, "marker": "o", "markersize": 8, "markerfacecolor": "none", "linestyle": "none"}
_MARKERS_PER_LINE = 4


def lines(canvas: Canvas, shape: Lines) -> None:
    (_by_class if len(distinct(shape.lines, "facet")) > 1 else _overlay)(canvas, shape)


def _overlay(canvas: Canvas, shape: Lines) -> None:
    """The models are shared out over facets, each with all the other lines in grey."""
    count = min(len(shape.lines), most_lines(canvas.style))
    parts = np.array_split(np.arange(count), -(-count // LINES_PER_FACET))
    columns = 1 if not canvas.is_wide else min(len(parts), 2 if len(parts) == 4 else 3)
    is_beside = canvas.is_wide and len(parts) == 1
    keys = [(guide.series, "", style) for guide, style in zip(shape.guides, _GUIDES, strict=False)]
    keys += [("convex hull", "", _HULL)] * bool(shape.hull) + [("operating point", "", _RING)] * bool(shape.ring)
    for part, (left, top, width) in zip(parts, canvas.facets(len(parts), columns), strict=True):
        side = 0.6 * width - Y_AXIS if is_beside else min(width - Y_AXIS - 10, 260)
        height = side * (0.9 if shape.diagonal else 0.72)
        axes = _axes(canvas, shape, left, top + 2, side, height)
        canvas.y_label(left, top, height, shape.labels[1])
        bottom = canvas.x_label(left + Y_AXIS + side / 2, top + 2 + height, shape.labels[0], side + 8)
        own = [shape.lines[place] for place in part.tolist()]
        if others := [np.column_stack([line.x, line.y]) for line in shape.lines if line not in own]:
            axes.add_collection(LineCollection(others, colors=FAINT, linewidths=0.4, zorder=1.6))
        _draw(canvas, axes, own)
        if shape.hull:
            axes.plot(shape.hull.x, shape.hull.y, **_HULL)
        if shape.ring:
            axes.plot(*shape.ring, **_RING, zorder=4, clip_on=False)
        if shape.logarithmic:
            log_axis(axes, [y for line in shape.lines for y in line.y], "y")
        if is_beside:
            canvas.legend(_entries(canvas, own) + keys, left + Y_AXIS + side + 20, top + 2, columns=1)
        else:
            canvas.legend(_entries(canvas, own), left + 8, bottom + 3, width - 16)
    if keys and not is_beside:
        canvas.legend(keys, EDGE + 8, canvas.bottom + 1)


def _by_class(canvas: Canvas, shape: Lines) -> None:
    classes = distinct(shape.lines, "facet")
    columns = 2 if not canvas.is_wide else 3 if len(classes) in (1, 2, 3, 5, 6) else 4
    pitch = (canvas.width - 2 * EDGE - Y_AXIS) / columns
    side = pitch - 12
    for place, (name, title) in enumerate(zip(classes, all_fitted(classes, side), strict=True)):
        left, top = EDGE + place % columns * pitch, EDGE + LINE + place // columns * (side + LINE + 8)
        axes = _axes(canvas, shape, left, top, side, side)
        ticks = [0, 0.5, 1]
        axes.set(xticks=ticks if place + columns >= len(classes) else [], yticks=[] if place % columns else ticks)
        axes.grid(False)
        canvas.text(left + Y_AXIS + side / 2, top - LINE / 2 - 1, title, "center")
        _draw(canvas, axes, [line for line in shape.lines if line.facet == name])
    canvas.y_label(EDGE + 6, EDGE + LINE, canvas.bottom - EDGE - LINE, shape.labels[1])
    canvas.x_label((canvas.width + Y_AXIS) / 2, canvas.bottom, shape.labels[0])
    canvas.legend(_entries(canvas, list({line.series: line for line in shape.lines}.values())))


def _entries(canvas: Canvas, own: Sequence[Line]) -> list[LegendEntry]:
    return [(line.series, line.remark, line_style(canvas.looks[line.series])) for line in own]


def _axes(canvas: Canvas, shape: Lines, left: float, top: float, width: float, height: float) -> Axes:
    axes = canvas.axes(left + Y_AXIS, top, width, height)
    axes.grid(True)
    for ends, name in zip(shape.limits, ("xlim", "ylim"), strict=True):
        if ends:
            margin = 0.02 * (ends[1] - ends[0])
            axes.set(**{name: (ends[0] - margin, ends[1] + margin)})
    if shape.diagonal:
        axes.plot((0, 1), (0, 1), **_GUIDES[0], zorder=1.7)
    for guide, style in zip(shape.guides, _GUIDES, strict=False):
        axes.plot(guide.x, guide.y, **style, zorder=1.7)
    return axes


def _draw(canvas: Canvas, axes: Axes, own: Sequence[Line]) -> None:
    """The first line lies on top, with its band. Markers are staggered, so that they tell lines apart in greyscale."""
    for place, line in reversed(list(enumerate(own))):
        step = len(line.x) // _MARKERS_PER_LINE if len(line.x) > 12 else 1
        marked = slice(step * (2 * place + 1) // (2 * len(own)), None, step)
        look = canvas.looks[line.series]
        axes.plot(line.x, line.y, **line_style(look), markevery=marked)
        if place == 0 and line.low:
            axes.fill_between(line.x, line.low, line.high, color=look.colour, alpha=0.15, linewidth=0, zorder=1.4)
