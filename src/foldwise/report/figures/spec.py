"""A figure before it is drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class FigureSpec:
    kind: str
    """The start of its file name."""
    title: str
    caption: str
    """How to read it. Like the title, it holds no measured time."""
    draw: Callable[..., None]
    arguments: dict[str, Any]
    """All that `draw` is given beside the sheet, and so all of the results that its cache key depends on."""
    scheme: str = ""
    """For a figure across datasets."""
    subject: str = ""
    """What tells it from others of its kind under that scheme: a measure, or a generator."""


def only_the(shown: int, count: int, what: str, table: str) -> str:
    """A caption's sentence on what a figure leaves out."""
    return f" It shows the {shown} {what}, of {count}; {table}.csv holds all." if shown < count else ""
