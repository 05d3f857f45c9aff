"""A figure at print size, laid out once, in points from its top left corner."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import Formatter, MaxNLocator
from matplotlib.transforms import Affine2D

from foldwise.report.names import printable
from foldwise.report.style import FONT, Look
from foldwise.settings.figures import Figures

LINE = 10.0
"""The height of a line of text."""
EDGE = 3.0
AXIS = 27.0
"""The room that an x axis takes, with its label."""
Y_AXIS = 39.0
MUTED, FAINT = "0.4", "0.82"
_SAMPLE = 22.0
Style = dict[str, Any]
LegendEntry = tuple[str, str, Style]
"""A name in a legend, a remark beside it, and the style of its line."""


def point_style(look: Look) -> Style:
    size = {"*": 6.5, "s": 3.8, "D": 3.5}.get(look.marker, 4.5)
    return {"color": look.colour, "marker": look.marker, "markersize": size, "linestyle": "none"}


def line_style(look: Look) -> Style:
    style = point_style(look)
    return style | {"linestyle": (0, look.dashes) if look.dashes else "-", "markersize": 0.75 * style["markersize"]}


def text_width(text: str) -> float:
    return _text_width(text, tuple(rcParams["font.family"]))


@cache
def _text_width(text: str, family: tuple[str, ...]) -> float:
    font = FontProperties(family=list(family), size=FONT)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]) if text else 0.0


def widest(texts: Sequence[str]) -> float:
    return max(map(text_width, texts), default=0.0)


def fitted(name: object, room: float) -> str:
    """A name that fits the room, with its middle left out if need be."""
    text = whole = printable(name)
    kept = min(len(whole), int(len(whole) * room / max(text_width(whole), 1)) + 1)
    while text_width(text) > room and kept > 2:
        kept -= 1
        text = f"{whole[: kept - kept // 2]}…{whole[len(whole) - kept // 2 :]}"
    return text


def all_fitted(names: Sequence[object], room: float) -> list[str]:
    """Names that fit the room. Those that shortening makes alike are numbered in alphabetical order."""
    short = {str(name): fitted(name, room) for name in names}
    labels = []
    for name in map(str, names):
        alike = sorted(other for other in short if short[other] == short[name])
        suffix = f" #{alike.index(name) + 1}"
        labels.append(short[name] if len(alike) == 1 else fitted(name, room - text_width(suffix)) + suffix)
    return labels


def wrapped(text: str, room: float) -> list[str]:
    lines: list[str] = []
    for word in printable(text).split():
        if lines and text_width(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(fitted(word, room))
    return lines


class Canvas:
    """Matplotlib's layout engines and legends measure every label again for each format; this measures once."""

    def __init__(self, style: Figures, looks: dict[str, Look]) -> None:
        self.width = width = style.millimetres / 25.4 * 72
        self.style, self.is_wide = style, style.is_wide
        self.looks = looks
        self.bottom = EDGE
        """How far down the canvas is filled."""
        self.figure = Figure((width / 72, width / 72))
        self._downward = Affine2D()
        self._points = self._downward + self.figure.dpi_scale_trans
        self._boxes: list[tuple[Axes, float, float, float, float]] = []

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1))
        self._boxes.append((axes, left, top, width, height))
        self.reach(top + height)
        # A fixed place spares the search for one at every drawing.
        axes.xaxis.set_label_coords(0.5, 0)
        axes.yaxis.set_label_coords(0, 0.5)
        for axis, length, room in ((axes.xaxis, width, 42), (axes.yaxis, height, 26)):
            axis.set_major_locator(MaxNLocator(int(np.clip(length // room, 3, 7)), steps=[1, 2, 2.5, 5, 10]))
            axis.set_major_formatter(_EvenDecimals())
        return axes

    def text(self, x: float, y: float, text: str, ha: str = "left", **style: Any) -> None:
        """A line of text whose middle is at the height `y`."""
        if "rotation" not in style:
            y, style = y + 0.35 * FONT, {"va": "baseline", **style}
        self.figure.text(x, y, text, transform=self._points, ha=ha, **style)

    def paragraph(self, middle: float, top: float, room: float, text: str, **style: Any) -> float:
        """Centred lines of text. Returns their bottom."""
        middle = float(np.clip(middle, *self._reach_of(min(room, text_width(printable(text))))))
        for line in wrapped(text, room):
            self.text(middle, top + LINE / 2, line, "center", **style)
            top += LINE
        self.reach(top)
        return top

    def _reach_of(self, width: float) -> tuple[float, float]:
        return EDGE + width / 2, self.width - EDGE - width / 2

    def line(self, x: Sequence[float], y: Sequence[float], **style: Any) -> None:
        self.figure.add_artist(Line2D(x, y, transform=self._points, **style))

    def x_label(self, middle: float, axes_bottom: float, text: str, room: float | None = None) -> float:
        return self.paragraph(middle, axes_bottom + AXIS - LINE - 2, room or self.width - 2 * EDGE, text)

    def y_label(self, left: float, top: float, height: float, text: str) -> None:
        self.text(left + LINE / 2, top + height / 2, fitted(text, height + 10), "center", va="center", rotation=90)

    def row_labels(self, right: float, top: float, pitch: float, labels: Sequence[str], **style: Any) -> None:
        for row, text in enumerate(labels):
            self.text(right, top + (row + 0.5) * pitch, text, "right", **style)

    def legend(
        self, entries: Sequence[LegendEntry], left: float = EDGE, top: float = 0, width: float = 0, columns: int = 0
    ) -> None:
        """By default across the foot of the canvas, in as many columns as fit."""
        top, width = top or self.bottom + 4, width or self.width - EDGE - left
        names, remarks, styles = zip(*entries, strict=True)
        beside = _SAMPLE + 4 + (widest(remarks) + 6 if any(remarks) else 0)
        labels = all_fitted(names, width - beside)
        pitch = beside + widest(labels) + 12
        rows = -(-len(entries) // (columns or max(int((width + 12) // pitch), 1)))
        for place, (text, remark, style) in enumerate(zip(labels, remarks, styles, strict=True)):
            x, y = left + place // rows * pitch, top + (place % rows + 0.5) * LINE
            self.line([x, x + _SAMPLE / 2, x + _SAMPLE], [y] * 3, **(style | {"markevery": [1]}))
            self.text(x + _SAMPLE + 4, y, text)
            if remark:
                self.text(x + pitch - 12, y, remark, "right", color=MUTED)
        self.reach(top + rows * LINE)

    def facets(self, count: int, columns: int) -> Iterator[tuple[float, float, float]]:
        """The left, top and width of each facet. A row starts below all that has been put on the canvas."""
        width = (self.width - 2 * EDGE) / columns
        top = self.bottom
        for place in range(count):
            if place and place % columns == 0:
                top = self.bottom + 6
            yield EDGE + place % columns * width, top, width

    def reach(self, y: float) -> None:
        self.bottom = max(self.bottom, y)

    def finish(self) -> Figure:
        height = self.bottom + EDGE
        self.figure.set_size_inches(self.width / 72, height / 72)
        self._downward.scale(1, -1).translate(0, height).scale(1 / 72)
        for axes, left, top, width, tall in self._boxes:
            axes.set_position((left / self.width, 1 - (top + tall) / height, width / self.width, tall / height))
        return self.figure


class _EvenDecimals(Formatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return tick_label(x)

    def format_ticks(self, values: list[float]) -> list[str]:
        labels = list(map(tick_label, values))
        if any("e" in label for label in labels):
            return labels
        places = max((len(label.partition(".")[2]) for label in labels), default=0)
        return [f"{round(value, places) + 0.0:.{places}f}".replace("-", "−") for value in values]


def tick_label(value: float, _: object = None) -> str:
    """At most about six characters, so that the room for an axis is known before it is drawn."""
    if abs(value) >= 1e5 or 0 < abs(value) < 1e-4:
        digits, exponent = f"{value:.2e}".split("e")
        text = "0" if abs(value) < 1e-15 else f"{float(digits):g}e{int(exponent)}"
    else:
        text = f"{value + 0.0:.5g}"
    return text.replace("-", "−")
