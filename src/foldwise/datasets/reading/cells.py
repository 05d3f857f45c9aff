"""A column's cells as text, and the spellings of a missing value."""

from collections.abc import Collection
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.records.arrays import Bools, Ints

Cells: TypeAlias = pa.ChunkedArray
"""One column as its file holds it: text, or the type that the format declares."""

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
MISSING = frozenset({"", "?", *SPREADSHEET_ERRORS})
"""Missing in any column."""
MISSING_WORDS = frozenset(
    {"na", "n/a", "n.a.", "nan", "<na>", "nat", "null", "\\n", "none", "missing", "unknown", ".", "-", "--", "–", "—"}
)
"""Missing, in any letter case, among numbers, dates and booleans. Elsewhere these are values."""
PADDING = " \t\r\n\0\xa0\u200b\u202f\u3000\ufeff"


def is_text(cells: Cells) -> bool:
    return pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)


def is_number(cells: Cells) -> bool:
    return pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)


def as_text(cells: Cells) -> Cells:
    """Each cell without padding, and "" where it is empty."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_boolean(cells.type):
        cells = pc.if_else(cells, "True", "False")
    elif pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return pc.utf8_trim(cells.cast(pa.string()), PADDING).fill_null("")


def is_among(text: Cells, values: Collection[str]) -> Bools:
    return pc.is_in(text, pa.array(list(values), pa.string())).to_numpy(zero_copy_only=False)


def is_absent(text: Cells) -> Bools:
    """Where a number or a date is missing."""
    return is_among(pc.ascii_lower(text), MISSING_WORDS | {word.lower() for word in MISSING})


def matches(text: Cells, pattern: str) -> Bools:
    """Where the whole cell fits the pattern."""
    return pc.match_substring_regex(text, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def distinct(text: Cells) -> tuple[pa.Array, Ints]:
    """The distinct cells, and each cell's index among them."""
    encoded = pc.dictionary_encode(text).combine_chunks()
    return encoded.dictionary, encoded.indices.to_numpy().astype(np.int64)


def from_values(values: list[str] | list[float | None] | np.ndarray) -> Cells:
    array = pa.array(values)
    return pa.chunked_array([array.cast(pa.string()) if pa.types.is_null(array.type) else array])
