"""A file of predictions made elsewhere, as columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import file_digest
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from foldwise.datasets.reading.any_format import read_sheet
from foldwise.datasets.reading.cells import Cells, as_text, distinct, from_values, is_absent, is_text
from foldwise.datasets.reading.column_names import natural_key, quoted, select
from foldwise.datasets.typing.numbers import parse_numbers
from foldwise.datasets.typing.variables import ColumnParser
from foldwise.errors import StudyError
from foldwise.records.arrays import Bools, Floats, Ints
from foldwise.settings.datasets import Source

Lines = Ints
"""Positions among the file's data lines."""
_GUARD = r"""(^|[;\t\r\n])'(['" ]*[=+\-@])"""
"""The apostrophe that keeps a spreadsheet from running a cell as a formula."""


@dataclass(frozen=True, eq=False)
class Coded:
    values: list[str]
    codes: Ints
    """Per line: its index in `values`."""

    def __getitem__(self, line: int) -> str:
        return self.values[self.codes[line]]


class PredictionFile:
    def __init__(self, path: Path, known_column: str, drop: Iterable[str] = ()) -> None:
        self.sheet = read_sheet(path, known_column)
        self.stem = Path(path.name.removesuffix(".gz")).stem
        with path.open("rb") as opened:
            self.digest = file_digest(opened, "sha256").hexdigest()
        self.name, self.findings = self.sheet.file, self.sheet.findings
        self.columns = {re.sub(_GUARD, r"\1\2", name): cells for name, cells in self.sheet.columns.items()}
        for name in select(drop, list(self.columns), self.name, "--drop"):
            del self.columns[name]
        if not self.columns:
            raise self.error("--drop leaves no column.")
        self.line_numbers = np.arange(1, len(self.sheet) + 1)
        self.parser = ColumnParser(self.sheet, Source())

    def __len__(self) -> int:
        return len(self.line_numbers)

    def keep(self, lines: Bools) -> None:
        """Forget the other lines. Messages still count them."""
        self.columns = {name: cells.filter(lines) for name, cells in self.columns.items()}
        self.line_numbers = self.line_numbers[lines]

    def error(self, message: str) -> StudyError:
        return StudyError(f"{self.name}: {message}")

    def refuse(self, column: str, lines: Lines, faulty: Bools, wanted: str) -> None:
        """Raise an error that names the first of the lines that is faulty, if any is."""
        if faulty.any():
            line = int(lines[faulty.argmax()])
            cell = as_text(self.columns[column].slice(line, 1))[0].as_py()
            found = quoted(cell) if cell else "nothing"
            raise self.error(
                f"data line {self.line_numbers[line]} has {found} in column {quoted(column)}. Give {wanted} there."
            )

    def cells(self, column: str, lines: Lines | None = None) -> Cells:
        cells = self.columns[column] if lines is None else self.columns[column].take(lines)
        guarded = is_text(cells) and pc.any(pc.match_substring(cells, "'")).as_py()
        return pc.replace_substring_regex(cells, _GUARD, r"\1\2") if guarded else cells

    def text(self, column: str, lines: Lines | None = None) -> Coded:
        """The column's cells, with its values in order of first appearance."""
        values, codes = distinct(as_text(self.cells(column, lines)))
        return Coded(values.to_pylist(), codes)

    def names(self, column: str, lines: Lines | None = None) -> Coded:
        """As `text`, for a column in which no cell may be empty."""
        coded = self.text(column, lines)
        if "" in coded.values:
            lines = np.arange(len(self)) if lines is None else lines
            self.refuse(column, lines, coded.codes == coded.values.index(""), "a value")
        return coded

    def ordered(self, column: str | None) -> Coded:
        """As `names`, with the values in natural order. An absent column has one value."""
        if column is None:
            return Coded([""], np.zeros(len(self), np.int64))
        coded = self.names(column)
        numbers = parse_numbers(from_values(coded.values))
        if np.isnan(numbers).any():
            order = np.array(sorted(range(len(numbers)), key=lambda index: natural_key(coded.values[index])))
        else:
            order = np.argsort(numbers, kind="stable")
        return Coded([coded.values[index] for index in order], np.argsort(order)[coded.codes])

    def numbers(self, column: str, lines: Lines) -> Floats:
        """NaN where a cell holds no number."""
        return parse_numbers(self.cells(column, lines), self.parser.decimal or ".")

    def finite_numbers(self, column: str, lines: Lines) -> Floats:
        numbers = self.numbers(column, lines)
        self.refuse(column, lines, ~np.isfinite(numbers), "a finite number")
        return numbers

    def is_empty(self, column: str, lines: Lines) -> bool:
        return self.text(column, lines[:1]).values == [""]

    def is_blank(self, column: str, lines: Lines) -> bool:
        return all(is_absent(as_text(self.cells(column, part))).all() for part in (lines[:1], lines))
