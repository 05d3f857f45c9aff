"""Where the table is in a grid of cells: below any title, header and units, and above any totals."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from foldwise.datasets.reading.cells import (
    MISSING,
    MISSING_WORDS,
    PADDING,
    Cells,
    as_text,
    from_values,
    is_among,
    is_text,
)
from foldwise.datasets.reading.column_names import POSITION_NAME, fold, quoted, squash, unique_names
from foldwise.datasets.reading.sheet import Hints, Sheet, note
from foldwise.datasets.typing.numbers import parse_numbers
from foldwise.errors import counted
from foldwise.records.arrays import Bools
from foldwise.settings.datasets import Finding

HEAD_ROWS = 200
"""The rows that `find_placement` needs."""
FOOT_ROWS = 6
JUDGED_COLUMNS = 300
FIGURE = re.compile(r"[-+−($€£]*[.,]?\d[\d\s.,:/'’TZeE+-]*[)%€]?")
"""A number or a date, loosely."""
TOTAL = re.compile(r"(grand |sub)?(totals?|totale|sum|summe|gesamt|mean|average|median|sd|std|count)( .*)?:?")
CODES = frozenset({"sd", "std"})
"""With no mean or total beside it, such a row is a case, as South Dakota is."""

Row = Sequence[str]


@dataclass(frozen=True)
class Placement:
    header: list[str] | None
    start: int
    """The index of the first data row."""
    width: int
    findings: tuple[Finding, ...] = ()


def find_placement(head: Sequence[Row], hints: Hints) -> Placement:
    """Judge a grid's first rows. A cell that is the name of the target marks the header."""
    cleaned = ([cell.strip(PADDING) for cell in row] for row in head)
    filled = {index: row for index, row in enumerate(cleaned) if any(row)}
    if not filled:
        return Placement(None, 0, 0)
    indices, rows = list(filled), list(filled.values())
    body = rows[len(rows) // 2 :]
    width = max(Counter(map(len, body)).items(), key=lambda item: (item[1], item[0]))[0]
    grid = _Grid(rows, width)
    gaps = np.diff([*indices, indices[-1] + 1, indices[-1] + 2]) > 1
    find = grid.sample_names_and_start if hints.transposed else grid.header_and_start
    header, start = find(hints.target, gaps[:-1] & ~gaps[1:])
    if not (hints.header or hints.transposed or header is None or grid.surely_names(header)):
        start = header
        header = None
    findings = []
    if above := start if header is None else header:
        findings.append(note(f"Skipped {counted(above, 'row')} above the table, from {_first_cell(rows[0])}."))
    if header is not None and start < len(rows) and not hints.transposed and grid.is_units(start):
        findings.append(note(f"Skipped the row below the header as units, such as {_first_cell(rows[start])}."))
        start += 1
    names = None if header is None else rows[header]
    if names is not None and len(names) == width - 1 and any(row[-1] for row in body):
        names = ["", *names]  # R writes no name above its row names.
    if names is not None:
        width = max(width, max(j for j, name in enumerate(names) if name) + 1)
        names = [*names, *[""] * width][:width]
    return Placement(names, indices[start] if start < len(rows) else len(head), width, tuple(findings))


def to_sheet(file: str, format: str, placement: Placement, columns: list[Cells]) -> Sheet:
    """Name the data rows' columns, and drop empty rows, unnamed empty columns, repeated headers and totals."""
    header = placement.header or [""] * len(columns)
    used = [
        j for j, cells in enumerate(columns) if header[j] or not (_is_blank(cells[:1]).all() and _is_blank(cells).all())
    ]
    if used and placement.header is None:
        used = list(range(used[0], used[-1] + 1))
    names = unique_names(header[j] for j in used)
    sheet = Sheet(file, format, dict(zip(names, (columns[j] for j in used), strict=True)), placement.header is not None)
    columns.clear()
    sheet.findings += placement.findings
    data = ~_rows_equal_to(sheet, [""] * len(used))
    if placement.header and len(used) > 1 and (again := _rows_equal_to(sheet, [header[j] for j in used])).any():
        sheet.findings.append(note(f"Skipped {counted(again.sum(), 'row')} where the header is repeated."))
        data &= ~again
    totals = {row: label for row in np.flatnonzero(data)[-FOOT_ROWS:].tolist() if (label := _total_label(sheet, row))}
    if not CODES.issuperset(map(fold, totals.values())):
        sheet.findings += [note(f"Skipped the row {quoted(label)} below the table.") for label in totals.values()]
        data[list(totals)] = False
    return sheet.where(data)


class _Grid:
    """The first rows that are not empty, and which columns hold figures, words, and words that are repeated labels."""

    def __init__(self, rows: list[list[str]], width: int) -> None:
        self.rows, self.width = rows, width
        judged = [j for j in range(width) if min(j, width - 1 - j) < JUDGED_COLUMNS // 2]
        body = [row for row in rows[len(rows) // 2 :] if len(row) == width]
        present = {j: [row[j] for row in body if not _is_absent(row[j])] for j in judged}
        self.used = [j for j in judged if present[j]]
        self.figures = [j for j in self.used if 2 * sum(map(_is_figure, present[j])) > len(present[j])]
        self.words = [j for j in self.used if j not in self.figures]
        below = {j: [row[j] for row in rows[1:] if len(row) == width] for j in self.words}
        self.labels = [j for j in self.words if 2 * len(set(below[j])) <= len(below[j])]

    def cells(self, index: int, columns: list[int]) -> list[str]:
        return [self.rows[index][j] for j in columns if j < len(self.rows[index]) and self.rows[index][j]]

    def fullness(self, index: int) -> int:
        return sum(map(bool, self.rows[index]))

    def recurring(self, index: int, columns: list[int]) -> int:
        """How many of the row's cells come again further down their column, as a category does."""
        row = self.rows[index]
        below = [other for other in self.rows[index + 1 :] if len(other) == self.width and other != row]
        return sum(
            any(other[j] == row[j] for other in below) for j in columns if j < min(len(row), self.width) and row[j]
        )

    def is_data(self, index: int) -> bool:
        cells = [cell for cell in self.cells(index, self.figures) if not _is_absent(cell)]
        known = bool(cells) or self.recurring(index, self.labels) > 0
        return len(self.rows[index]) == self.width and known and all(map(_is_figure, cells))

    def surely_names(self, index: int) -> bool:
        """Whether the row has words above most figures, or the names that pandas or foldwise give by position."""
        row, cells = self.rows[index], self.cells(index, self.figures)
        counts = len(row) > 2 and [cell for cell in row if cell] in (_count_to(len(row)), _count_to(len(row) - 1))
        return counts or 2 * sum(map(_is_name, cells)) > len(cells) or all(map(POSITION_NAME.fullmatch, row))

    def is_header(self, index: int) -> bool:
        if self.surely_names(index):
            return True
        cells = self.cells(index, self.figures)
        if not self.figures:
            judged = self.labels or self.words
            return 2 * self.recurring(index, judged) <= len(judged)
        named_by_numbers = bool(self.labels) and _rise(cells)
        return (any(map(_is_name, cells)) or named_by_numbers) and not self.recurring(index, self.words)

    def is_units(self, index: int) -> bool:
        cells = self.cells(index, self.figures)
        if not cells or any(map(_is_figure, self.rows[index])) or self.recurring(index, self.words):
            return False
        return not (self.cells(index, self.words) and all(_is_absent(cell) or cell[0] in "<>" for cell in cells))

    def is_title(self, index: int, set_apart: bool) -> bool:
        """Whether the row has too few cells for the table, or stands apart or as a comment above its header."""
        row = self.rows[index]
        if 2 * len(self.cells(index, self.used)) <= len(self.used):
            return True
        if len(row) != self.width:
            return len(row) < self.width - 1 or set_apart or row[0].startswith("#")
        if index + 1 == len(self.rows):
            return False
        is_comment, before_a_comment = (self.rows[each][0].startswith("# ") for each in (index, index + 1))
        if is_comment and before_a_comment:
            return True
        return (set_apart or is_comment) and bool(self.figures or self.labels) and self.is_header(index + 1)

    def top(self, set_apart: Bools) -> int:
        return next((index for index, apart in enumerate(set_apart) if not self.is_title(index, apart)), 0)

    def sample_names_and_start(self, target: str | None, set_apart: Bools) -> tuple[int | None, int]:
        """As `header_and_start`, where the columns are samples, whose names may be whole numbers."""
        top = self.top(set_apart)
        corner, *names = self.rows[top]
        if target and squash(corner) == squash(target):
            return None, top
        words = 2 * sum(not _is_figure(name) for name in names) > len(names) and 2 * len(set(names)) > len(names)
        numbers = not _is_figure(corner) and all(map(str.isdigit, names)) and len(set(names)) == len(names)
        return (top, top + 1) if words or numbers else (None, top)

    def header_and_start(self, target: str | None, set_apart: Bools) -> tuple[int | None, int]:
        """The header's index, if any, and the next row's. `set_apart` marks rows with an empty line below."""
        top = self.top(set_apart)
        candidates = range(min(top + 2, len(self.rows)))
        if target and not (re.fullmatch(r"-?\d{1,9}", target) and abs(int(target)) <= self.width):
            key = squash(target)
            for index in sorted(candidates, key=self.fullness, reverse=True):
                named = [j for j, cell in enumerate(self.rows[index]) if squash(cell) == key]
                if named and self.fullness(index) > 1 and not self.recurring(index, named):
                    return index, index + 1
        if self.is_header(top):
            below = top + 1
            if (
                below in candidates
                and self.fullness(below) > self.fullness(top)
                and self.figures
                and self.is_header(below)
            ):
                top = below  # Names of column groups stand above the names of the columns.
            return top, top + 1
        while top > 0 and self.is_data(top - 1):
            top -= 1
        above = self.rows[top - 1] if top else []
        partly_named = len(above) == self.width and self.fullness(top - 1) > 1 and self.is_header(top - 1)
        return (top - 1 if partly_named else None), top


def _count_to(count: int) -> list[str]:
    """The names that pandas gives to unnamed columns."""
    return [str(j) for j in range(count)]


def _rise(cells: Row) -> bool:
    """Whether the cells are rising numbers, as years or wavelengths are."""
    return len(cells) > 1 and bool((np.diff(parse_numbers(from_values(list(cells)))) > 0).all())


def _is_figure(cell: str) -> bool:
    return FIGURE.fullmatch(cell) is not None


def _is_name(cell: str) -> bool:
    return not _is_absent(cell) and any(map(str.isalpha, cell)) and not _is_figure(cell)


def _is_absent(cell: str) -> bool:
    return cell in MISSING or cell.lower() in MISSING_WORDS


def _first_cell(row: Row) -> str:
    return quoted(next(filter(None, row)))


def _is_blank(cells: Cells) -> Bools:
    return is_among(as_text(cells), [""]) if is_text(cells) else pc.is_null(cells).to_numpy()


def _rows_equal_to(sheet: Sheet, row: Row) -> Bools:
    equal = np.ones(len(sheet), dtype=bool)
    for cells, wanted in zip(sheet.columns.values(), row, strict=True):
        if not equal.any():
            break
        equal &= is_among(as_text(cells), [wanted]) if wanted and is_text(cells) else _is_blank(cells)
    return equal


def _total_label(sheet: Sheet, index: int) -> str | None:
    """The row's only word, if it is one like `Total`, stands before its figures, and is no category of its column."""
    row = ((cells, _cell(cells, index)) for cells in sheet.columns.values())
    cells, label = next(((cells, cell) for cells, cell in row if cell), (None, ""))
    if not TOTAL.fullmatch(fold(label)):
        return None
    rest = [cell for _, cell in row]
    if not all(_is_absent(cell) or _is_figure(cell) for cell in rest) or is_among(as_text(cells), [label]).sum() > 1:
        return None
    among_categories = not _is_figure(_cell(cells, 0)) and len(pc.unique(cells)) < len(sheet)
    return None if among_categories and all(rest) else label


def _cell(cells: Cells, index: int) -> str:
    value = cells[index].as_py()
    return "" if value is None else str(value).strip(PADDING)
