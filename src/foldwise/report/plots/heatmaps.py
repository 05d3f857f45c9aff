"""Figures of matrices."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, ListedColormap

from foldwise.report.plots.canvas import (
    EDGE,
    FONT,
    INK,
    LINE,
    Canvas,
    Style,
    all_fitted,
    fitted,
    text_width,
    tick_label,
    widest,
)
from foldwise.settings.figures import Figures

_DIVERGING = sns.color_palette("vlag", as_cmap=True)
_SEQUENTIAL = sns.color_palette("Blues", as_cmap=True)
_FROM_SMALL = ListedColormap(_SEQUENTIAL(np.linspace(0, 1, 1000) ** 0.5))
"""Spends its shades on small shares, so that rare confusions show."""
_MOST_COUNTS = 120
_MOST_Z = 56
_SCALE_STEPS = 16
_LONGEST_UPRIGHT = 110


def most_columns(style: Figures, names: Iterable[str]) -> int:
    """How many columns fit beside rows with these names, each wide enough for a label."""
    room = style.millimetres / 25.4 * 72
    return int((room - 28 - min(_name_room(room), 0.7 * FONT * max(map(len, names)))) / (FONT + 0.6))


def _name_room(room: float) -> float:
    return min(0.36 * room, 130)


def mcnemar(canvas: Canvas, z: pd.DataFrame, significant: pd.DataFrame) -> None:
    """Models × models, where z is negative if the row's model errs less."""
    values = z.to_numpy(float)
    axes, cell = _matrix(canvas, z, (EDGE, EDGE, canvas.width - 2 * EDGE), _DIVERGING, (-5, 5))
    marked = significant.to_numpy(bool)
    texts = [[f"{value + 0.0:.1f}".replace("-", "−") for value in row] for row in values]
    stars = np.where(marked, "*", "")
    defined = ~np.isnan(values)
    if defined.sum() > _MOST_Z or not _annotate(axes, cell, np.char.add(texts, stars), defined, np.abs(values) > 3.2):
        for marker, where in (("<", marked & (values < 0)), ("^", marked & (values > 0))):
            _mark(axes, cell, where, marker, "white" if marker == "<" else INK)
    _scale(canvas, _DIVERGING, (-5, 5), "McNemar's z", ("row errs less", "column errs less"))


def confusion(
    canvas: Canvas, counts: Sequence[pd.DataFrame], totals: Sequence[Sequence[float]], models: list[str]
) -> None:
    """For each model, true × predicted classes, and the rows of each true class."""
    for matrix, total, model, (left, top, width) in zip(
        counts, totals, models, canvas.facets(len(models), len(models)), strict=True
    ):
        shares = matrix.div(np.where(np.equal(total, 0), 1, total), axis=0)
        axes, cell = _matrix(canvas, shares, (left, top, width - 4), _FROM_SMALL, (0, 1), model, ("True", "Predicted"))
        values = matrix.to_numpy(float)
        texts = [
            [f"{value:.0f}" if value >= 10 or value % 1 == 0 else f"{value:.1f}" for value in row] for row in values
        ]
        least = np.sort(values, axis=None)[-_MOST_COUNTS] if values.size > _MOST_COUNTS else 0
        _annotate(
            axes, cell, np.array(texts), (values > max(least, 0.05)) | (len(matrix) < 5), shares.to_numpy() > 0.36
        )
    _scale(canvas, _FROM_SMALL, (0, 1), "Share of the true class")


def ranks(canvas: Canvas, rank: pd.DataFrame, tied: pd.DataFrame) -> None:
    """Models × datasets."""
    worst = max(len(rank), 2)
    shades = ListedColormap(_SEQUENTIAL(np.linspace(0.95, 0.1, 256)))  # Never white, which is a blank.
    axes, cell = _matrix(canvas, rank, (EDGE, EDGE, canvas.width - 2 * EDGE), shades, (1, worst), tallest=13)
    is_best = (rank == rank.min()).to_numpy()
    _mark(axes, cell, is_best, "*", "white", size=7.5)
    _mark(axes, cell, tied.to_numpy(bool) & ~is_best, "o", "white", size=3.5)
    _scale(canvas, shades, (1, worst), "Rank on the dataset", ("best", "worst"))


def _matrix(
    canvas: Canvas,
    values: pd.DataFrame,
    box: tuple[float, float, float],
    shades: Colormap,
    limits: tuple[float, float],
    title: str = "",
    labels: tuple[str, str] | None = None,
    tallest: float = 24,
) -> tuple[Axes, tuple[float, float]]:
    """A labelled heat map in the middle of a box (left, top, width). Returns it with the size of a cell."""
    left, top, room = box
    rows, columns = values.shape
    names = all_fitted(values.index.tolist(), _name_room(room))
    margin = widest(names) + 4 + (LINE + 2 if labels else 0)
    level = widest(all_fitted(values.columns.tolist(), _LONGEST_UPRIGHT)) + 4
    width = min((room - margin - 2) / columns, max(level, 34) if level * columns < room - margin and level < 65 else 34)
    height = float(np.clip(width, FONT + 1.5, tallest))
    left += margin + (room - margin - width * columns) / 2
    middle = left + width * columns / 2
    if title:
        top = canvas.paragraph(middle, top, room, fitted(title, min(room - margin, width * columns + margin))) + 2
    axes = canvas.axes(left, top, width * columns, height * rows)
    sns.heatmap(
        values.to_numpy(float),
        ax=axes,
        cmap=shades,
        vmin=limits[0],
        vmax=limits[1],
        cbar=False,
        xticklabels=False,
        yticklabels=False,
        linewidths=0.4 if width > 6 else 0,
    )
    canvas.row_labels(left - 4, top, height, names)
    bottom = _column_labels(canvas, left, top + height * rows + 3, width, values.columns.tolist())
    if labels:
        canvas.y_label(left - margin, top, height * rows, labels[0])
        canvas.paragraph(middle, bottom + 1, room, labels[1])
    return axes, (width, height)


def _column_labels(canvas: Canvas, left: float, top: float, pitch: float, names: list[str]) -> float:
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


def _annotate(axes: Axes, cell: tuple[float, float], texts: Any, shown: Any, on_dark: Any) -> bool:
    """Write the texts in their cells, if they fit."""
    if widest(texts[shown].tolist()) > cell[0] - 1:
        return False
    for row, column in np.argwhere(shown):
        colour = "white" if on_dark[row, column] else INK
        axes.text(column + 0.5, row + 0.5, texts[row, column], color=colour, ha="center", va="center_baseline")
    return True


def _mark(axes: Axes, cell: tuple[float, float], where: Any, marker: str, face: str, size: float = 4) -> None:
    rows, columns = np.nonzero(where)
    style: Style = {"markerfacecolor": face, "markeredgecolor": INK, "markeredgewidth": 0.4, "linestyle": "none"}
    axes.plot(columns + 0.5, rows + 0.5, marker=marker, markersize=min(size, 0.75 * min(cell)), **style)


def _scale(
    canvas: Canvas, shades: Colormap, limits: tuple[float, float], title: str, ends: tuple[str, str] = ("", "")
) -> None:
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
