"""A column's type (numbers, dates, times or categories), and its values as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.reading.cells import (
    Cells,
    as_text,
    from_values,
    is_absent,
    is_among,
    is_number,
    is_text,
    matches,
)
from foldwise.datasets.reading.column_names import listing, quoted, squash
from foldwise.datasets.reading.sheet import Sheet, note, warning
from foldwise.datasets.typing.calendar import LEVELS, Cycle, cycles_of, place_in
from foldwise.datasets.typing.categories import Categories, categorise
from foldwise.datasets.typing.dates import Order, date_order, holds_dates, parse_dates, parse_times
from foldwise.datasets.typing.numbers import ambiguous_number, decimal_mark, parse_numbers
from foldwise.datasets.typing.quantities import has_open_end, parse_durations, shared_unit, without_unit
from foldwise.errors import StudyError, counted
from foldwise.records.arrays import Floats
from foldwise.settings.datasets import Finding, Source

FEW_VALUES = 10
STRAY_SHARE = 0.1
CODE = r"\d+[A-Za-z]\w?|[A-Za-z]+\d+"
NUMERIC_CODE = r"0\d+|\d{17,}"


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    values: Floats
    """Numbers, days, a duration's milliseconds or category codes; NaN where missing."""
    kind: Literal["number", "date", "time", "duration", "category"] = "number"
    categories: Categories | None = None
    order: Order | None = None
    unit: str | None = None
    """What follows the numbers, as in `12 kg`; "" where only a `+` does, as in `3+`."""
    source: str | None = None
    """The column that it is a `part` of."""
    part: Cycle | Literal["filled"] | None = None
    strays: tuple[str, ...] = ()
    """The cells among numbers or dates that are none, and no spelling of a missing value either."""
    findings: tuple[Finding, ...] = ()
    """What to tell the user, if the column is used."""

    @property
    def column(self) -> str:
        """The sheet's column that it is read from."""
        return self.source or self.name

    @property
    def levels(self) -> tuple[str, ...]:
        return self.categories.levels if self.categories else ()

    def present(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    def is_whole(self) -> bool:
        """Whether it holds numbers, none of which has a fraction."""
        return self.kind == "number" and not any(
            (np.floor(part) < part).any() for part in (self.values[:9], self.values)
        )


class ColumnParser:
    """Types the columns of one sheet, by that sheet's conventions."""

    def __init__(self, sheet: Sheet, source: Source, usual_decimal: str | None = None) -> None:
        self.file, self.separator, self.source = sheet.file, sheet.separator, source
        self.decimal = source.decimal or decimal_mark(list(sheet.columns.values())) or usual_decimal

    def entries_for(self, name: str, entries: Sequence[str]) -> tuple[str, ...]:
        """Those of a setting's values that apply to a column: `-999` does to all, and `age=99` to `age`."""
        parts = (entry.rpartition("=") for entry in entries)
        return (*entries, *(value for column, _, value in parts if column and squash(column) == squash(name)))

    def numbers_for(self, name: str, entries: Sequence[str]) -> Floats:
        return _as_numbers(self.entries_for(name, entries))

    def infer(self, name: str, cells: Cells) -> Variable:
        if pa.types.is_dictionary(cells.type) or pa.types.is_boolean(cells.type):
            return self.category(name, cells)
        if pa.types.is_temporal(cells.type):
            return self.date(name, cells)
        number = self.number(name, cells)
        if is_number(cells):
            return number
        if not number.strays:
            if np.isnan(number.values).all():
                words = self.category(name, cells)
                return words if len(words.levels) > 1 else number
            if code := _written_as_code(number, cells):
                return self.category(name, cells, note(f"Read {quoted(name)} as codes, such as {quoted(code)}."))
            return number
        return (
            self._quantity(number, cells) or self._temporal(number, cells) or self._numbers_or_categories(number, cells)
        )

    def like(self, model: Variable, cells: Cells) -> Variable:
        """Read the cells as another sheet's column was read."""
        if model.part == "filled":
            return self.filled(model.column, cells)
        if model.part:
            return _part_of(self.date(model.column, cells, model.order), model.part)
        if model.categories:
            cells = self._without_missing(model.name, cells)
            values = model.categories.codes(cells)
            return replace(model, values=values, strays=self._strays(model.name, cells, values), findings=())
        if model.kind == "date":
            return self.date(model.name, cells, model.order)
        if model.kind in ("time", "duration"):
            return (self.time if model.kind == "time" else self.duration)(model.name, cells)
        return self.number(model.name, cells, model.unit)

    def category(self, name: str, cells: Cells, *findings: Finding) -> Variable:
        categories, codes = categorise(self._without_missing(name, cells))
        if merged := categories.merged:
            spellings = "; ".join(listing(members) for members in merged[:3]) + ("; …" if len(merged) > 3 else "")
            findings += (note(f"In {quoted(name)}, merged the spellings of one value: {spellings}."),)
        return Variable(name, codes, "category", categories, findings=findings)

    def filled(self, name: str, cells: Cells) -> Variable:
        """1 where the cell holds a value, and 0 where it is missing."""
        values = ~is_absent(as_text(self._without_missing(name, cells)))
        return Variable(part_name(name, "filled"), values.astype(float), source=name, part="filled")

    def number(self, name: str, cells: Cells, unit: str | None = None) -> Variable:
        if unit is not None and not is_number(cells):
            cells = without_unit(cells, unit)
        values = parse_numbers(cells, self.decimal or ".")
        values[np.isinf(values)] = np.nan
        variable = self._with_strays(Variable(name, values, unit=unit), cells)
        precision = np.float32 if pa.types.is_float32(cells.type) else np.float64
        values[np.isin(values, self.numbers_for(name, self.source.missing).astype(precision))] = np.nan
        if self.decimal is None and self.separator != ",":
            mark = "." if self.separator == ";" and ambiguous_number(cells, ".") else ","
            if (cell := ambiguous_number(cells, mark)) and not variable.strays:
                raise StudyError(
                    f"{self.file}: {quoted(cell)} in the column {quoted(name)} may be a fraction or a thousand. "
                    'Name the decimal mark with `decimal: "."` or `decimal: ","` in a study file, or save the numbers '
                    "with no thousands marks."
                )
        return variable

    def date(self, name: str, cells: Cells, usual_order: Order | None = None) -> Variable:
        shown, ambiguous = date_order(cells)
        order = shown or self.source.dates or usual_order
        if order is None and ambiguous:
            raise StudyError(
                f"{self.file}: the date {quoted(ambiguous)} in the column {quoted(name)} may have the day or the month "
                "first. Say `dates: day_first` or `dates: month_first` in a study file, write dates as 2024-01-31, or "
                "leave the column out with `drop` (--drop)."
            )
        values = parse_dates(self._without_missing(name, cells) if is_text(cells) else cells, order)
        findings = (note(f"Read {quoted(name)} as dates, counted in days."),)
        return self._with_strays(Variable(name, values, "date", order=order, findings=findings), cells)

    def time(self, name: str, cells: Cells) -> Variable:
        findings = (note(f"Read {quoted(name)} as times of day, counted in days."),)
        values = parse_times(self._without_missing(name, cells))
        return self._with_strays(Variable(name, values, "time", findings=findings), cells)

    def duration(self, name: str, cells: Cells) -> Variable:
        findings = (note(f"Read {quoted(name)} as durations, counted in milliseconds."),)
        values = parse_numbers(cells) if is_number(cells) else parse_durations(self._without_missing(name, cells))
        return self._with_strays(Variable(name, values, "duration", findings=findings), cells)

    def _quantity(self, number: Variable, cells: Cells) -> Variable | None:
        """Numbers that share a unit or have an open end, if that reads nearly all cells and merges no two values."""
        name = number.name
        if not any(stray.lstrip("-+−")[:1].isdigit() for stray in number.strays):
            return None
        cells = self._without_missing(name, cells)
        unit = shared_unit(cells) or ("" if has_open_end(cells) else None)
        if unit is None:
            return None
        variable = self.number(name, cells, unit)
        text, read = as_text(cells), ~np.isnan(variable.values)
        open_ended = matches(text, r".*\d ?\+.*")
        merges = np.isin(variable.values[open_ended], variable.values[read & ~open_ended]).any()
        measured = (
            len(np.unique(variable.present())) > 2 * FEW_VALUES
            and read.sum() >= (1 - STRAY_SHARE) * (~is_absent(text)).sum()
        )
        if merges or (variable.strays and not measured):
            return None
        example = min(set(number.strays) - set(variable.strays), default=number.strays[0])
        finding = note(f"Read {quoted(name)} by its numbers, in cells such as {quoted(example)}.")
        return replace(variable, findings=(finding, *variable.findings))

    def _temporal(self, number: Variable, cells: Cells) -> Variable | None:
        """Dates, times of day or durations, whichever reads the most values. A few may be ratios, such as `1:20`."""
        name, strays = number.name, from_values(list(number.strays))
        dated = holds_dates(cells)
        if not dated and (
            len(strays) <= FEW_VALUES or len(number.present()) or not matches(strays, r"-?P?T?\d.*").any()
        ):
            return None
        dates = np.isfinite(parse_dates(strays, date_order(strays)[0])).mean() if dated else 0
        times, durations = (np.isfinite(parse(strays)).mean() for parse in (parse_times, parse_durations))
        if dates > 0 and dates >= times:
            return self.date(name, cells)
        if max(times, durations) < 1 - STRAY_SHARE:
            return None
        return self.time(name, cells) if times >= durations else self.duration(name, cells)

    def _without_missing(self, name: str, cells: Cells) -> Cells:
        if not (missing := self.source.missing):
            return cells
        text = as_text(cells)
        listed = is_among(text, self.entries_for(name, missing))
        return pc.if_else(listed | np.isin(parse_numbers(text), self.numbers_for(name, missing)), "", text)

    def _strays(self, name: str, cells: Cells, values: Floats) -> tuple[str, ...]:
        if not (unread := np.isnan(values)).any():
            return ()
        text = pc.unique(as_text(cells.filter(unread)))
        text = text.filter(~is_absent(text) & ~is_among(text, self.entries_for(name, self.source.missing)))
        return tuple(text.sort().slice(0, 1000).to_pylist())

    def _with_strays(self, variable: Variable, cells: Cells) -> Variable:
        if not (strays := self._strays(variable.name, cells, variable.values)):
            return variable
        message = (
            f"{quoted(variable.name)} holds {variable.kind}s, and also {listing(strays)}, which were read as missing. "
            "Correct them, list them under `missing`, or list the column under `categorical`."
        )
        return replace(variable, strays=strays, findings=(*variable.findings, warning(message)))

    def _numbers_or_categories(self, number: Variable, cells: Cells) -> Variable:
        """The type of a column that holds both numbers and words."""
        name, numbers = number.name, number.present()
        if not len(numbers):
            return self.category(name, cells)
        words = as_text(self._without_missing(name, cells.filter(np.isnan(number.values))))
        words = words.filter(~is_absent(words))
        share = len(words) / (len(words) + len(numbers))
        count = len(np.unique(numbers))
        many = count > FEW_VALUES
        codes = _written_as_code(number, cells) or (number.is_whole() and not many and matches(words, CODE).all())
        measured = many or not number.is_whole()
        levels = not many and matches(words, r"[<>≤≥]=? ?\d.*|\d.*").all()  # as in `0`, `1`, `2 or more`
        if not (codes or levels) and (
            share <= STRAY_SHARE or (measured and share <= 0.5) or (many and len(number.strays) <= 5)
        ):
            return number
        if share > 0.5 and (count < 3 or len(number.strays) > count):
            return self.category(name, cells)
        message = (
            f"Read {quoted(name)} as categories, since it has {counted(len(words), 'cell')} such as "
            f"{listing(number.strays)} among its numbers. If those mean no value, list them under `missing`."
        )
        return self.category(name, cells, warning(message))


@lru_cache
def _as_numbers(entries: tuple[str, ...]) -> Floats:
    return parse_numbers(from_values(list(entries))) if entries else np.empty(0)


def part_name(column: str, part: str) -> str:
    return f"{column} ({part})"


def calendar_parts(variable: Variable) -> list[Variable]:
    """A date's month, weekday and hour, as far as they vary. Any other variable has none."""
    cycles = cycles_of(variable.values) if variable.kind == "date" else []
    return [replace(_part_of(variable, cycle), strays=variable.strays) for cycle in cycles]


def _part_of(date: Variable, cycle: Cycle) -> Variable:
    name, codes = part_name(date.name, cycle), place_in(cycle, date.values)
    return Variable(name, codes, "category", Categories(LEVELS[cycle]), date.order, source=date.name, part=cycle)


def _written_as_code(number: Variable, cells: Cells) -> str | None:
    """A whole number with a leading zero or too many digits, unless the column is a measurement of fixed width."""
    if not number.is_whole():
        return None
    text = as_text(pc.unique(cells))
    codes = text.filter(matches(text, NUMERIC_CODE))
    widths = pc.unique(pc.utf8_length(text.filter(matches(text, r"\d+")))).to_pylist() if len(codes) else []
    return None if len(text) > 3 * FEW_VALUES and widths in ([2], [3], [4]) else pc.min(codes).as_py()
