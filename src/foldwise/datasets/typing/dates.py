"""Dates and times, as days since 1970 (UTC)."""

import re
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.reading.cells import Cells, as_text, distinct, is_absent, matches
from foldwise.records.arrays import Floats

Order = Literal["day_first", "month_first"]

SAMPLE = 200
CLOCK = r"(?:[ T,]+\d{1,2}[:.]\d\d.*)?"
YEAR_FIRST = rf"[12]\d{{3}}(?:[-/.]\d\d?[-/.]\d\d?{CLOCK}|-(?:0[1-9]|1[0-2]))"
YEAR_LAST = rf"(\d\d?)([-/.])(\d\d?)[-/.](\d{{4}}|\d\d)({CLOCK})"
MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}\.?"
MONTH_NAMED = rf"(?:(?:\d\d?[-. /]*{MONTH}|{MONTH} \d\d?,?)[- /]*(?:\d{{4}}|\d\d)|{MONTH}[- ]\d{{4}}){CLOCK}"
DATE = f"{YEAR_FIRST}|{YEAR_LAST}|{MONTH_NAMED}"
TIME_OF_DAY = r"([01]?\d|2[0-3])[:.h]([0-5]\d)(?:[:.]([0-5]\d(?:\.\d+)?))? ?(?i:([ap])\.?m\.?)?"
FIRST_YEAR_OF_1900S = 69
"""A year of two digits is 1969 to 2068, as in POSIX."""


def holds_dates(cells: Cells) -> bool:
    """Whether most of the first cells that are present are dates."""
    if pa.types.is_temporal(cells.type):
        return True
    text = as_text(cells)
    present = text.filter(~is_absent(text)).slice(0, SAMPLE)
    return 2 * int(matches(present, DATE).sum()) > len(present)


def parse_times(cells: Cells) -> Floats:
    """Each cell's time of day, in days, or NaN where it holds none."""
    text, index = distinct(as_text(cells))
    days, are_times = np.full(len(text), np.nan), matches(text, TIME_OF_DAY)
    for place, cell in zip(np.flatnonzero(are_times), text.filter(are_times).to_pylist(), strict=True):
        hour, minute, second, half = re.findall(TIME_OF_DAY, cell)[0]
        hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
        days[place] = (3600 * hours + 60 * int(minute) + float(second or 0)) / 86_400
    return days[index]


def date_order(cells: Cells) -> tuple[Order | None, str | None]:
    """The order of day and month that the column shows; or else a cell that can be read both ways, if there is one."""
    if pa.types.is_temporal(cells.type):
        return None, None
    text = pc.unique(as_text(cells))
    found = [
        match for cell in text.filter(matches(text, YEAR_LAST)).to_pylist() if (match := re.match(YEAR_LAST, cell))
    ]
    days_first, days_second = (sum(int(match[part]) > 12 for match in found) for part in (1, 3))
    if days_first != days_second:
        return "day_first" if days_first > days_second else "month_first", None
    if found and all(match[2] == "." for match in found):
        return "day_first", None
    return None, next((match[0] for match in found if int(match[1]) != int(match[3])), None)


def parse_dates(cells: Cells, order: Order | None) -> Floats:
    """Each cell's days, or NaN where it holds no date."""
    import pandas as pd

    if pa.types.is_temporal(cells.type):
        return _days(cells.cast(pa.timestamp("us"), safe=False).to_numpy())
    text, index = distinct(as_text(cells))
    spelt = pd.Series(pc.if_else(matches(text, DATE), text, None).to_pandas())
    spelt = spelt.str.replace(r"^(\d{4})[/.](\d\d?)[/.]", r"\1-\2-", regex=True)
    spelt = spelt.str.replace(r"([ T]\d\d?)\.(\d\d)\.(\d\d)$", r"\1:\2:\3", regex=True)
    spelt = spelt.str.replace(r"(\d[ T,]+\d\d?)\.(\d\d)$", r"\1:\2", regex=True)
    spelt = spelt.astype(object)  # pandas 3.0 cannot assign a list to part of a column of Arrow text.
    year_last, named = matches(text, YEAR_LAST), matches(text, MONTH_NAMED)
    spelt[year_last] = [_year_first(cell, order) for cell in spelt[year_last]]
    spelt[named] = [
        re.sub(rf"(?<!\d)\d\d(?={CLOCK}$)", lambda y: _full_year(y[0]), cell, count=1) for cell in spelt[named]
    ]
    days = np.full(len(text), np.nan)
    for spelling in ("ISO8601", "mixed"):  # The second takes any spelling, but is a hundred times slower.
        left = np.isnan(days)
        parsed = pd.to_datetime(spelt[left], format=spelling, errors="coerce", utc=True)
        days[left] = _days(parsed.dt.tz_localize(None).to_numpy("datetime64[us]"))
    return days[index]


def _days(moments: np.ndarray) -> Floats:
    return (moments - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def _full_year(year: str) -> str:
    return year if len(year) == 4 else ("19" if int(year) >= FIRST_YEAR_OF_1900S else "20") + year


def _year_first(cell: str, order: Order | None) -> str | None:
    first, _, second, year, clock = re.findall(YEAR_LAST, cell)[0]
    month, day = (first, second) if order == "month_first" else (second, first)
    if int(month) > 12:  # The lenient parser would swap the day and the month.
        return None
    return f"{_full_year(year)}-{month:0>2}-{day:0>2} {clock.lstrip(' T,')}".rstrip()
