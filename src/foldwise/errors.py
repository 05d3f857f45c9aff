"""The errors that users are meant to read, and the wording that all messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import SupportsFloat

LISTED_NAMES = 20


class StudyError(ValueError):
    """A study or data file that cannot be run. The message names the place, the finding and the way out."""


class CannotWrite(OSError):
    """The disk refused a file. That is no fault of the model whose result it was."""


def printable(text: str) -> str:
    """Users' text for a terminal, with its control characters spelt out."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def counted(count: SupportsFloat, noun: str, plural: str = "") -> str:
    return f"{float(count):,.0f} {noun if count == 1 else plural or noun + 's'}"


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    by_folded = {choice.casefold(): choice for choice in known}
    if nearest := get_close_matches(str(name).casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    names = list(by_folded.values())
    if not names:
        return "There is none to choose from."
    return f"Choose from: {', '.join(names[:LISTED_NAMES])}{', …' if len(names) > LISTED_NAMES else '.'}"
