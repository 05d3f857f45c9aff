"""Columns whose name or values mark them as IDs. Neither the target nor the order of the rows plays a part."""

import re
from enum import Enum
from math import log

import numpy as np

from foldwise.datasets.auditing.cases import spread
from foldwise.datasets.reading.column_names import fold, squash
from foldwise.datasets.typing.variables import Variable
from foldwise.records.arrays import Floats, Ints

FEWEST_ROWS = 10
FEWEST_UNITS = 20
MOST_ROWS_PER_UNIT = 50
FEW_REPEATS = 0.1
CHANCE = 1e-4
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
SERIAL = re.compile(r"(ticket|invoice|accession|serial)(no|nr|num|number)?|(order|booking|claim)(no|nr|num|number)")
KEY = re.compile(r"(.*[\s_.-](?i:id|uuid|identifier)|(?i:id)[\s_.-].*|.*[a-z](Id|ID))")
HASH = re.compile(r"[0-9a-fA-F-]{16,}")
UNIT_CODE = re.compile(rf"\D+0\d\d+|(?i:{UNITS}|sub|id)\W?_?\d+|{HASH.pattern}")
QUANTITY = re.compile(r"-?\d+([.,]\d+)?( [^\W\d]\S*|[a-zµ°][a-zA-Z/]*)")
KINDS = re.compile(r"type|kind|categ|class|region|state|country|status|level|source|code")


class Role(Enum):
    ROW = "it numbers or names the rows"
    """The rows of a value that does repeat stay together."""
    INDEX = "it numbers the rows"
    """Again and again, as in joined tables."""
    TEXT = "it is free text"
    QUANTITY = "its numbers have several units, which must be made one"
    SPARSE = "its values hardly repeat, so the models see only whether it is filled"
    UNIT = "it names what the rows belong to"
    """By its name, so the user is asked."""
    LIKELY_UNIT = "it looks like an ID that repeats"
    """By its values alone, so it is taken as the group."""


def role_of(
    variable: Variable, rows: Ints, *, first: bool, unnamed: bool, has_header: bool, tries: int = 1
) -> Role | None:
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
    hardly_repeats = count >= (1 - FEW_REPEATS) * len(values)
    sparse = len(values) < (1 - FEW_REPEATS) * len(rows)
    if _is_free_text(variable.levels, len(values)):
        return Role.SPARSE if sparse and 2 * len(values) < len(rows) else Role.TEXT
    if hardly_repeats and (keyed or row_label or UNIT.fullmatch(name) or SERIAL.fullmatch(name)):
        return Role.SPARSE if sparse else Role.ROW
    if variable.kind == "number" and count >= FEWEST_ROWS and row_label and (index or _counts_up(values, ordered)):
        return Role.INDEX
    if _names_units(variable, name, keyed, count, len(values)):
        return Role.UNIT
    if count < FEWEST_ROWS:
        return None
    if variable.kind == "category":
        if not hardly_repeats and _are_unit_codes(variable.levels):
            return Role.LIKELY_UNIT
        if count == len(values) or (2 * count > len(values) and count >= FEWEST_UNITS):
            if all(map(QUANTITY.fullmatch, spread(variable.levels, 200))):
                return Role.QUANTITY
            return Role.SPARSE if sparse else Role.ROW
        return None
    leads = first and not has_header
    if hardly_repeats and (_is_serial(ordered, len(values), tries) or _are_long_numbers(ordered, len(values), leads)):
        if leads and count < len(values):
            return Role.LIKELY_UNIT
        return Role.SPARSE if sparse else Role.ROW
    return Role.LIKELY_UNIT if leads and _are_unit_numbers(values, ordered) else None


def is_named_as_key(variable: Variable) -> bool:
    name = squash(variable.name)
    return bool(KEY.fullmatch(variable.name) or UNIT_KEY.fullmatch(name) or ROW_LABEL.fullmatch(name))


