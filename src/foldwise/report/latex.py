"""Text and tables for LaTeX. They need booktabs and nothing else."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from foldwise.report.grids.grid import Cell, Grid
from foldwise.report.names import printable

_LINE_LETTERS = 74
"""What fits across the standard article class in \\small."""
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
    base, *accents = unicodedata.normalize("NFD", letter)
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    # pdflatex stops at a letter that it has no font for, so it prints the code point; XeLaTeX and LuaLaTeX set it.
    return f"{{\\ifdefined\\Umathcode {letter}\\else[U+{ord(letter):04X}]\\fi}}"


def table(grid: Grid) -> str:
    """A tabular to put in a float of one's own. One that would overrun the page is cut into several."""
    comments = "".join(f"% {printable(line)}\n" for line in (grid.title, grid.caption, *grid.notes))
    rows = grid.rows
    tabulars = [
        _tabular(grid, columns, rows[start : start + _PAGE_ROWS])
        for columns in _column_sets(grid)
        for start in range(0, len(rows), _PAGE_ROWS)
    ]
    return comments + "{\\small\n" + "\\par\\medskip\n".join(tabulars) + "}\n"


def titled(grid: Grid, place: str, body: str) -> str:
    """The table under its title and caption, as one of many in a supplement."""
    title, caption = (
        escape(f"{grid.title}{f' ({place})' if place else ''}."),
        escape(" ".join([grid.caption, *grid.notes])),
    )
    return f"\\par\\bigskip\\noindent\\textbf{{{title}}} {caption}\\par\\nopagebreak\\medskip\n{body}"


def _letters(title: str, cells: Sequence[Cell]) -> int:
    """A column's width, with the space beside it."""
    return 2 + min(max(len(title), *(len(cell.text) + len(cell.interval) for cell in cells)), _LONG_TEXT)


def _column_sets(grid: Grid) -> Iterator[list[int]]:
    """The columns that fit side by side, each set with the leading columns that name the rows."""
    widths = [_letters(*column) for column in grid.columns]
    kinds = [is_number for _, is_number in grid.header]
    leading = list(range(min(kinds.index(True), 2) if any(kinds) else 1))
    current = list(leading)
    for place in range(len(leading), len(widths)):
        if len(current) > len(leading) and sum(widths[each] for each in (*current, place)) > _LINE_LETTERS:
            yield current
            current = list(leading)
        current.append(place)
    yield current


def _tabular(grid: Grid, columns: list[int], rows: Sequence[Sequence[Cell]]) -> str:
    header = grid.header

    def alignment(place: int) -> str:
        is_long = _letters(*grid.columns[place]) > _LONG_TEXT
        return "r" if header[place][1] else f"p{{{_LONG_TEXT // 2}em}}" if is_long else "l"

    lines = [
        f"\\noindent\\begin{{tabular}}{{@{{}}{''.join(map(alignment, columns))}@{{}}}}",
        "\\toprule",
        " & ".join(escape(header[place][0]) for place in columns) + r" \\",
        "\\midrule",
        *(" & ".join(_cell(row[place]) for place in columns) + r" \\" for row in rows),
        "\\bottomrule",
        "\\end{tabular}%",
    ]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    text = {"best": f"\\textbf{{{text}}}", "tied": f"\\underline{{{text}}}"}.get(cell.mark, text)
    return f"{text} {{\\scriptsize[{escape(cell.interval.replace(' to ', ', '))}]}}" if cell.interval else text
