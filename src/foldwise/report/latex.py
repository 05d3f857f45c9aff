"""Text and tables for LaTeX. They need booktabs and nothing else."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import ceil

from foldwise.report.display_table import Column, DisplayTable, Entry, holds_numbers
from foldwise.report.names import printable

_LINE = 340
"""Points across the text of a plain `article`."""
_LETTER, _BETWEEN = 4.3, 7
"""Points for a letter in \\footnotesize, and between two columns."""
_PAGE_LINES = 42
_TITLE_LETTERS = 9
"""A column's title may be this wide, however short its entries."""
_NEXT_FLOAT = r"""\begingroup\edef\here{\csname @currenvir\endcsname}\def\narrow{table}\def\wide{table*}%
\def\next{\endgroup\par\medskip}%
\ifx\here\narrow\def\next{\endgroup\end{table}\begin{table}[tp]\centering}\fi
\ifx\here\wide\def\next{\endgroup\end{table*}\begin{table*}[tp]\centering}\fi
\next
"""
"""A float cannot break across pages, so inside one this starts another."""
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


def table(shown: DisplayTable) -> str:
    """Tabulars to put in a float of one's own, or in the text. Each fits on a page."""
    text = "".join(f"% {printable(line)}\n" for line in (shown.title, shown.caption, *shown.notes))
    filled = 0
    for columns in shown.parts(_LINE, _width):
        for tabular, lines in _tabulars(columns):
            if filled + lines > _PAGE_LINES and filled:
                text, filled = text + _NEXT_FLOAT, 0
            text += "\\par\\medskip\n" * bool(filled) + tabular
            filled += lines + 2
    return text


def titled(shown: DisplayTable, place: str, body: str) -> str:
    """The table under its title and caption, as one of many in a supplement."""
    title = escape(f"{shown.title}{f' ({place})' if place else ''}.")
    caption = escape(" ".join([shown.caption, *shown.notes]))
    return f"\\par\\bigskip\\noindent\\textbf{{{title}}} {caption}\\par\\nopagebreak\\medskip\n{body}"


def _width(column: Column) -> float:
    """In points, with the space beside it. A long title wraps."""
    title, entries = column
    longest_word = max(map(len, re.split("[ _-]", title)))
    letters = max((len(entry.text) + 0.72 * len(entry.interval) for entry in entries), default=0)
    return _BETWEEN + _LETTER * max(letters, min(len(title), _TITLE_LETTERS), 1.1 * longest_word)


def _rooms(columns: Sequence[Column]) -> list[float]:
    """Each column's points. Where the line is too short, the widest columns of text give way, and wrap."""
    widths = list(map(_width, columns))
    is_text = [not holds_numbers(entries) for _, entries in columns]
    for most in range(_LINE, 40, -4):
        rooms = [min(width, most) if wraps else width for width, wraps in zip(widths, is_text, strict=True)]
        if sum(rooms) <= _LINE:
            break
    return [room - _BETWEEN for room in rooms]


def _tabulars(columns: Sequence[Column]) -> Iterator[tuple[str, int]]:
    """Each with its height in lines."""
    rooms, sides = _rooms(columns), ["r" if holds_numbers(entries) else "l" for _, entries in columns]

    def row(entries: Sequence[Entry]) -> tuple[str, int]:
        cells = list(map(_set, entries, rooms, sides))
        return " & ".join(text for text, _ in cells) + " \\\\\n", max(lines for _, lines in cells)

    titles, top = row([Entry(title) for title, _ in columns])
    opening = f"{{\\footnotesize\\tabcolsep=3pt\\noindent\\begin{{tabular}}{{@{{}}{''.join(sides)}@{{}}}}\n"
    opening += f"\\toprule\n{titles}\\midrule\n"
    closing = "\\bottomrule\n\\end{tabular}}%\n"
    body, height = "", top
    for text, lines in map(row, zip(*(entries for _, entries in columns), strict=True)):
        if height + lines > _PAGE_LINES and body:
            yield opening + body + closing, height
            body, height = "", top
        body, height = body + text, height + lines
    yield opening + body + closing, height


def _set(entry: Entry, room: float, side: str) -> tuple[str, int]:
    """An entry, and the lines that it takes."""
    text = escape(entry.text)
    if entry.mark:
        text = f"\\{'textbf' if entry.mark == 'best' else 'underline'}{{{text}}}"
    if entry.interval:
        text += f" {{\\scriptsize[{escape(entry.interval.replace(' to ', ', '))}]}}"
    if entry.is_number or len(entry.text) * _LETTER <= room + 1e-6:
        return text, 1
    ragged, text = "\\raggedleft" if side == "r" else "\\raggedright", text.replace("\\_", "\\_\\allowbreak{}")
    return f"\\parbox[t]{{{room:.0f}pt}}{{{ragged}\\strut {text}\\strut}}", ceil(1.2 * len(entry.text) * _LETTER / room)
