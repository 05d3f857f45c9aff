"""Numbers as people write them: `1,234.5`, `1.234,5`, `1 234,5`, `(80)`, `80-`, `12%`, `$5`."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.reading.cells import Cells, as_text, distinct, is_absent, is_number, is_text, matches
from foldwise.records.arrays import Floats

SAMPLE = 200
EITHER_MARK = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
"""`1,234` and `1.234`: a fraction or a thousand, by the file's convention."""


def parse_numbers(cells: Cells, decimal: str = ".") -> Floats:
    """Each cell's number, or NaN where it holds none.

    The other decimal mark is taken where it reads more of the cells, so `decimal` settles only the likes of `1,234`.
    """
    if is_number(cells):
        return _floats(cells)
    if decimal == "." and is_text(cells) and (values := _plain(cells)) is not None:
        return values
    if is_text(cells) and 2 * len(pc.unique(cells[:SAMPLE])) < SAMPLE < len(cells):
        text, index = distinct(cells.fill_null(""))
        return _read(pa.chunked_array([text]), decimal)[index]
    return _read(cells, decimal)


def decimal_mark(columns: Sequence[Cells]) -> str | None:
    """The decimal mark that a file's first rows show, if any does."""
    heads = [cells.slice(0, SAMPLE) for cells in columns[:SAMPLE] if is_text(cells) or is_number(cells)]
    text = _without_signs(pa.chunked_array([chunk for head in heads for chunk in as_text(head).chunks], pa.string()))
    point, comma = matches(text, _pattern(".")), matches(text, _pattern(","))
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return None if points == commas else "." if points > commas else ","


def ambiguous_number(cells: Cells, mark: str) -> str | None:
    """A cell such as `1,234`, where nothing in its column tells whether `mark` is the decimal mark."""
    if not is_text(cells):
        return None
    marked = as_text(cells.filter(pc.match_substring(cells, mark)))
    return marked[0].as_py() if len(marked) and matches(marked, EITHER_MARK).all() else None


def _read(cells: Cells, decimal: str) -> Floats:
    text = as_text(cells)
    absent = is_absent(text)
    text = pc.if_else(absent, None, text)
    values = _parse(text, decimal)
    unread = np.isnan(values).sum()
    if unread == absent.sum() or not matches(text.filter(np.isnan(values) & ~absent), r".*\d[.,].*").any():
        return values
    other = _parse(text, _other(decimal))
    return other if np.isnan(other).sum() < unread else values


def _floats(cells: Cells) -> Floats:
    return np.array(cells.cast(pa.float64(), safe=False).to_numpy())


def _plain(text: Cells) -> Floats | None:
    """The numbers, if every cell is one as a program writes it."""
    with suppress(pa.ArrowInvalid):
        if len(text) > SAMPLE:  # A cast that fails is slow, so most failures are found on a few cells.
            text.slice(0, SAMPLE).cast(pa.float64())
        return _floats(text)
    return None


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _pattern(decimal: str) -> str:
    thousands = f"[{_other(decimal)} '’]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{thousands}\d{{2,3}})*{thousands}\d{{3}}"
    return rf"[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"


def _without_signs(text: Cells) -> Cells:
    """Plain digits and a leading minus, without currency and percent signs."""
    text = pc.utf8_normalize(text, "NFKC")
    text = pc.replace_substring_regex(pc.replace_substring(text, "−", "-"), r" ?[$€£¥%] ?", "")
    return pc.replace_substring_regex(text, r"^(?:\((.+)\)|(.+)-)$", r"-\1\2")


def _parse(text: Cells, decimal: str) -> Floats:
    if not pc.any(pc.match_substring(text, _other(decimal))).as_py():
        values = _plain(text if decimal == "." else pc.replace_substring(text, ",", "."))
        if values is not None:
            return values
    text = text.fill_null("")
    simple = matches(text, rf"-?\d+(?:[{decimal}]\d+)?")
    values = _floats(pc.if_else(simple, pc.replace_substring(text, ",", "."), None))
    dressed = ~simple & ~matches(text, r"|[a-hj-zA-HJ-Z].*")  # Of the words, only `inf` is a number.
    rest = text.filter(dressed)
    bare = _without_signs(rest)
    digits = pc.replace_substring(pc.replace_substring_regex(bare, f"[{_other(decimal)} '’]", ""), ",", ".")
    valid = matches(bare, f"{_pattern(decimal)}|[+-]?(?i:inf|infinity)")
    values[dressed] = _floats(pc.if_else(valid, digits, None)) / np.where(matches(rest, ".*%"), 100, 1)
    return values
