"""Weka's ARFF files, dense or sparse, read by liac-arff."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import arff
import pyarrow as pa

from foldwise.datasets.reading.cells import from_values
from foldwise.datasets.reading.column_names import find, unique_names
from foldwise.datasets.reading.plain import line_counts
from foldwise.datasets.reading.sheet import Sheet, check_size, note
from foldwise.errors import StudyError

BATCH_CELLS = 1_000_000
ATTRIBUTE = re.compile(r"""\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
COMMENT = re.compile(rf"({QUOTED})|(?<![^\s}}])%.*")
WEIGHT = re.compile(r"(?<=\S)[\s,]*\{\s*([\d.eE+-]+)\s*\}$")
WEIGHTS = "instance weight"


def is_arff(start: str) -> bool:
    return re.search(r"^\s*@relation\b", start, re.IGNORECASE | re.MULTILINE) is not None


def read_arff(path: Path, file: str) -> Sheet:
    weights: list[float | None] = []
    try:
        with path.open(encoding="utf-8-sig") as text:
            content = arff.load(_readable(text, weights), return_type=arff.DENSE_GEN)
            kinds = [kind for _, kind in content["attributes"]]
            for lines in line_counts(path):
                check_size(file, lines - len(kinds), len(kinds))
            types = [pa.float64() if kind in ("NUMERIC", "REAL") else pa.string() for kind in kinds]
            chunks: list[list[pa.Array]] = [[] for _ in kinds]
            while rows := list(islice(content["data"], BATCH_CELLS // len(kinds))):
                for column, values, type in zip(chunks, zip(*rows, strict=True), types, strict=True):
                    column.append(pa.array(values, type))
    except arff.ArffException as error:
        raise StudyError(
            f"{file} is not valid ARFF. {_explained(error)} Correct it, or save the table as CSV."
        ) from error
    names = unique_names(name for name, _ in content["attributes"])
    columns = {}
    for name, column, kind, type in zip(names, chunks, kinds, types, strict=True):
        cells = pa.chunked_array(column, type)
        columns[name] = cells.dictionary_encode() if isinstance(kind, list) else cells
    sheet = Sheet(file, "ARFF", columns, target=find("class", names) or names[-1])
    if any(weight != 1 for weight in weights):
        sheet.weights = unique_names([*names, WEIGHTS])[-1]
        last = {names[-1]: columns.pop(names[-1])}  # so that `first` and `last` still mean attributes
        sheet.columns = columns | {sheet.weights: from_values(weights)} | last
        sheet.findings.append(note(f"The file's instance weights are the column '{sheet.weights}'."))
    return sheet


def _readable(lines: Iterable[str], weights: list[float | None]) -> Iterator[str]:
    """Weka's lines in the narrower form that liac-arff reads. Each data row's weight goes to `weights`."""
    in_data = False
    for line in lines:
        line = (COMMENT.sub(r"\1", line) if "%" in line else line).strip()
        if in_data and line:
            weight = WEIGHT.search(line) if line.endswith("}") else None
            weights.append(float(weight[1]) if weight else 1.0)
            yield _with_commas(line[: weight.start()] if weight else line)
        else:
            in_data = in_data or line.lower() == "@data"
            yield _declaration(line)


def _with_commas(row: str) -> str:
    """Tabs and spaces part values as commas do."""
    if row.startswith("{"):
        return re.sub(rf"({QUOTED})|\t", lambda found: found[1] or " ", row)
    if "," in row and "\t" not in row:
        return row
    gap = r"\s*,\s*| *\t\s*" if "\t" in row else " +"
    return re.sub(rf"({QUOTED})|{gap}", lambda found: found[1] or ",", row)


def _declaration(line: str) -> str:
    """liac-arff knows no dates, cuts the fractions off `integer` attributes, and wants a space after each keyword."""
    if found := ATTRIBUTE.match(line):
        kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", re.sub(r"(?i)^date\b.*", "string", found[2]))
        return f"@attribute {found[1]} {kind.strip()}"
    return "@relation table" if is_arff(line) else line


def _explained(error: arff.ArffException) -> str:
    """The library's message, without the line number that it leaves at -1 among the data."""
    return re.sub(r",? (at|in) line (-1|%d)", "", error.message.replace("%d", str(error.line)))