def are_serial_codes(levels: tuple[str, ...], fewest: int = FEWEST_UNITS) -> bool:
    """Whether the values are like `P1`, `P2` or `chr1`, `chr2`: one prefix and a number. Or hashes."""
    forms = {"hash" if HASH.fullmatch(level) else re.sub(r"\d+", "0", level) for level in spread(levels, 200)}
    return len(levels) >= fewest and len(forms) == 1 and not forms.pop().startswith("0")


def _are_unit_codes(levels: tuple[str, ...]) -> bool:
    """Whether serial codes are of a form that no category has: `P001`, `patient7` or a hash."""
    return are_serial_codes(levels) and bool(UNIT_CODE.fullmatch(levels[0]))


def _is_free_text(levels: tuple[str, ...], rows: int) -> bool:
    sample = spread(levels, 200)
    words = sum(len(level.split()) for level in sample)
    return words >= 4 * len(sample) > 0 and len(levels) > max(2, min(rows / 2, 50 + rows / 10))


def _names_units(variable: Variable, name: str, keyed: bool, count: int, rows: int) -> bool:
    if UNIT_KEY.fullmatch(name):
        return count > 2
    if UNIT.fullmatch(name):  # `subject` may also be a school subject, and `family` the number of relatives.
        numbered = variable.kind == "category" and are_serial_codes(variable.levels, fewest=3)
        counted_from_one = variable.kind == "number" and count >= 5 and name in ("patient", "subject", "participant")
        return numbered or counted_from_one or count >= FEWEST_UNITS
    if keyed and not KINDS.search(fold(variable.name)):
        return count > 5 * FEWEST_UNITS or (count >= FEWEST_UNITS and rows <= MOST_ROWS_PER_UNIT * count)
    return False


def _is_serial(ordered: Floats, rows: int, tries: int) -> bool:
    """Whether whole numbers were handed out: measurements that lay so close together would repeat far more often."""
    gaps = np.diff(ordered)
    if gaps.min() == gaps.max() and rows == len(ordered):
        return True
    if gaps.max() < 2**53:
        gaps = gaps / np.gcd.reduce(gaps.astype(np.int64))
    # By chance a gap is 0 half as often as it is 1, and gaps are about exponential.
    repeats, expected = rows - len(ordered), max((gaps == 1).sum() / 2, len(gaps) * log(2) / (2 * np.median(gaps)))
    chernoff = repeats - expected + repeats * log(expected / max(repeats, 1))
    return bool(3 * repeats < expected and chernoff < log(CHANCE / tries))


def _are_long_numbers(ordered: Floats, rows: int, leads: bool) -> bool:
    """Whether numbers are like tickets: long, not rounded, and so far apart that no two are equal by chance."""
    middle = np.quantile(ordered, [0.1, 0.9])
    if middle[0] < 1e5 or not (leads or np.ptp(np.floor(np.log10(middle))) == 0):
        return False
    expected = len(ordered) * log(2) / (2 * np.median(np.diff(ordered)))
    is_round = np.unique(ordered % 10, return_counts=True)[1].max() > 0.1 * len(ordered) + 2 * len(ordered) ** 0.5
    return bool(rows - len(ordered) >= 3 + 20 * expected and not is_round)


def _counts_up(values: Floats, ordered: Floats) -> bool:
    """Whether the values run from 0 or 1 with no gap, and none is more common than one before it."""
    counts = np.unique(values, return_counts=True)[1]
    return bool(ordered[0] in (0, 1) and np.ptp(ordered) == len(ordered) - 1 and (np.diff(counts) <= 0).all())


def _are_unit_numbers(values: Floats, ordered: Floats) -> bool:
    """Whether the values count from 0 or 1 with no gap, and the last are about as common as the first."""
    counts = np.unique(values, return_counts=True)[1]
    thirds = [part.mean() for part in np.array_split(counts, 3)]
    counted = ordered[0] in (0, 1) and np.ptp(ordered) == len(ordered) - 1 >= FEWEST_UNITS - 1
    return bool(counted and max(thirds) < 1.5 * min(thirds) and len(values) <= MOST_ROWS_PER_UNIT * len(ordered))
