"""Numbers such as −200 or 9999 that stand for a missing value, which only the user can confirm."""

import shlex
from collections.abc import Sequence

import numpy as np

from foldwise.datasets.reading.cells import from_values
from foldwise.datasets.reading.column_names import listing, quoted
from foldwise.datasets.reading.sheet import note
from foldwise.datasets.typing.numbers import parse_numbers
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.errors import StudyError, counted
from foldwise.records.arrays import Floats
from foldwise.settings.datasets import Finding

NINES = [10.0**digits - less for digits in range(2, 11) for less in (1, 2, 3)]
REPEATED_DIGITS = [float(digit * length) for digit in "78" for length in (2, 3, 4, 5)]
HIGH_CODES = frozenset([*NINES, *REPEATED_DIGITS, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 32767.0, 65535.0])
LOW_CODES = frozenset([-code for code in (*HIGH_CODES, 1, 7, 8, 9, 100, 200, 1000, 32768)])
FAR = 2
"""A code lies more than this many times the other values' range away from them."""


def ask_about_missing_codes(target: Variable, features: Sequence[Variable], parser: ColumnParser) -> list[Finding]:
    """Stop where a column seems to hold such a code. One that fills most of a feature is a state, such as `never`."""
    columns = {target.name: _numbers(target)} | {each.name: each.values for each in features if each.kind == "number"}
    found, findings = {}, []
    for name, values in columns.items():
        codes = suspected_codes(values, fewest=1 if name == target.name else 2)
        if not (codes := [code for code in codes if code not in parser.numbers_for(name, parser.source.ordinary)]):
            continue
        if name != target.name and 2 * np.isin(values, codes).sum() > len(values):
            message = f"Most rows of {quoted(name)} hold {_text(codes[0])}, which was used as a number."
            findings.append(note(f"{message} If it means no value, say {_flags('missing', [_own(name, codes[0])])}."))
        else:
            found[name] = codes
    if found:
        raise StudyError(_question(found, columns, parser.file))
    return findings


def suspected_codes(values: Floats, fewest: int) -> list[float]:
    """The usual codes among the largest and smallest values that lie far from the rest, or alone are negative."""
    ends = [np.fmin.reduce(values), np.fmax.reduce(values)] if len(values) else []
    if not any(_is_code(end) for end in ends):
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    usual = [_is_code(value) for value in distinct]
    if usual.count(False) < 2:
        return []
    low, high = usual.index(False), len(usual) - usual[::-1].index(False) - 1
    while True:  # A 99 among ages is one of them, and widens their range.
        reach = FAR * (distinct[high] - distinct[low])
        signed = distinct[low] < 0 or distinct[low - 1] == -1
        if high + 1 < len(distinct) and distinct[high + 1] - distinct[high] <= reach:
            high += 1
        elif low and distinct[low] - distinct[low - 1] <= reach and (signed or distinct[low - 1] > 0):
            if distinct[low - 1] == -1 and distinct[low] >= 0 and low > 1:
                return _codes(distinct, counts, low, high, fewest)  # −1 beside −7 and −9, as surveys have them
            low -= 1
        else:
            return _codes(distinct, counts, low, high, fewest)


def _codes(distinct: Floats, counts: np.ndarray, low: int, high: int, fewest: int) -> list[float]:
    outside = [*range(low), *range(high + 1, len(distinct))]
    is_sure = any(counts[i] >= (fewest if abs(distinct[i]) > 100 else 2) for i in outside)
    return [float(distinct[i]) for i in outside] if is_sure else []


def _is_code(value: float) -> bool:
    return round(value, 3) in HIGH_CODES or round(value, 3) in LOW_CODES  # Single precision has 999.9 a little off.


def _numbers(target: Variable) -> Floats:
    if not target.categories:
        return target.values
    return parse_numbers(from_values(list(target.levels)))[target.values.astype(int)]


def _question(found: dict[str, list[float]], columns: dict[str, Floats], file: str) -> str:
    name, codes = next(iter(found.items()))
    values = columns[name]
    coded = np.isin(values, codes)
    entries = []
    for code in sorted({code for each in found.values() for code in each}):
        real_elsewhere = any(code not in found.get(other, ()) and (columns[other] == code).any() for other in columns)
        entries += [_own(each, code) for each in found if code in found[each]] if real_elsewhere else [_text(code)]
    also = f" The same goes for {listing(list(found)[1:])}." if len(found) > 1 else ""
    return (
        f"{file}: is {' or '.join(map(_text, codes))} a code for a missing value? {quoted(name)} has it in "
        f"{counted(coded.sum(), 'row')}, and its other values run from {np.nanmin(values[~coded]):g} to "
        f"{np.nanmax(values[~coded]):g}.{also} If so, say {_flags('missing', entries)}. If it is a real value, say "
        f"{_flags('ordinary', entries)}."
    )


def _own(name: str, code: float) -> str:
    return f"{name}={_text(code)}"


def _text(code: float) -> str:
    return f"{round(code, 3):.12g}"


def _flags(key: str, entries: list[str]) -> str:
    flags = " ".join(f"--{key} {shlex.quote(entry)}" for entry in entries)
    return f"`{key}: [{', '.join(entries)}]` ({flags})"
