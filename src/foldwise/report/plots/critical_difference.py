"""The critical-difference diagram (Demšar 2006), with groups from pairwise tests."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from foldwise.report.plots.canvas import (
    EDGE,
    LINE,
    MUTED,
    Canvas,
    all_fitted,
    point_style,
    text_width,
    widest,
)
from foldwise.report.shapes import RankDiagram
from foldwise.report.style import INK

_BAR_PITCH = 4.5
_LEAST_PER_RANK = 3.5


def diagram(canvas: Canvas, shape: RankDiagram) -> None:
    models, ranks, groups = shape.models, shape.ranks, shape.groups
    count, half = len(models), -(-len(models) // 2)
    rank_room = text_width(f" {count}.0") + 2
    labels = all_fitted(models, (0.3 if canvas.is_wide else 0.34) * canvas.width - rank_room)
    left = EDGE + widest(labels[:half]) + rank_room + 10
    right = canvas.width - EDGE - widest(labels[half:]) - rank_room - 10
    if right - left < _LEAST_PER_RANK * count:  # All names go to the left, which leaves the axis more room.
        half, labels = count, all_fitted(models, 0.45 * canvas.width - rank_room)
        left, right = EDGE + widest(labels) + rank_room + 10, canvas.width - EDGE - 6

    def x(rank: float) -> float:
        return float(np.interp(rank, (1, count), (left, right)))

    canvas.paragraph((left + right) / 2, EDGE, canvas.width, "Mean rank (1 is best)")
    axis = EDGE + 2.5 * LINE
    canvas.line([left, right], [axis, axis], color=INK, linewidth=0.6)
    ticks = MaxNLocator(max(int((right - left) // 20), 1), integer=True).tick_values(1, count)
    for tick in (1, *(tick for tick in ticks if x(tick) > left + 10 and tick <= count)):
        canvas.line([x(tick)] * 2, [axis - 3, axis], color=INK, linewidth=0.6)
        canvas.text(x(tick), axis - 9, f"{tick:.0f}", "center")

    for place, (first, last) in enumerate(groups):
        y = axis + 8 + place * _BAR_PITCH
        canvas.line([x(ranks[first]) - 1.5, x(ranks[last]) + 1.5], [y, y], color=INK, linewidth=2, zorder=3)
    top = axis + 14 + len(groups) * _BAR_PITCH
    for place, (model, text, rank) in enumerate(zip(models, labels, ranks, strict=True)):
        side, row, end = (-1, place, left - 6) if place < half else (1, count - 1 - place, right + 6)
        y, look, align = top + row * (LINE + 1), canvas.looks[model], "right" if side < 0 else "left"
        canvas.line([x(rank), x(rank), end], [axis, y, y], color=look.colour, linewidth=0.7)
        canvas.line([x(rank)], [axis], **point_style(look), zorder=4)
        canvas.text(end + 3 * side, y, f"{rank:.1f}", align, color=MUTED)
        canvas.text(end + (3 + rank_room) * side, y, text, align)
        canvas.reach(y + LINE / 2)
