"""A table as it is shown."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from foldwise.report import rounding
from foldwise.report.results import text_of

MARKS = "Bold marks the best, and underlining each model that the test does not tell from it."
_P_VALUES = ("p", "p_holm", "p_classic")


class Cell(NamedTuple):
    text: str
    value: float | None = None
    """What it sorts by; None for text."""
    interval: str = ""
    mark: str = ""
    """`best` or `tied`."""


@dataclass(frozen=True)
class DisplayTable:
    table: str
    """The table of the report that holds its numbers in full."""
    name: str
    """The stem of its LaTeX file."""
    title: str
    caption: str
    columns: Sequence[tuple[str, Sequence[Cell]]]
    notes: Sequence[str] = ()

    @property
    def header(self) -> list[tuple[str, bool]]:
        """Each column's title, and whether it holds numbers."""
        return [(title, holds_numbers(cells)) for title, cells in self.columns]

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(cells for _, cells in self.columns), strict=True))


def holds_numbers(cells: Sequence[Cell]) -> bool:
    return cells[0].value is not None


def texts(values: Sequence[object]) -> list[Cell]:
    return [Cell(text_of(value)) for value in values]


def p_values(values: Sequence[float]) -> list[Cell]:
    return [Cell(rounding.p_value(p), p) for p in values]


def numbers(values: Sequence[float], places: int | None = None, sign: str = "") -> list[Cell]:
    if places is None:
        places = 0 if all(value % 1 == 0 or math.isnan(value) for value in values) else rounding.decimals(values)
    return [Cell(rounding.number(value, places, sign), value) for value in values]


def with_intervals(triples: Iterable[Sequence[float]], places: int, sign: str = "+") -> list[Cell]:
    """From each value and the two ends of its interval."""
    return [
        Cell(rounding.number(value, places, sign), value, rounding.interval(low, high, places))
        for value, low, high in triples
    ]


def plain(rows: pd.DataFrame, titles: Mapping[str, str]) -> list[tuple[str, list[Cell]]]:
    """The named columns that hold anything, each written as its type asks."""
    columns = []
    for column, title in titles.items():
        values = rows[column]
        if not pd.api.types.is_numeric_dtype(values):
            cells = texts(values.tolist())
        else:
            cells = (p_values if column in _P_VALUES else numbers)(values.astype(float).tolist())
        if any(cell.text not in ("", rounding.MISSING) for cell in cells):
            columns.append((title, cells))
    return columns
