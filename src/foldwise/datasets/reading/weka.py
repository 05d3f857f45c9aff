"""Weka's ARFF files, dense or sparse, read by liac-arff."""

import re
from itertools import islice
from pathlib import Path

import arff
import pyarrow as pa

from foldwise.datasets.reading.names import find, unique_names
from foldwise.datasets.reading.plain import line_counts
from foldwise.datasets.reading.sheet import Sheet, check_size
from foldwise.errors import StudyError

BATCH_CELLS = 1_000_000
ATTRIBUTE = re.compile(r"""\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)


def is_arff(start: str) -> bool:
    return re.search(r"^\s*@relation\b", start, re.IGNORECASE | re.MULTILINE) is not None


def read_arff(path: Path, file: str) -> Sheet:
    try:
        with path.open(encoding="utf-8-sig") as text:
            content = arff.load(map(_readable, text), return_type=arff.DENSE_GEN)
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
    return Sheet(file, "ARFF", columns, target=find("class", names) or names[-1])


def _readable(line: str) -> str:
    """liac-arff knows no dates, cuts the fractions off `integer` attributes, and wants a space after each keyword."""
    if not line.lstrip().startswith("@"):
        return line
    if found := ATTRIBUTE.match(line):
        kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", re.sub(r"(?i)^date\b.*", "string", found[2]))
        return f"@attribute {found[1]} {kind.strip()}"
    return "@relation table" if is_arff(line) else line


def _explained(error: arff.ArffException) -> str:
    """The library's message, without the line number that it leaves at -1 among the data."""
    return re.sub(r",? (at|in) line (-1|%d)", "", error.message.replace("%d", str(error.line)))
