"""The works that a methods paragraph cites."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from foldwise.report.latex import escape

_ENTRY_TYPES = {"journal": "article", "booktitle": "inproceedings", "publisher": "book"}


@cache
def _works() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("references.toml").read_text(encoding="utf-8"))


def _surnames(key: str) -> list[str]:
    return [author.partition(",")[0] for author in _works()[key]["author"].split(" and ")]


def author_year(key: str) -> str:
    surnames = _surnames(key)
    return f"{' and '.join(surnames) if len(surnames) < 3 else f'{surnames[0]} et al.'} {_works()[key]['year']}"


def in_full(key: str) -> str:
    work = _works()[key]
    source = [str(work[field]) for field in (*_ENTRY_TYPES, "volume", "pages") if field in work]
    return f"{', '.join(_surnames(key))} ({work['year']}). {work['title']}. {', '.join(source)}."


def bibtex(key: str) -> str:
    work = {field: escape(str(value)) for field, value in _works()[key].items()}
    kind = next(kind for field, kind in _ENTRY_TYPES.items() if field in work)
    # Braces keep the title's capitals, and make an accented letter one letter to BibTeX.
    work["title"] = f"{{{work['title']}}}"
    work["author"] = "".join(
        letter if letter.isascii() else f"{{{escape(letter)}}}" for letter in _works()[key]["author"]
    )
    return f"@{kind}{{{key},\n" + "".join(f"  {field} = {{{value}}},\n" for field, value in work.items()) + "}\n"
