"""A table whose samples are its columns, as omics tables are, turned so that they are its rows."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from foldwise.datasets.reading.cells import Cells, as_text, from_values, is_absent, is_number, matches
from foldwise.datasets.reading.column_names import listing, unique_names
from foldwise.datasets.reading.sheet import Sheet, check_size, note
from foldwise.errors import StudyError, counted

SAMPLES = "sample"
"""The name of the column that the header becomes."""
JUDGED_ROWS = 200
NUMBER = r"[-+−]?[\d.,]+(?:[eE][-+]?\d+)?"


def transposed(sheet: Sheet) -> Sheet:
    columns, findings = dict(sheet.columns), list(sheet.findings)
    features = [""] * len(sheet)
    if _first_names_features(sheet):
        features = as_text(columns.pop(next(iter(columns)))).to_pylist()
    words = [name for name, cells in columns.items() if _holds_words(cells)]
    if 0 < 2 * len(words) < len(columns):
        findings.append(note(f"Left out {listing(words)}: words among the samples' numbers describe the features."))
        columns = {name: columns[name] for name in columns if name not in words}
    if len(sheet.columns) < 2:
        raise StudyError(
            f"{sheet.file} has {counted(len(columns), 'column')} of samples. Check the file's separator, or remove "
            "`transpose` (--transpose)."
        )
    check_size(f"{sheet.file}, transposed,", len(columns), len(features))
    rows = _rows(list(columns.values()))
    if sheet.has_header:
        features, rows = [SAMPLES, *features], [from_values(list(columns)), *rows]
    return replace(
        sheet,
        columns=dict(zip(unique_names(features), rows, strict=True)),
        has_header=any(features),
        row_names=SAMPLES if sheet.has_header else None,
        target=None,
        weights=None,
        findings=findings,
    )


def _first_names_features(sheet: Sheet) -> bool:
    """Whether the first column holds words, or distinct numbers (gene IDs, wavelengths) under no sample's name."""
    corner, *samples = sheet.columns
    if _holds_words(sheet.columns[corner]):
        return True
    forms = {re.sub(r"\d+", "0", name) for name in samples}
    names = as_text(sheet.columns[corner])
    distinct = 2 * len(names.unique()) > len(names)
    return sheet.has_header and distinct and re.sub(r"\d+", "0", corner) not in forms


def _holds_words(cells: Cells) -> bool:
    text = as_text(cells[:JUDGED_ROWS])
    present = text.filter(~is_absent(text))
    return 2 * int(matches(present, NUMBER).sum()) < len(present)


def _rows(columns: list[Cells]) -> list[Cells]:
    numeric = all(map(is_number, columns))
    alike = [cells.cast(pa.float64(), safe=False) if numeric else as_text(cells) for cells in columns]
    by_column = pa.chunked_array([chunk for cells in alike for chunk in cells.chunks])
    by_column = by_column if numeric else by_column.cast(pa.large_string())
    width, height = len(columns), len(columns[0])
    by_row = by_column.take(np.arange(width * height).reshape(width, height).T.ravel())
    return [by_row.slice(row * width, width) for row in range(height)]
