"""Sentences with names, code, links and citations marked in them, for the page, LaTeX and the terminal to set."""

import re
from collections.abc import Callable, Iterable

from foldwise.report.names import listed, printable

# Control characters, which `printable` keeps out of every name.
_NAME, _CITATION, _END, _CODE, _LINK = "\x01", "\x02", "\x03", "\x04", "\x05"
_MARKED = re.compile(f"([{_NAME}{_CITATION}{_CODE}{_LINK}])([^{_END}]*){_END}")
_BACKTICKS = re.compile(r"`([^`]+)`")


def name(text: object) -> str:
    return f"{_NAME}{printable(text)}{_END}"


def names(texts: Iterable[str], most: int = 8) -> str:
    return listed([name(text) for text in texts], most)


def code(text: str) -> str:
    """A setting or command, as it is typed."""
    return f"{_CODE}{printable(text)}{_END}"


def message(text: str) -> str:
    """A message of the audit or of a failure on one line, with what it has in backticks as code."""
    return _BACKTICKS.sub(lambda found: code(found[1]), printable(" ".join(text.split())))


def link(section: str, text: str) -> str:
    """A pointer to a section of the page, to follow a sentence. It is left out everywhere else."""
    return f"{_LINK}{section} {text}{_END}"


def cite(*keys: str) -> str:
    return f" {_CITATION}{','.join(keys)}{_END}" if keys else ""


def cited(sentences: str) -> list[str]:
    found = (keys.split(",") for mark, keys in _MARKED.findall(sentences) if mark == _CITATION)
    return sorted({key for keys in found for key in keys})


def typeset(
    sentences: str,
    words: Callable[[str], str] = str,
    a_name: Callable[[str], str] = str,
    citation: Callable[[list[str]], str] = lambda keys: "",
    some_code: Callable[[str], str] = "`{}`".format,
    a_link: Callable[[str, str], str] = lambda section, text: "",
) -> str:
    setters: dict[str, Callable[[str], str]] = {
        _NAME: a_name,
        _CODE: some_code,
        _CITATION: lambda keys: citation(keys.split(",")),
        _LINK: lambda marked: a_link(*marked.split(" ", 1)),
    }
    first, *rest = _MARKED.split(sentences)
    pieces = [words(first)]
    for mark, marked, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        pieces += [setters[mark](marked), words(after)]
    return "".join(pieces)


def plain(sentences: str) -> str:
    return typeset(sentences)
