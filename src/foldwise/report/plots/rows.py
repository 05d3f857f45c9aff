"""Figures with labelled rows."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from foldwise.report.plots.canvas import (
    EDGE,
    MUTED,
    Canvas,
    LegendEntry,
    Style,
    all_fitted,
    point_style,
    tick_label,
    widest,
)
from foldwise.report.shapes import Dot, Dots, Numbers, Records, distinct
from foldwise.report.style import COLOURS, INK, series_looks

_REFERENCE: Style = {"color": MUTED, "linewidth": 0.6, "linestyle": (0, (3, 2))}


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


def dots(canvas: Canvas, shape: Dots) -> None:
    rows, facets, series = (distinct(shape.dots, field) for field in ("row", "facet", "series"))
    looks = series_looks(series, canvas.looks)
    is_dodged = len({(dot.row, dot.facet) for dot in shape.dots}) < len(shape.dots)
    is_single = facets == [""]
    titles = [shape.axis] if is_single else all_fitted(facets, 80 if len(facets) > 1 else canvas.width / 2)
    remarks = [dot.remark for dot in shape.dots] if is_single and not is_dodged else []
    all_axes = _row_axes(canvas, rows, titles if shape.axis else facets, remarks, max(1, 0.5 * len(series) * is_dodged))
    for axes, facet in zip(all_axes, facets, strict=True):
        own = [dot for dot in shape.dots if dot.facet == facet]
        _background(axes, shape, len(rows), is_dodged)
        if facet in shape.logarithmic:
            own = [dot for dot in own if dot.value > 0]
            log_axis(axes, [dot.value for dot in own], ticks=3 if canvas.is_wide else 2)
        elif shape.axis and not is_single:
            axes.update_datalim([(end, 0) for end in _ends(shape.dots)], updatey=False)
        y = [
            rows.index(dot.row) + is_dodged * 0.8 * ((series.index(dot.series) + 0.5) / len(series) - 0.5)
            for dot in own
        ]
        colours = [looks[dot.series].colour for dot in own]
        axes.hlines(y, [dot.low for dot in own], [dot.high for dot in own], colors=colours, linewidth=1.1)
        for dot, height, colour in zip(own, y, colours, strict=True):
            face = "white" if dot.hollow else colour
            axes.plot(dot.value, height, **point_style(looks[dot.series]), markerfacecolor=face)
    if shape.axis and not is_single:
        canvas.paragraph(canvas.width / 2, canvas.bottom + 2, canvas.width - 2 * EDGE, shape.axis)
    filled = {dot.series for dot in shape.dots if not dot.hollow}
    faces = {name: {"markerfacecolor": looks[name].colour if name in filled else "white"} for name in series}
    entries: list[LegendEntry] = [(name, "", point_style(looks[name]) | faces[name]) for name in series if is_dodged]
    if entries := entries + [(shape.reference_name, "", _REFERENCE)] * bool(shape.reference_name):
        canvas.legend(entries)


def _ends(dots: Sequence[Dot]) -> tuple[float, float]:
    values = [(dot.value, dot.low, dot.high) for dot in dots]
    return np.nanmin(values), np.nanmax(values)


def _background(axes: Axes, shape: Dots, rows: int, is_striped: bool) -> None:
    if is_striped:
        for row in range(0, rows, 2):
            axes.axhspan(row - 0.5, row + 0.5, color="0.96", linewidth=0, zorder=0)
    else:
        axes.hlines(range(rows), 0, 1, transform=axes.get_yaxis_transform(), color="0.92", linewidth=0.5, zorder=0.6)
    if shape.margin:
        axes.axvspan(-shape.margin, shape.margin, color="0.9", linewidth=0, zorder=0.4)
    if shape.reference is not None:
        axes.axvline(shape.reference, **_REFERENCE)


def log_axis(axes: Axes, values: Numbers, name: str = "x", ticks: int = 4) -> None:
    """Around the positive values, and wide enough for two powers of ten."""
    values = [value for value in values if value > 0]
    low, high = np.log10([min(values) / 1.5, max(values) * 1.5]) if values else (0, 1)
    if high - low < 2:
        low, high = np.floor(low), np.ceil(high)
    axes.set(**{f"{name}lim": (10.0**low, 10.0**high), f"{name}scale": "log"})
    axis = getattr(axes, f"{name}axis")
    axis.set_major_locator(LogLocator(numticks=ticks))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(tick_label))


def records(canvas: Canvas, shape: Records) -> None:
    (axes,) = _row_axes(canvas, [row[0] for row in shape.rows], ["Datasets"])
    axes.grid(False)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    table = np.array([row[1:] for row in shape.rows], float)
    shades = {"wins": (COLOURS[0], "white"), "ties": ("0.92", INK), "losses": (COLOURS[1], INK)}
    start = np.zeros(len(table))
    for counts, (colour, ink) in zip(table.T, shades.values(), strict=True):
        some = np.flatnonzero(counts)
        axes.barh(some, counts[some], 0.8, start[some], color=colour, linewidth=0)
        for row in some[counts[some] > table.sum(axis=1).max() / 25]:
            axes.text(start[row] + counts[row] / 2, row, f"{counts[row]:.0f}", color=ink, ha="center", va="center")
        start += counts
    canvas.legend([(outcome, "", {"color": colour, "linewidth": 6}) for outcome, (colour, _) in shades.items()])
