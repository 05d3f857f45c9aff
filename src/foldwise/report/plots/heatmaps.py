"""Figures of matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, ListedColormap

from foldwise.report.plots.canvas import EDGE, LINE, Canvas, Style, all_fitted, fitted, text_width, tick_label, widest
from foldwise.report.shapes import Heatmap, Heatmaps
from foldwise.report.style import FONT, INK
from foldwise.report.trimming import name_room

_BLUES = sns.color_palette("Blues", as_cmap=True)
_SHADES = {
    "diverging": sns.color_palette("vlag", as_cmap=True),
    # Spent on small shares, so that rare confusions show.
    "share": ListedColormap(_BLUES(np.linspace(0, 1, 1000) ** 0.5)),
    # Never white, which is a blank.
    "rank": ListedColormap(_BLUES(np.linspace(0.95, 0.1, 256))),
}
_MARKERS = {
    "row": ("<", "white", 4),
    "column": ("^", INK, 4),
    "best": ("*", "white", 7.5),
    "shortlist": ("o", "white", 3.5),
}
_MOST_TEXTS = 56
"""Where there are marks to stand in for them."""
_SCALE_STEPS = 16
_LONGEST_UPRIGHT = 110


def heatmaps(canvas: Canvas, shape: Heatmaps) -> None:
    shades, count = _SHADES[shape.shades], len(shape.matrices)
    for matrix, (left, top, width) in zip(shape.matrices, canvas.facets(count, count), strict=True):
        axes, cell = _matrix(canvas, shape, matrix, (left, top, width - 4))
        texts = np.array(matrix.texts, str)
        fits = shape.shades != "rank" and widest(texts.ravel().tolist()) <= cell[0] - 1
        if fits and not (matrix.marks and (texts != "").sum() > _MOST_TEXTS):
            colours = shades(np.interp(np.nan_to_num(matrix.values), shape.limits, (0, 1)))
            _annotate(axes, texts, on_dark=colours[..., :3].mean(axis=-1) < 0.55)
        elif matrix.marks:
            for mark, marker in _MARKERS.items():
                _mark(axes, cell, np.array(matrix.marks) == mark, *marker)
    _scale(canvas, shades, shape.limits, shape.scale, shape.ends)


def _matrix(
    canvas: Canvas, shape: Heatmaps, matrix: Heatmap, box: tuple[float, float, float]
) -> tuple[Axes, tuple[float, float]]:
    """A labelled heat map in the middle of a box (left, top, width). Returns it with the size of a cell."""
    (left, top, room), labels, title = box, shape.labels, matrix.series
    rows, columns, tallest = len(shape.rows), len(shape.columns), 13 if shape.shades == "rank" else 24
    names = all_fitted(shape.rows, name_room(room))
    margin = widest(names) + 4 + (LINE + 2 if labels else 0)
    level = widest(all_fitted(shape.columns, _LONGEST_UPRIGHT)) + 4
    width = min((room - margin - 2) / columns, max(level, 34) if level * columns < room - margin and level < 65 else 34)
    height = float(np.clip(width, FONT + 1.5, tallest))
    left += margin + (room - margin - width * columns) / 2
    middle = left + width * columns / 2
    if title:
        top = canvas.paragraph(middle, top, room, fitted(title, min(room - margin, width * columns + margin))) + 2
    axes = canvas.axes(left, top, width * columns, height * rows)
    sns.heatmap(
        np.array(matrix.values, float),
        ax=axes,
        cmap=_SHADES[shape.shades],
        vmin=shape.limits[0],
        vmax=shape.limits[1],
        cbar=False,
        xticklabels=False,
        yticklabels=False,
        linewidths=0.4 if width > 6 else 0,
    )
    canvas.row_labels(left - 4, top, height, names)
    bottom = _column_labels(canvas, left, top + height * rows + 3, width, shape.columns)
    if labels:
        canvas.y_label(left - margin, top, height * rows, labels[0])
        canvas.paragraph(middle, bottom + 1, room, labels[1])
    return axes, (width, height)


def _column_labels(canvas: Canvas, left: float, top: float, pitch: float, names: Sequence[str]) -> float:
    """Level if they fit, else upright. Returns their bottom."""
    labels = all_fitted(names, _LONGEST_UPRIGHT)
    is_level = widest(labels) <= pitch - 2
    for place, text in enumerate(labels):
        x = left + (place + 0.5) * pitch
        if is_level:
            canvas.text(x, top + LINE / 2, text, "center")
        else:
            canvas.text(x + 0.3 * FONT, top, text, "right", va="baseline", rotation=90, rotation_mode="anchor")
    bottom = top + (LINE if is_level else widest(labels))
    canvas.reach(bottom)
    return bottom


def _annotate(axes: Axes, texts: Any, on_dark: Any) -> None:
    for row, column in np.argwhere(texts != ""):
        colour = "white" if on_dark[row, column] else INK
        axes.text(column + 0.5, row + 0.5, texts[row, column], color=colour, ha="center", va="center_baseline")


def _mark(axes: Axes, cell: tuple[float, float], where: Any, marker: str, face: str, size: float) -> None:
    rows, columns = np.nonzero(where)
    style: Style = {"markerfacecolor": face, "markeredgecolor": INK, "markeredgewidth": 0.4, "linestyle": "none"}
    axes.plot(columns + 0.5, rows + 0.5, marker=marker, markersize=min(size, 0.75 * min(cell)), **style)


def _scale(canvas: Canvas, shades: Colormap, limits: tuple[float, float], title: str, ends: tuple[str, str]) -> None:
    """The colour scale, at the foot of the canvas."""
    low, high = f"{ends[0]}  {tick_label(limits[0])}", f"{tick_label(limits[1])}  {ends[1]}"
    half = min(50, canvas.width / 2 - EDGE - 4 - max(text_width(low), text_width(high)))
    middle, y = canvas.width / 2, canvas.bottom + LINE
    edges = np.linspace(middle - half, middle + half, _SCALE_STEPS + 1)
    for step in range(_SCALE_STEPS):
        canvas.line(
            [edges[step], edges[step + 1] + 0.3], [y, y], color=shades((step + 0.5) / _SCALE_STEPS), linewidth=6
        )
    canvas.text(middle - half - 4, y, low.strip(), "right")
    canvas.text(middle + half + 4, y, high.strip())
    canvas.paragraph(middle, y + 5, canvas.width, title)
