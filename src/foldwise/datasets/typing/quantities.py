"""Numbers with a unit or an open end (`12 kg`, `3+`), and durations (`36:10:00`, `1h 30m`)."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.reading.cells import Cells, as_text, distinct, is_absent, matches
from foldwise.records.arrays import Floats

AMOUNT = r"[-+−]?[\d.,]*\d"
QUANTITY = rf"^(?P<amount>{AMOUNT})\+?(?P<unit> [^\d\s+-][^\d]{{0,15}}| ?(?:[\pLµ°][\pL/²³.]{{1,7}}|[gmshlLx°]))$"
OPEN_END = rf"{AMOUNT} ?\+"
SPAN = r"\d+(?:\.\d+)? ?(?:w|weeks?|d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?|ms)"
CLOCK = r"\d{1,4}:[0-5]\d(?::[0-5]\d)?(?:\.\d+)?"
DURATION = rf"-?(?i:(?:{SPAN},? ?)+(?:\+?{CLOCK})?|{CLOCK})|P(?:\d+[WD])*T?(?:[\d.]+[HMS])+"


def shared_unit(cells: Cells) -> str | None:
    """The unit that most cells have, if none has another."""
    text = as_text(cells)
    parts = pc.extract_regex(text, QUANTITY).drop_null()
    if 2 * len(parts) <= (~is_absent(text)).sum():
        return None
    units = sorted(unit.strip() for unit in pc.unique(pc.struct_field(parts, "unit")).to_pylist())
    return units[-1] if len({_singular(unit) for unit in units}) == 1 else None


def has_open_end(cells: Cells) -> bool:
    return bool(matches(as_text(cells), OPEN_END).any())


def without_unit(cells: Cells, unit: str) -> Cells:
    """The cells with the unit, which may be "", and a closing `+` taken off their numbers."""
    ending = rf"(?i: ?{re.escape(_singular(unit))}s?\.?)?" if unit else ""
    return pc.replace_substring_regex(as_text(cells), rf"^({AMOUNT}) ?\+?{ending}$", r"\1")


def parse_durations(cells: Cells) -> Floats:
    """Each cell's milliseconds, or NaN where it holds no duration. Beside `1:02:11`, `59:30` counts minutes."""
    import pandas as pd

    text, index = distinct(as_text(cells))
    text = pc.if_else(matches(text, DURATION), text, pa.scalar(None, pa.string()))
    short = r"^(-?)(\d+:\d\d(?:\.\d+)?)$"
    in_minutes = matches(text.fill_null(""), r"-?\d+:\d\d(?::\d\d.*|\.\d+)").any()
    text = pc.replace_substring_regex(text, short, r"\10:\2" if in_minutes else r"\1\2:00")
    for spelling, known in ((r"(?i)(\d ?)(?:weeks?|w)", "W"), (r"(?i)(\d ?)d\b", "D"), (r"(?i)(\d ?)hrs", "h")):
        text = pc.replace_substring_regex(text, spelling, rf"\1{known}")
    text = pc.replace_substring_regex(text, r"(?i)(min|sec)s", r"\1")
    spans = pd.to_timedelta(text.to_pandas(), errors="coerce")
    return np.asarray(spans / pd.Timedelta(milliseconds=1), float)[index]


def _singular(unit: str) -> str:
    word = unit.lower().removesuffix(".")
    return word.removesuffix("s") if len(word) > 2 else word
