"""The table of participants."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any

from foldwise.report import rounding
from foldwise.report.display_table import NOTHING, Column, Entry, texts
from foldwise.report.results import text_of
from foldwise.report.sections.section import Section, View
from foldwise.settings.datasets import Summary

_MISSING = "(missing)"

Line = tuple[str, str]
"""A variable, and its level or nothing."""


def sections(view: View) -> Iterator[Section]:
    table, summary = view.results.table("participants"), view.dataset.summary
    rows: list[Any] = list(table[table["dataset"] == view.dataset.name].itertuples())
    if not rows:
        return
    caption = (
        "A category has its rows, and their share of those with a value. A number has its median, and the range of its "
        "middle half." + " Case weights play no part here." * bool(summary.weights)
    )
    overall = [row for row in rows if text_of(row.by) != summary.site]
    tables = [view.table("participants", "Participants", caption, _columns(overall, summary))]
    if by_site := [row for row in rows if text_of(row.by) == summary.site and row.variable != summary.site]:
        columns = _columns(by_site, summary)
        tables.append(view.table("participants", "Participants by site", caption, columns, "participants_by_site"))
    yield Section("participants", "Who is in the data", tables, is_folded=True)


def _columns(rows: Sequence[Any], summary: Summary) -> list[Column]:
    """A column for each part of the rows."""
    parts: dict[str, dict[Line, Entry]] = {}
    levels: dict[str, dict[str, None]] = {}
    places: dict[str, int] = {}
    for row in rows:
        by, variable, level = text_of(row.by), text_of(row.variable), text_of(row.level)
        title = row.part if by == summary.site else f"{by}: {row.part}" if by else row.part.capitalize()
        entries = parts.setdefault(title, {("Rows", ""): Entry(f"{row.rows:,}", True)})
        levels.setdefault(variable, {})[level] = None
        entries.setdefault((variable, _MISSING), Entry(f"{row.missing:,}", True))
        if level and by != variable:
            entries[variable, level] = Entry(f"{row.count:,}", True, f"{row.share:.0%}" * (row.share >= 0))
        elif not level and row.count:
            values = row.median, row.low_quartile, row.high_quartile
            usual = 0 if all(value % 1 == 0 for value in values) else max(rounding.decimals(values), 0)
            is_date = variable in summary.details.get("dates", ())
            entries[variable, level] = _quartiles(values, None if is_date else places.setdefault(variable, usual))
    gaps = {text_of(row.variable) for row in rows if row.missing}
    lines = [("Rows", "")]
    lines += [(each, level) for each, own in levels.items() for level in (*own, *[_MISSING] * (each in gaps))]
    return [
        ("Variable", texts(variable for variable, _ in lines)),
        ("Level", texts(level for _, level in lines)),
        *((title, [entries.get(line, NOTHING) for line in lines]) for title, entries in parts.items()),
    ]


def _quartiles(values: Sequence[float], places: int | None) -> Entry:
    """Without `places`, the values are dates."""
    median, low, high = (
        str(date(1970, 1, 1) + timedelta(math.floor(value))) if places is None else rounding.number(value, places)
        for value in values
    )
    return Entry(median, True, f"{low} to {high}")
