"""Sentences with names and citations marked in them, which the page and LaTeX each set in their own way."""

import re
from collections.abc import Callable, Iterable

from foldwise.report.names import listed, printable

# Control characters, which `printable` keeps out of every name.
_NAME, _CITATION, _END = "\x01", "\x02", "\x03"
_MARKED = re.compile(f"([{_NAME}{_CITATION}])([^{_END}]*){_END}")


def name(text: object) -> str:
    return f"{_NAME}{printable(text)}{_END}"


def names(texts: Iterable[str], most: int = 8) -> str:
    return listed([name(text) for text in texts], most)


def cite(*keys: str) -> str:
    return f" {_CITATION}{','.join(keys)}{_END}" if keys else ""


def cited(sentences: str) -> list[str]:
    found = (keys.split(",") for mark, keys in _MARKED.findall(sentences) if mark == _CITATION)
    return sorted({key for keys in found for key in keys})


def typeset(
    sentences: str, words: Callable[[str], str], a_name: Callable[[str], str], citation: Callable[[list[str]], str]
) -> str:
    first, *rest = _MARKED.split(sentences)
    pieces = [words(first)]
    for mark, marked, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        pieces += [a_name(marked) if mark == _NAME else citation(marked.split(",")), words(after)]
    return "".join(pieces)


def plain(sentences: str) -> str:
    return typeset(sentences, str, str, lambda keys: "")
