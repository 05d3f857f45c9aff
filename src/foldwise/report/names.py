"""Users' names, made fit for file names, labels and sentences."""

import re
from collections.abc import Sequence

from foldwise.settings.measures import MEASURES
from foldwise.store.layout import slug

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def file_stem(kind: str, *names: str) -> str:
    """Lower-case ASCII that differs whenever the names do, such as `roc__sonar__cv`."""
    return "__".join([kind, *map(slug, names)])


def printable(text: object) -> str:
    """The text with control and direction characters written as escapes."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def listed(names: Sequence[str], most: int = 8) -> str:
    """`a, b and c`, or `a, b and 5 more`."""
    shown = [*names[: most - 1], f"{len(names) - most + 1} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def label(measure: str) -> str:
    return MEASURES[measure].label if measure in MEASURES else measure


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
