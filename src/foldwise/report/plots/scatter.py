"""Figures of points."""

from foldwise.report.plots.canvas import EDGE, LINE, MUTED, Y_AXIS, Canvas, Style, all_fitted, point_style
from foldwise.report.plots.rows import log_axis
from foldwise.report.shapes import AgainstTime, Clouds, distinct

_MOST_AS_VECTORS = 1300


def clouds(canvas: Canvas, shape: Clouds) -> None:
    models, labels = distinct(shape.clouds, "series"), shape.labels
    columns = min(len(models), 3 if canvas.is_wide else 2)
    pitch = (canvas.width - 2 * EDGE - Y_AXIS) / columns
    width = pitch - 12
    height = min(0.85 * width, 150)
    corners = [(end(cloud.x), end(cloud.y)) for cloud in shape.clouds for end in (min, max)]
    for place, (cloud, title) in enumerate(zip(shape.clouds, all_fitted(models, width), strict=True)):
        left, top = EDGE + Y_AXIS + place % columns * pitch, EDGE + LINE + place // columns * (height + LINE + 8)
        axes = canvas.axes(left, top, width, height)
        axes.tick_params(labelleft=place % columns == 0, labelbottom=place + columns >= len(models))
        axes.update_datalim(corners)
        canvas.text(left + width / 2, top - LINE / 2 - 1, title, "center")
        if shape.zero:
            axes.axhline(0, color=MUTED, linewidth=0.6, zorder=3)
        dots: Style = {"marker": "o", "markersize": 2.2, "markeredgewidth": 0, "linestyle": "none", "alpha": 0.55}
        colour = canvas.looks[cloud.series].colour
        axes.plot(cloud.x, cloud.y, color=colour, rasterized=len(cloud.x) > _MOST_AS_VECTORS, **dots)
    canvas.y_label(EDGE, EDGE + LINE, canvas.bottom - EDGE - LINE, labels[1])
    canvas.x_label((canvas.width + Y_AXIS) / 2, canvas.bottom, labels[0])


def against_time(canvas: Canvas, shape: AgainstTime) -> None:
    points, labels = shape.points, shape.labels
    is_beside = canvas.is_wide and len(points) <= 20
    width = (0.66 if is_beside else 1) * canvas.width - Y_AXIS - 2 * EDGE - 12
    height = min(0.75 * width, 190)
    axes = canvas.axes(EDGE + Y_AXIS, EDGE + 2, width, height)
    axes.grid(True)
    log_axis(axes, [x for _, x, _ in points], ticks=int(width // 35))
    entries = [(model, "", point_style(canvas.looks[model])) for model, _, _ in points]
    for (_, _, style), (_, x, y) in zip(entries, points, strict=True):
        axes.plot(x, y, **style)
    canvas.y_label(EDGE, EDGE, height, labels[1])
    canvas.x_label(EDGE + Y_AXIS + width / 2, EDGE + 2 + height, labels[0])
    if is_beside:
        canvas.legend(entries, EDGE + Y_AXIS + width + 14, EDGE, columns=1)
    else:
        canvas.legend(entries)
