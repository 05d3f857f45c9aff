"""CSV, TSV and other delimited text. CleverCSV finds the dialect (van den Burg et al. 2019), and Arrow parses."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import clevercsv
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from foldwise.datasets.reading.cells import PADDING, Cells, is_among, is_text
from foldwise.datasets.reading.column_names import listing, quoted
from foldwise.datasets.reading.header import HEAD_ROWS, Placement, find_placement, to_sheet
from foldwise.datasets.reading.plain import contains, line_counts
from foldwise.datasets.reading.sheet import Hints, Sheet, check_size, warning
from foldwise.datasets.reading.threads import LONG_COLUMN_ROWS
from foldwise.errors import StudyError, counted
from foldwise.settings import limits

SEPARATORS = [",", ";", "\t", "|", " "]
SNIFFED_CHARACTERS = 20_000
HEAD_CELLS = 500_000
BATCH_ROWS = 5_000
LONG_NUMBER_BYTES = 12


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str
    escape: str | None
    padded: bool
    """Spaces may stand between a separator and its cell's opening quote, or are the separator."""


def read_delimited(path: Path, file: str, hints: Hints) -> Sheet:
    dialect = _sniff(path)
    head: list[list[str]] = []
    last_lines = [0]
    for line, row in islice(_rows(path, file, dialect), HEAD_ROWS):
        check_size(file, 1, len(row))
        head.append(row)
        last_lines.append(line)
        if len(head) > 10 and len(head) * len(row) > HEAD_CELLS:
            break
    junk = _junk(head, dialect)
    placement = find_placement([[*row[:-1], row[-1].rstrip(junk)] if row else row for row in head], hints)
    if placement.start == len(head) or not placement.width:
        return Sheet(file, "text", {})
    for lines in line_counts(path):
        check_size(file, lines - last_lines[placement.start], placement.width)
    skipped = last_lines[placement.start]
    misfits = _Misfits(file, dialect, placement)
    if dialect.padded or any(len(row) > placement.width for row in head[placement.start :]):
        batches = _padded_batches(path, file, dialect, skipped, misfits)
    else:
        batches = _arrow_batches(path, dialect, skipped, misfits, line_bytes=path.stat().st_size // max(lines, 1))
    chunks: list[list[pa.Array]] = [[] for _ in range(placement.width)]
    for batch in batches:
        for column, cells in zip(chunks, batch, strict=True):
            column.append(_compact(cells) if lines > LONG_COLUMN_ROWS else cells)
    columns = [_join(chunks.pop(0)) for _ in range(placement.width)]
    if len(columns[0]) + skipped < lines and any(map(_has_line_break, columns)):
        for _ in _rows(path, file, dialect, strict=True):  # Arrow lets an unclosed quote swallow the rows below it.
            pass
    if junk and is_text(columns[-1]):
        columns[-1] = pc.utf8_rtrim(columns[-1], junk)
    sheet = to_sheet(file, "text", placement, columns)
    sheet.separator = dialect.separator
    if misfits.remarks:
        lines_skipped = counted(len(misfits.remarks), "line")
        sheet.findings.append(warning(f"Skipped {lines_skipped} with no table row: {listing(misfits.remarks)}."))
    return sheet


def _sniff(path: Path) -> Dialect:
    with path.open(encoding="utf-8-sig") as text:
        sample = text.read(SNIFFED_CHARACTERS).replace("\0", "")
    lines = sample.split("\n")
    lines = lines[:-1] if len(sample) == SNIFFED_CHARACTERS and len(lines) > 1 else lines
    # The sniffer is shown the table alone, since the words of a title or a comment speak for spaces.
    lines = [line for line in lines if line.strip() and not line.startswith("#")] or lines
    if spare := min(len(line) - len(line.rstrip(",;")) for line in lines):  # What ends every line may part nothing.
        lines = [line[:-spare] for line in lines]
    sample = "\n".join(lines[len(lines) // 4 :] if '"' not in sample else lines)
    found = clevercsv.Sniffer().sniff(sample, SEPARATORS) if sample.strip() else None
    separator = (found and found.delimiter) or ","
    if separator == " " and len(lines[0].split()) != len(lines[-1].split()):  # Cells such as `2 days` misled it.
        even = [each for each in ",;|" if each in lines[0] and len({line.count(each) for line in lines}) == 1]
        separator = even[0] if even else separator
    # An apostrophe that closes no cell is no quote, but a spreadsheet's guard, as in `'+`.
    quote = "'" if found and found.quotechar == "'" and re.search(f"(?m)' *([{separator}]|$)", sample) else '"'
    escape = "\\" if found and found.escapechar == "\\" else None
    return Dialect(separator, quote, escape, separator == " " or bool(re.search(f"[{separator}] +{quote}", sample)))


def _junk(head: list[list[str]], dialect: Dialect) -> str:
    """The other separator, if it trails the first line, as after a spreadsheet of another locale saved the file."""
    others = ",;".replace(dialect.separator, "")
    last = next((row[-1] for row in head if row), "")
    return others if not last or last[-1] in others else ""


def _rows(path: Path, file: str, dialect: Dialect, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the number of its last line."""
    csv.field_size_limit(limits.LINE_BYTES)

    def lines() -> Iterator[str]:
        with path.open(encoding="utf-8-sig", newline="") as text:
            while line := text.readline(limits.LINE_BYTES):
                if len(line) == limits.LINE_BYTES:
                    raise StudyError(f"{file} has a line past the limit of {len(line):,} bytes. Save fewer columns.")
                yield line.replace("\t", " ").strip() + "\n" if dialect.separator == " " else line

    reader = csv.reader(
        lines(),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=dialect.padded,
        strict=strict,
    )
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield line, row
    except csv.Error as error:
        raise StudyError(f"{file}, line {line + 1}: a quote opens a cell and does not close it. Remove it.") from error


@dataclass
class _Misfits:
    """Lines with another number of cells than the table's. Blank lines and remarks are skipped, and no others."""

    file: str
    dialect: Dialect
    placement: Placement
    remarks: list[str] = field(default_factory=list)
    error: StudyError | None = None

    def skips(self, line: int | None, cells: int, text: str) -> bool:
        content = text.strip(PADDING + self.dialect.separator + "\x1a")
        if "\n" not in content and (cells == 1 or not content or content.startswith("#")):
            self.remarks += [content] if content else []
            return True
        self.error = StudyError(
            f"{self.file}, line {line}: found {counted(cells, 'cell')} where the table has {self.placement.width}, in "
            f"{quoted(text)}. Add the missing cells, or put quotes around a cell that holds {self.dialect.separator!r}."
        )
        return False


def _arrow_batches(
    path: Path, dialect: Dialect, skipped: int, misfits: _Misfits, line_bytes: int
) -> Iterator[list[pa.Array]]:
    names = [str(j) for j in range(misfits.placement.width)]
    block = min(max(BATCH_ROWS * line_bytes, 1 << 22), 2 * limits.LINE_BYTES)
    reading = pyarrow.csv.ReadOptions(use_threads=False, block_size=block, skip_rows=skipped, column_names=names)
    parsing = pyarrow.csv.ParseOptions(
        delimiter=dialect.separator,
        quote_char=dialect.quote,
        escape_char=dialect.escape or False,
        newlines_in_values=contains(path, dialect.quote),
        invalid_row_handler=lambda row: "skip" if misfits.skips(row.number, row.actual_columns, row.text) else "error",
    )
    converting = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    try:
        with path.open("rb") as stream, pyarrow.csv.open_csv(stream, reading, parsing, converting) as reader:
            for batch in reader:
                yield batch.columns
    except pa.ArrowInvalid as error:
        raise misfits.error or error from None


def _padded_batches(
    path: Path, file: str, dialect: Dialect, skipped: int, misfits: _Misfits
) -> Iterator[list[pa.Array]]:
    """Arrow's parser cannot skip spaces, or spare separators at the end of some rows. Python's can."""
    width = misfits.placement.width

    def fitting() -> Iterator[list[str]]:
        for line, row in _rows(path, file, dialect):
            if line > skipped and len(row) >= width and not any(row[width:]):
                yield row[:width]
            elif line > skipped and not misfits.skips(line, len(row), dialect.separator.join(row)):
                raise StudyError(misfits.error)

    rows = fitting()
    while batch := list(islice(rows, BATCH_ROWS)):
        yield [pa.array(cells, pa.string()) for cells in zip(*batch, strict=True)]


def _compact(cells: pa.Array) -> pa.Array:
    """Long fractions as numbers, which take a third of their text's memory. Codes and labels are never that long."""
    if cells.nbytes > LONG_NUMBER_BYTES * len(cells) > 0 and "." in cells[0].as_py():
        with suppress(pa.ArrowInvalid):
            cells[:1].cast(pa.float64())
            if pc.min(pc.binary_length(cells)).as_py() <= len("NA"):
                return pc.if_else(is_among(cells, ("", "?", "NA")), None, cells).cast(pa.float64())
            return cells.cast(pa.float64())
    return cells


def _join(chunks: list[pa.Array]) -> Cells:
    if len({chunk.type for chunk in chunks}) == 1:
        return pa.chunked_array(chunks)
    return pa.chunked_array([chunk.cast(pa.string()) for chunk in chunks], pa.string())


def _has_line_break(cells: Cells) -> bool:
    return is_text(cells) and bool(pc.any(pc.match_substring(cells, "\n")).as_py())
