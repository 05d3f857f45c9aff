"""What a figure shows, as plain records. `plots/` draws each for a paper, and `templates/charts.js` on the page.

Where a mark's `series` is a model's name, it takes that model's look, and the page hides it with that model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from typing import Literal, NamedTuple

Numbers = Sequence[float]
Limits = tuple[float, float] | None


class Dot(NamedTuple):
    row: str
    value: float
    low: float = nan
    high: float = nan
    series: str = ""
    facet: str = ""
    hollow: bool = False
    remark: str = ""
    """Its numbers as the tables write them."""


@dataclass(frozen=True)
class Dots:
    """Labelled rows of dots with intervals, as in a forest plot."""

    dots: Sequence[Dot]
    axis: str = ""
    """What the facets' common scale measures. Without it, each facet has its own scale, and its name is the title."""
    reference: float | None = None
    reference_name: str = ""
    margin: float | None = None
    """Half the width of a grey band around zero."""
    logarithmic: Sequence[str] = ()
    """The facets on such a scale."""


class Line(NamedTuple):
    series: str
    x: Numbers
    y: Numbers
    low: Numbers = ()
    high: Numbers = ()
    """With `low`, a band around `y`."""
    facet: str = ""
    remark: str = ""


@dataclass(frozen=True)
class Lines:
    """A line for each model, best first. Facets are classes, the most telling first."""

    lines: Sequence[Line]
    labels: tuple[str, str]
    limits: tuple[Limits, Limits] = (None, None)
    diagonal: bool = False
    """Both axes have one range, with a line where x = y."""
    guides: Sequence[Line] = ()
    hull: Line | None = None
    ring: tuple[float, float] | None = None
    """The operating point."""
    logarithmic: bool = False


@dataclass(frozen=True)
class Clouds:
    """A facet of points for each model, all on the same scales."""

    clouds: Sequence[Line]
    labels: tuple[str, str]
    zero: bool = False


@dataclass(frozen=True)
class AgainstTime:
    """A point for each model, against its seconds. Measured times are never on the page, so this is for paper only."""

    points: Sequence[tuple[str, float, float]]
    labels: tuple[str, str]


class Heatmap(NamedTuple):
    values: Sequence[Numbers]
    """What sets each cell's shade."""
    texts: Sequence[Sequence[str]]
    marks: Sequence[Sequence[str]] = ()
    """A key of `MARKS` or nothing for each cell, which stands in where the texts do not fit."""
    series: str = ""


MARKS = {"row": "◀", "column": "▲", "best": "★", "shortlist": "●"}


@dataclass(frozen=True)
class Heatmaps:
    """Matrices with the same rows and columns."""

    matrices: Sequence[Heatmap]
    rows: Sequence[str]
    columns: Sequence[str]
    shades: Literal["diverging", "share", "rank"]
    limits: tuple[float, float]
    scale: str
    ends: tuple[str, str] = ("", "")
    labels: tuple[str, str] | None = None
    """The titles of the rows and of the columns."""
    of_models: bool = True
    """Whether the rows are models."""
    priority: Sequence[str] = ()
    """The columns, in the order in which to keep them where not all fit. By default, as they stand."""


@dataclass(frozen=True)
class Records:
    """Stacked bars, from each row's label, wins, ties and losses."""

    rows: Sequence[tuple[str, int, int, int]]


@dataclass(frozen=True)
class RankDiagram:
    """Models by rising mean rank, and the first and last place of each run of models that no test tells apart."""

    models: Sequence[str]
    ranks: Numbers
    groups: Sequence[tuple[int, int]]


Shape = Dots | Lines | Clouds | AgainstTime | Heatmaps | Records | RankDiagram


@dataclass(frozen=True)
class FigureSpec:
    name: str
    """The stem of its files."""
    title: str
    caption: str
    """How to read it. Like the title, it holds no measured time."""
    shape: Shape
    has_files: bool = True
    """False for one that is only on the page."""

    @property
    def is_timed(self) -> bool:
        """Whether it shows measured times, and so stays off the page, which is the same on every run."""
        return self.name.startswith("timings")


def distinct(marks: Sequence[Dot] | Sequence[Line], field: str) -> list[str]:
    return list(dict.fromkeys(getattr(mark, field) for mark in marks))
