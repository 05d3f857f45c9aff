"""Names of columns and sheets: their order, and finding the one that a user means."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice

from foldwise.errors import StudyError, suggest

LISTED = 5
SHOWN_LENGTH = 60
POSITION_NAME = re.compile(r"column\d+")


def tidy(text: str) -> str:
    """The text with composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """The text without regard to case, width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def squash(text: str) -> str:
    """The folded text without word separators, so that `Patient ID` is `patient_id`."""
    return re.sub(r"[\s_.-]", "", fold(text))


def natural_key(text: str) -> tuple[list[str | tuple[int, str]], str]:
    """Sorts `x2` before `X10`."""
    parts = re.split(r"([0-9]+)", squash(text))
    return [(len(part.lstrip("0")), part.lstrip("0")) if i % 2 else part for i, part in enumerate(parts)], text


def position_name(position: int) -> str:
    return f"column{position}"


def unique_names(names: Iterable[str]) -> list[str]:
    """Tidy names, where an empty one is named by its position and a second `a` is `a (2)`."""
    wanted = [tidy(name) or position_name(position) for position, name in enumerate(names)]
    taken, uses, result = set(wanted), dict.fromkeys(wanted, 0), []
    for name in wanted:
        uses[name] += 1
        if uses[name] > 1:
            while f"{name} ({uses[name]})" in taken:
                uses[name] += 1
            name = f"{name} ({uses[name]})"
            taken.add(name)
        result.append(name)
    return result


def find(wanted: str, names: Sequence[str]) -> str | None:
    """The one name that is `wanted`, as typed or else but for case and separators."""
    if wanted in names:
        return wanted
    for form in (fold, squash):
        key = form(wanted)
        if len(found := [name for name in names if form(name) == key]) == 1:
            return found[0]
    return None


def require(wanted: str, names: Sequence[str], file: str, setting: str, thing: str = "column") -> str:
    if (name := find(wanted, names)) is None:
        raise StudyError(f"{file} has no {thing} '{wanted}', which `{setting}` names. {suggest(wanted, names)}")
    return name


def select(patterns: Iterable[str], names: Sequence[str], file: str, setting: str) -> set[str]:
    """The columns that the patterns name, where `*` matches any text. Each pattern must name one at least."""
    chosen: set[str] = set()
    for pattern in patterns:
        wildcard = re.compile(".*".join(map(re.escape, re.split(r"\*+", fold(pattern)))))
        is_pattern = "*" in pattern and pattern not in names
        matches = [name for name in names if wildcard.fullmatch(fold(name))] if is_pattern else []
        chosen.update(matches or [require(pattern, names, file, setting)])
    return chosen


def quoted(text: str) -> str:
    return f"'{text[:SHOWN_LENGTH]}…'" if len(text) > SHOWN_LENGTH else f"'{text}'"


def listing(texts: Sequence[str], most: int = LISTED) -> str:
    """The first few texts in quotes, for a message."""
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, islice(texts, most))) + more
