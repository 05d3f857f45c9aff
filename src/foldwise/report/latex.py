"""Text and tables for LaTeX. They need booktabs and nothing else."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from foldwise.report.names import printable
from foldwise.report.tables.display import Cell, DisplayTable, holds_numbers

_LINE_LETTERS = 96
"""What fits across 16 cm in \\small."""
_PAGE_ROWS = 40
_LONG_TEXT = 34
_SYMBOLS = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    # In braces, so that a row cannot begin with an argument of the `\\` before it.
    **{letter: f"{{{letter}}}" for letter in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "−": "$-$",
    "×": r"$\times$",
    "→": r"$\to$",
    "±": r"$\pm$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "µ": r"$\mu$",
    "²": "$^2$",
    "³": "$^3$",
    "°": r"$^\circ$",
    "–": "--",
    "—": "---",
    "…": r"\dots{}",
    **dict(zip("‘’“”\xa0", ("`", "'", "``", "''", "~"), strict=True)),
    **{
        letter: f"{{\\{code}}}"
        for letter, code in zip("ßøØæÆœŒłŁı", ["ss", "o", "O", "ae", "AE", "oe", "OE", "l", "L", "i"], strict=True)
    },
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].title().replace('Lamda', 'Lambda')}$"
        for letter in "ΓΔΘΛΞΠΣΦΨΩ"
    },
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


@lru_cache(maxsize=2**16)
def escape(text: str) -> str:
    text = re.sub(r"([-',])(?=\1)", "\\1\0", unicodedata.normalize("NFC", printable(text)))  # Break up ligatures.
    return "".join(map(_letter, text)).replace("\0", "{}")


def _letter(letter: str) -> str:
    if letter in _SYMBOLS or letter.isascii():
        return _SYMBOLS.get(letter, letter)
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    # pdflatex stops at a letter that it has no font for, so it prints the code point; XeLaTeX and LuaLaTeX set it.
    return f"{{\\ifdefined\\Umathcode {letter}\\else[U+{ord(letter):04X}]\\fi}}"


def table(grid: DisplayTable) -> str:
    """A tabular to put in a float of one's own. One that would overrun the page is cut into several."""
    comments = "".join(f"% {printable(line)}\n" for line in (grid.title, grid.caption, *grid.notes))
    columns = [_Column.of(title, cells) for title, cells in grid.columns]
    tabulars = [
        _tabular(beside, slice(start, start + _PAGE_ROWS))
        for beside in _side_by_side(columns)
        for start in range(0, len(columns[0].cells), _PAGE_ROWS)
    ]
    return comments + "{\\small\n" + "\\par\\medskip\n".join(tabulars) + "}\n"


def titled(grid: DisplayTable, place: str, body: str) -> str:
    """The table under its title and caption, as one of many in a supplement."""
    title, caption = (
        escape(f"{grid.title}{f' ({place})' if place else ''}."),
        escape(" ".join([grid.caption, *grid.notes])),
    )
    return f"\\par\\bigskip\\noindent\\textbf{{{title}}} {caption}\\par\\nopagebreak\\medskip\n{body}"


class _Column(NamedTuple):
    title: str
    cells: list[str]
    alignment: str
    letters: float
    """About how wide it is, with the space beside it."""

    @classmethod
    def of(cls, title: str, cells: Sequence[Cell]) -> "_Column":
        letters = max(len(title), *(len(cell.text) + 0.8 * len(cell.interval) for cell in cells))
        alignment = "r" if holds_numbers(cells) else "l" if letters <= _LONG_TEXT else f"p{{{_LONG_TEXT // 2}em}}"
        return cls(escape(title), list(map(_cell, cells)), alignment, 2.5 + min(letters, _LONG_TEXT))


def _side_by_side(columns: list[_Column]) -> Iterator[list[_Column]]:
    """The columns that fit across a page, each time with the one or two that name the rows."""
    leading = 2 if len(columns) > 2 and columns[1].alignment != "r" else 1
    beside = columns[:leading]
    for column in columns[leading:]:
        if len(beside) > leading and sum(each.letters for each in (*beside, column)) > _LINE_LETTERS:
            yield beside
            beside = columns[:leading]
        beside.append(column)
    yield beside


def _tabular(columns: list[_Column], rows: slice) -> str:
    lines = [
        f"\\noindent\\begin{{tabular}}{{@{{}}{''.join(column.alignment for column in columns)}@{{}}}}",
        "\\toprule",
        " & ".join(column.title for column in columns) + r" \\",
        "\\midrule",
        *(" & ".join(row) + r" \\" for row in zip(*(column.cells[rows] for column in columns), strict=True)),
        "\\bottomrule",
        "\\end{tabular}%",
    ]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    if cell.mark:
        text = f"\\{'textbf' if cell.mark == 'best' else 'underline'}{{{text}}}"
    return f"{text} {{\\scriptsize[{escape(cell.interval.replace(' to ', ', '))}]}}" if cell.interval else text
