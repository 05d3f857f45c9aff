"""CSV at full precision that a spreadsheet opens as text and numbers, never as formulas."""

import csv
import io
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import WriteOptions
from pyarrow.csv import write_csv as write_arrow

_FORMULA = r"""(^|[;\t\r\n])(['" ]*[=+\-@])"""
"""Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell there, quotes or not."""
_CONTROL = r"^([\t\r])"
_PLAIN_NUMBER = r"^[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
_BATCH_ROWS = 200_000


def write_csv(frame: pd.DataFrame, file: Path | IO[Any], header: bool = True) -> None:
    """Write UTF-8 to a path, or to an open text or binary file. `header=False` continues an earlier call."""
    if isinstance(file, Path):
        with file.open("wb") as opened:
            return write_csv(frame, opened, header)
    for start in range(0, max(len(frame), 1), _BATCH_ROWS):
        content = csv_bytes(frame.iloc[start : start + _BATCH_ROWS], header and start == 0)
        file.write(content.decode() if isinstance(file, io.TextIOBase) else content)
    return None


def csv_bytes(frame: pd.DataFrame, header: bool = True) -> bytes:
    buffer = io.BytesIO()
    if header:
        line = io.StringIO()
        csv.writer(line).writerow(_as_text(pd.Series(frame.columns))[0].to_pylist())
        buffer.write(line.getvalue().removesuffix("\r\n").encode() + b"\n")
    columns = [
        (pa.array(column), False) if pd.api.types.is_numeric_dtype(column) else _as_text(column)
        for _, column in frame.items()
    ]
    table = pa.table({str(place): values for place, (values, _) in enumerate(columns)})
    # Arrow quotes all text or none.
    quoting = "needed" if any(needs_quotes for _, needs_quotes in columns) else "none"
    write_arrow(table, buffer, WriteOptions(include_header=False, quoting_style=quoting))
    return buffer.getvalue()


def _as_text(column: pd.Series) -> tuple[pa.Array, bool]:
    """The column with an apostrophe before each formula, and whether any of it needs quotes."""
    codes, distinct = pd.factorize(column.astype("str") if column.dtype == object else column)
    texts = pa.array(list(map(str, distinct)), pa.string())
    guarded = pc.replace_substring_regex(pc.replace_substring_regex(texts, _FORMULA, r"\1'\2"), _CONTROL, r"'\1")
    texts = pc.if_else(pc.match_substring_regex(texts, _PLAIN_NUMBER), texts, guarded)
    needs_quotes = pc.any(pc.match_substring_regex(texts, r'[",;\t\r\n]')).as_py()
    return texts.take(pa.array(codes, mask=codes < 0)), bool(needs_quotes)
