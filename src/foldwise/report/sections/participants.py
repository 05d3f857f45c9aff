"""The table of participants."""

import math
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from foldwise.report import rounding
from foldwise.report.display_table import NOTHING, Entry, texts
from foldwise.report.results import text_of
from foldwise.report.sections.section import Section, View

_MISSING = "(missing)"


def sections(view: View) -> Iterator[Section]:
    table, summary = view.results.table("participants"), view.dataset.summary
    parts: dict[str, dict[tuple[str, str], Entry]] = {}
    lines: dict[str, dict[str, None]] = {}
    for row in table[table["dataset"] == view.dataset.name].itertuples():
        record: Any = row
        by, variable, level = text_of(record.by), text_of(record.variable), text_of(record.level)
        title = f"{by}: {record.part}" if by else record.part.capitalize()
        entries = parts.setdefault(title, {("Rows", ""): Entry(f"{record.rows:,}", True)})
        lines.setdefault(variable, {})[level] = None
        if by != variable:
            entries[variable, level] = _entry(record, variable in summary.details.get("dates", ()))
            entries[variable, _MISSING] = entries.get((variable, _MISSING), Entry(f"{record.missing:,}", True))
    if not parts:
        return
    gaps = set(table.loc[(table["dataset"] == view.dataset.name) & (table["missing"] > 0), "variable"])
    keys = [("Rows", "")]
    keys += [(each, level) for each, levels in lines.items() for level in (*levels, *[_MISSING] * (each in gaps))]
    columns = [("Variable", texts(each for each, _ in keys)), ("Level", texts(level for _, level in keys))]
    columns += [(title, [entries.get(key, NOTHING) for key in keys]) for title, entries in parts.items()]
    caption = (
        "A category has its rows, and their share of those with a value. A number has its median, and the range of its "
        "middle half." + " Case weights play no part here." * bool(summary.weights)
    )
    yield Section(
        "participants", "Who is in the data", [view.table("participants", "Participants", caption, columns)], True
    )


def _entry(row: Any, is_date: bool) -> Entry:
    if not row.count and not text_of(row.level):
        return NOTHING
    if text_of(row.level):
        return Entry(f"{row.count:,}", True, "" if math.isnan(row.share) else f"{100 * row.share:.0f}%")
    values = row.median, row.low_quartile, row.high_quartile
    places = 0 if all(value % 1 == 0 for value in values) else max(rounding.decimals(values), 0)
    median, low, high = (
        str(date(1970, 1, 1) + timedelta(math.floor(value))) if is_date else rounding.number(value, places)
        for value in values
    )
    return Entry(median, True, f"{low} to {high}")
