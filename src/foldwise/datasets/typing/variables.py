"""A column's type (numbers, dates, times or categories), and its values as numbers."""

from dataclasses import dataclass, replace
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
from foldwise.datasets.reading.names import counted, listing, quoted
from foldwise.datasets.reading.sheet import Sheet, note, warning
from foldwise.datasets.typing.categories import Categories, categorise
from foldwise.datasets.typing.dates import Order, date_order, holds_dates, parse_dates, parse_times
from foldwise.datasets.typing.numbers import ambiguous_number, decimal_mark, parse_numbers
from foldwise.errors import StudyError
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
    """Numbers, days or category codes; NaN where missing."""
    kind: Literal["number", "date", "time", "category"] = "number"
    categories: Categories | None = None
    order: Order | None = None
    strays: tuple[str, ...] = ()
    """The cells among numbers or dates that are none, and no spelling of a missing value either."""
    findings: tuple[Finding, ...] = ()
    """What to tell the user, if the column is used."""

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
        self.missing_numbers = parse_numbers(from_values(list(source.missing))) if source.missing else np.empty(0)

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
        if holds_dates(cells):
            return self.date(name, cells)
        if _holds_times(number):
            return self.time(name, cells)
        return self._numbers_or_categories(number, cells)

    def like(self, model: Variable, cells: Cells) -> Variable:
        """Read the cells as another sheet's column was read."""
        if model.categories:
            cells = self._without_missing(cells)
            values = model.categories.codes(cells)
            return replace(model, values=values, strays=self._strays(cells, values), findings=())
        if model.kind == "date":
            return self.date(model.name, cells, model.order)
        return self.time(model.name, cells) if model.kind == "time" else self.number(model.name, cells)

    def category(self, name: str, cells: Cells, *findings: Finding) -> Variable:
        categories, codes = categorise(self._without_missing(cells))
        if merged := categories.merged:
            spellings = "; ".join(listing(members) for members in merged[:3]) + ("; …" if len(merged) > 3 else "")
            findings += (note(f"In {quoted(name)}, merged the spellings of one value: {spellings}."),)
        return Variable(name, codes, "category", categories, findings=findings)

    def number(self, name: str, cells: Cells) -> Variable:
        values = parse_numbers(cells, self.decimal or ".")
        values[np.isinf(values)] = np.nan
        variable = self._with_strays(Variable(name, values), cells)
        precision = np.float32 if pa.types.is_float32(cells.type) else np.float64
        values[np.isin(values, self.missing_numbers.astype(precision))] = np.nan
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
        values = parse_dates(self._without_missing(cells) if is_text(cells) else cells, order)
        findings = (note(f"Read {quoted(name)} as dates, counted in days."),)
        return self._with_strays(Variable(name, values, "date", order=order, findings=findings), cells)

    def time(self, name: str, cells: Cells) -> Variable:
        findings = (note(f"Read {quoted(name)} as times of day, counted in days."),)
        values = parse_times(self._without_missing(cells))
        return self._with_strays(Variable(name, values, "time", findings=findings), cells)

    def _without_missing(self, cells: Cells) -> Cells:
        if not self.source.missing:
            return cells
        text = as_text(cells)
        return pc.if_else(
            is_among(text, self.source.missing) | np.isin(parse_numbers(text), self.missing_numbers), "", text
        )

    def _strays(self, cells: Cells, values: Floats) -> tuple[str, ...]:
        if not (unread := np.isnan(values)).any():
            return ()
        text = pc.unique(as_text(cells.filter(unread)))
        text = text.filter(~is_absent(text) & ~is_among(text, self.source.missing))
        return tuple(text.sort().slice(0, 1000).to_pylist())

    def _with_strays(self, variable: Variable, cells: Cells) -> Variable:
        if not (strays := self._strays(cells, variable.values)):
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
        words = as_text(self._without_missing(cells.filter(np.isnan(number.values))))
        words = words.filter(~is_absent(words))
        share = len(words) / (len(words) + len(numbers))
        count = len(np.unique(numbers))
        many = count > FEW_VALUES
        codes = _written_as_code(number, cells) or (number.is_whole() and not many and matches(words, CODE).all())
        measured = many or not number.is_whole()
        if not codes and (share <= STRAY_SHARE or (measured and share <= 0.5) or (many and len(number.strays) <= 5)):
            return number
        if share > 0.5 and (count < 3 or len(number.strays) > count):
            return self.category(name, cells)
        message = (
            f"Read {quoted(name)} as categories, since it has {counted(len(words), 'cell')} such as "
            f"{listing(number.strays)} among its numbers. If those mean no value, list them under `missing`."
        )
        return self.category(name, cells, warning(message))


def _holds_times(number: Variable) -> bool:
    """A few such values may as well be ratios, as in `1:20` and `1:40`."""
    if len(number.strays) <= FEW_VALUES or len(number.present()):
        return False
    return bool(np.isnan(parse_times(from_values(list(number.strays)))).mean() <= STRAY_SHARE)


def _written_as_code(number: Variable, cells: Cells) -> str | None:
    """A whole number with a leading zero or too many digits, unless the column is a measurement of fixed width."""
    if not number.is_whole():
        return None
    text = as_text(pc.unique(cells))
    codes = text.filter(matches(text, NUMERIC_CODE))
    widths = pc.unique(pc.utf8_length(text.filter(matches(text, r"\d+")))).to_pylist() if len(codes) else []
    return None if len(text) > 3 * FEW_VALUES and widths in ([2], [3], [4]) else pc.min(codes).as_py()
