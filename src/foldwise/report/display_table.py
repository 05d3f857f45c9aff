"""A table as people read it: rounded and marked, for the page and for LaTeX."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd

from foldwise.report import rounding
from foldwise.report.results import text_of

MARKS = "Bold marks the best, and underlining the others on the shortlist, which may be as good."
_P_VALUES = ("p", "p_holm", "p_classic", "p_adjusted", "p_new")
_P_TITLE = re.compile(r"\bp\b")
_WRAPPED = 0.15
"""The share of a page's width that a column of text needs once it wraps."""


class Entry(NamedTuple):
    text: str
    is_number: bool = False
    interval: str = ""
    mark: str = ""
    """`best`, or `shortlist` for another model on that."""


Column = tuple[str, Sequence[Entry]]
NOTHING = Entry(rounding.MISSING, True)


@dataclass(frozen=True)
class DisplayTable:
    """The page hides a model's rows, by the columns whose title starts with `Model`, and a column that it names."""

    table: str
    """The table of the report that holds its numbers in full."""
    name: str
    """The stem of its LaTeX file."""
    title: str
    caption: str
    columns: Sequence[Column]
    notes: Sequence[str] = ()
    place: Literal["open", "folded", "file"] = "open"
    """On the page, a click away on it, or only in its file."""

    def parts(self, room: float, width: Callable[[Column], float]) -> Iterator[list[Column]]:
        """Runs of columns that fit the room, each after the one or two that name the rows.

        Text stays with the column before it, and a p with the column after it, so that no p loses its verdict.
        """
        columns = list(self.columns)
        if (
            len(columns) < 3
            or sum(width(each) if holds_numbers(each[1]) else _WRAPPED * room for each in columns) <= room
        ):
            yield columns
            return
        leading = 1 if holds_numbers(columns[1][1]) else 2
        runs: list[list[Column]] = []
        for column in columns[leading:]:
            if runs and (not holds_numbers(column[1]) or _P_TITLE.search(runs[-1][-1][0])):
                runs[-1].append(column)
            else:
                runs.append([column])
        beside = columns[:leading]
        for run in runs:
            if len(beside) > leading and sum(map(width, beside + run)) > room:
                yield beside
                beside = columns[:leading]
            beside += run
        yield beside


def holds_numbers(entries: Sequence[Entry]) -> bool:
    return bool(entries) and entries[0].is_number


def texts(values: Iterable[object]) -> list[Entry]:
    return [Entry(text_of(value)) for value in values]


def p_values(values: Iterable[float]) -> list[Entry]:
    return [Entry(rounding.p_value(p), True) for p in values]


def numbers(values: Iterable[float], places: int | None = None, sign: str = "") -> list[Entry]:
    values = list(map(float, values))
    if places is None:
        places = 0 if all(value % 1 == 0 or math.isnan(value) for value in values) else rounding.decimals(values)
    # A large neighbour rounds no digit away that stands before the point.
    return [Entry(rounding.number(value, max(places, 0), sign), True) for value in values]


def with_intervals(triples: Iterable[Sequence[float]], places: int, sign: str = "+") -> list[Entry]:
    """From each value and the two ends of its interval."""
    return [
        Entry(rounding.number(value, places, sign), True, rounding.interval(low, high, places))
        for value, low, high in triples
    ]


def plain(rows: pd.DataFrame, titles: Mapping[str, str]) -> list[Column]:
    """The named columns that hold anything, each written as its type asks."""
    columns: list[Column] = []
    for column, title in titles.items():
        values = rows[column]
        if not pd.api.types.is_numeric_dtype(values):
            entries = texts(values.tolist())
        else:
            entries = (p_values if column in _P_VALUES else numbers)(values.astype(float).tolist())
        if any(entry.text not in ("", rounding.MISSING) for entry in entries):
            columns.append((title, entries))
    return columns
