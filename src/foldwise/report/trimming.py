"""Cut a figure down to what fits at print size, and say what that leaves out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from foldwise.report.shapes import Clouds, Dots, Heatmap, Heatmaps, Lines, Shape, distinct
from foldwise.report.style import FONT
from foldwise.settings.figures import Figures

LINES_PER_FACET = 8
_LINES_BY_CLASS = 5
_CLOUDS = 6


def trimmed(shape: Shape, style: Figures) -> tuple[Shape, str]:
    """The shape, and sentences for its caption."""
    match shape:
        case Dots():
            return _dots(shape, style)
        case Lines():
            return _lines(shape, style)
        case Clouds():
            return replace(shape, clouds=shape.clouds[:_CLOUDS]), only(_CLOUDS, len(shape.clouds), "first models")
        case Heatmaps():
            return _heatmaps(shape, style)
    return shape, ""


def only(shown: int, count: int, what: str) -> str:
    return f" It shows the {shown} {what}, of {count}." if shown < count else ""


def most_lines(style: Figures) -> int:
    """How many models one figure shows in colour."""
    return LINES_PER_FACET * (6 if style.is_wide else 2)


def name_room(room: float) -> float:
    return min(0.36 * room, 130)


def _dots(shape: Dots, style: Figures) -> tuple[Dots, str]:
    facets = distinct(shape.dots, "facet")
    if any(dot.facet != dot.series for dot in shape.dots):
        return shape, ""
    kept = facets[: 4 if style.is_wide else 2]
    dots = [dot for dot in shape.dots if dot.facet in kept]
    return replace(shape, dots=dots), only(len(kept), len(facets), "first models")


def _lines(shape: Lines, style: Figures) -> tuple[Lines, str]:
    models = distinct(shape.lines, "series")
    if len(distinct(shape.lines, "facet")) > 1:
        lines = [line for line in shape.lines if line.series in models[:_LINES_BY_CLASS]]
        return replace(shape, lines=lines), only(_LINES_BY_CLASS, len(models), "best models")
    note = " The band is that of a panel's first model." * any(len(line.low) for line in shape.lines)
    if len(models) > LINES_PER_FACET:
        note += " The models are shared out over panels, best first, each with the others in grey."
    if (rest := len(models) - most_lines(style)) > 0:
        note += f" The last {rest} are in grey only."
    return shape, note


def _heatmaps(shape: Heatmaps, style: Figures) -> tuple[Heatmaps, str]:
    kept = set((shape.priority or shape.columns)[: _most_columns(style, shape.rows)])
    columns = [place for place, name in enumerate(shape.columns) if name in kept]
    rows = columns if shape.rows == shape.columns else list(range(len(shape.rows)))
    count = (3 if len(columns) <= 3 else 2 if len(columns) <= 8 else 1) if style.is_wide else 1

    def cut(cells: Sequence[Sequence[Any]]) -> list[list[Any]]:
        return [[cells[row][column] for column in columns] for row in rows] if cells else []

    matrices = [
        Heatmap(cut(each.values), cut(each.texts), cut(each.marks), each.series) for each in shape.matrices[:count]
    ]
    note = only(count, len(shape.matrices), "first models")
    note += only(len(columns), len(shape.columns), "columns that matter most")
    names = {"rows": [shape.rows[row] for row in rows], "columns": [shape.columns[column] for column in columns]}
    return replace(shape, matrices=matrices, rows=names["rows"], columns=names["columns"], priority=()), note


def _most_columns(style: Figures, rows: Iterable[str]) -> int:
    """How many columns fit beside rows with these names, each wide enough for a label."""
    room = style.millimetres / 25.4 * 72
    return int((room - 28 - min(name_room(room), 0.7 * FONT * max(map(len, rows)))) / (FONT + 0.6))
