"""Columns that name rows, or the people and things that rows belong to. The target plays no part in finding them."""

import re
from enum import Enum

import numpy as np

from foldwise.datasets.reading.names import fold, squash
from foldwise.datasets.typing.variables import Variable
from foldwise.records.arrays import Floats, Ints

FEWEST_ROWS = 10
FEWEST_UNITS = 20
MOST_ROWS_PER_UNIT = 50
CHANCE_REPEATS = 20
UNITS = (
    "patient|pat|pt|subject|subj|participant|person|individual|respondent|user|customer|client|student|employee|"
    "speaker|donor|animal|mouse|rat|household|family|case|sample|specimen|record|account|name|fullname|email"
)
UNIT_KEY = re.compile(
    rf"({UNITS})(id|no|nr|nbr|num|number|code|codenumber|key|name|#)|id({UNITS})"
    r"|[psuer]?id|mrn|[ug]uid|usubjid|seqn"
)
UNIT = re.compile(UNITS)
ROW_LABEL = re.compile(r"index|idx|row(id|names?|num|number|no)?|s?no|nr|#")
KEY = re.compile(r"(.*[\s_.-](?i:id|uuid|identifier)|(?i:id)[\s_.-].*|.*[a-z](Id|ID))")
HASH = re.compile(r"[0-9a-fA-F-]{16,}")
QUANTITY = re.compile(r"-?\d+([.,]\d+)?( [^\W\d]\S*|[a-zµ°][a-zA-Z/]*)")
KINDS = re.compile(r"type|kind|categ|class|region|state|country|status|level|source|code")


class Role(Enum):
    ROW = "it numbers or names the rows"
    TEXT = "it is free text"
    QUANTITY = "its numbers have units, which must be removed from the cells"
    UNIT = "it names what the rows belong to"
    """By its name, so the user is asked."""
    LIKELY_UNIT = "it looks like an ID that repeats"
    """By its values alone, so it is taken as the group."""


def role_of(variable: Variable, rows: Ints, *, first: bool, unnamed: bool, has_header: bool) -> Role | None:
    """What the column is, if no feature, judged on the distinct `rows`. `first` is the file's first column."""
    if not (variable.kind == "category" or variable.is_whole()):
        return None
    values = variable.values[rows] if len(rows) < len(variable.values) else variable.values
    values = values[~np.isnan(values)]
    ordered = np.unique(values)
    count, name = len(ordered), squash(variable.name)
    keyed = bool(UNIT_KEY.fullmatch(name) or KEY.fullmatch(variable.name))
    index = name.startswith("unnamed:") or (unnamed and has_header and first)
    row_label = index or ROW_LABEL.fullmatch(name)
    if _is_free_text(variable.levels, len(values)):
        return Role.TEXT
    if count == len(values) and (keyed or row_label or UNIT.fullmatch(name)):
        return Role.ROW
    if (
        variable.kind == "number"
        and count >= FEWEST_ROWS
        and row_label
        and (index or np.mean(np.diff(values) == 1) > 0.5)
    ):
        return Role.ROW  # Numbering that starts again, as in joined tables.
    if len(variable.levels) >= FEWEST_UNITS and all(map(QUANTITY.fullmatch, _some(variable.levels))):
        return Role.QUANTITY
    if _names_units(variable, name, keyed, count, len(values)):
        return Role.UNIT
    if count < FEWEST_ROWS:
        return None
    if count == len(values):
        return Role.ROW if variable.kind == "category" or _is_serial(values, ordered) else None
    if variable.kind == "category":
        if _are_serial_codes(variable.levels) and len(values) <= MOST_ROWS_PER_UNIT * count:
            return Role.LIKELY_UNIT
        return Role.ROW if 2 * count > len(values) and count >= FEWEST_UNITS else None
    return Role.LIKELY_UNIT if first and not has_header and _are_unit_numbers(values, ordered) else None


def is_named_as_key(variable: Variable) -> bool:
    name = squash(variable.name)
    return bool(KEY.fullmatch(variable.name) or UNIT_KEY.fullmatch(name) or ROW_LABEL.fullmatch(name))


def may_name_units(variable: Variable) -> bool:
    """Whether a feature has an ID's name, or as few rows for each value as an ID has."""
    levels = len(variable.levels)
    return bool(KEY.fullmatch(variable.name)) or (
        levels >= FEWEST_UNITS and len(variable.values) <= FEWEST_ROWS * levels
    )


def ways_out(name: str) -> str:
    """What to say of a column that may be an ID which repeats."""
    flag = name if name.isidentifier() else f'"{name}"'
    return (
        "With rows of one ID on both sides of a split, every model looks better than it is. To keep them "
        f"together, say `group: {name}` (--group {flag}). If it is an ordinary feature, say `keep: [{name}]` "
        f"(--keep {flag}). If the rows are independent, say `group: none` (--group none)."
    )


def _some(levels: tuple[str, ...]) -> tuple[str, ...]:
    return levels[:: len(levels) // 200 + 1]


def _is_free_text(levels: tuple[str, ...], rows: int) -> bool:
    sample = _some(levels)
    words = sum(len(level.split()) for level in sample)
    return words >= 4 * len(sample) > 0 and len(levels) > max(2, min(rows / 2, 50 + rows / 10))


def _names_units(variable: Variable, name: str, keyed: bool, count: int, rows: int) -> bool:
    if UNIT_KEY.fullmatch(name):
        return count > 2
    if UNIT.fullmatch(name):  # `subject` may also be a school subject, and `family` the number of relatives.
        numbered = variable.kind == "category" and _are_serial_codes(variable.levels, fewest=3)
        counted_from_one = variable.kind == "number" and count >= 5 and name in ("patient", "subject", "participant")
        return numbered or counted_from_one or count >= FEWEST_UNITS
    if keyed and not KINDS.search(fold(variable.name)):
        return count > 5 * FEWEST_UNITS or (count >= FEWEST_UNITS and rows <= MOST_ROWS_PER_UNIT * count)
    return False


def _is_serial(values: Floats, ordered: Floats) -> bool:
    """Whether distinct whole numbers were handed out: they follow the rows, or lie too close to differ by chance."""
    steps, gap = np.diff(values), np.median(np.diff(ordered))
    return bool((steps > 0).all() or (steps < 0).all() or gap == 1 or len(values) / (3 * gap) > CHANCE_REPEATS)


def _are_serial_codes(levels: tuple[str, ...], fewest: int = FEWEST_UNITS) -> bool:
    """Whether the values are like `P001`, `P002`: one prefix and a number. Or hashes."""
    forms = {"hash" if HASH.fullmatch(level) else re.sub(r"\d+", "0", level) for level in _some(levels)}
    return len(levels) >= fewest and len(forms) == 1 and not forms.pop().startswith("0")


def _are_unit_numbers(values: Floats, ordered: Floats) -> bool:
    """Whether the first column of a file with no header holds long, mostly rising numbers, or counts 1, 1, 2, 2, 3."""
    steps = np.diff(values)
    if np.median(ordered) >= 10_000 and 2 * len(ordered) > len(values):
        return bool(np.mean(steps >= 0) >= 0.75)
    return bool(
        values[0] in (0, 1) and np.isin(steps, (0, 1)).all() and len(values) <= MOST_ROWS_PER_UNIT * len(ordered)
    )
