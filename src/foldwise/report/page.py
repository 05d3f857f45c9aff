"""index.html: one file, with its figures inside."""

import base64
import gzip
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from foldwise.report import bibliography, prose
from foldwise.report.contents import Contents
from foldwise.report.names import printable
from foldwise.report.saved_figure import SavedFigure
from foldwise.report.tables.display import Cell
from foldwise.settings.outline import Outline

_PLAIN_FIGURES = 20
"""Past these, figures are embedded compressed, and the page's script unpacks them once it has opened."""
_PLAIN_DATASETS = 8
"""With more, so are the folded tables and all the datasets' figures."""
_PIXELS_PER_POINT = 1.72
_SIZE = re.compile(rb'viewBox="0 0 ([\d.]+) ([\d.]+)"')
_TEXT = re.compile(rb"(<text.*?</text>)", re.DOTALL)
_SPARE = re.compile(rb'(?<=\.\d\d)\d+|(?<=<g) id="[^"]*"|\n *')
_CODE = re.compile(r"`([^`]+)`")


@dataclass(frozen=True)
class Picture:
    figure: SavedFigure
    source: str = ""
    packed: str = ""
    width: int = 0
    height: int = 0


def page(
    outline: Outline, contents: Contents, figures: Sequence[SavedFigure], svgs: Mapping[str, bytes], files: list[str]
) -> str:
    """`svgs` is by the figure's name, and `files` are the paths of all that lies beside the page."""
    pictures: dict[tuple[str, str], list[Picture]] = {}
    is_large = len(contents.datasets) > _PLAIN_DATASETS
    for place, figure in enumerate(sorted(figures, key=lambda figure: (figure.is_timed, bool(figure.dataset)))):
        picture = _picture(
            figure, svgs[figure.name], is_packed=bool(figure.dataset) if is_large else place >= _PLAIN_FIGURES
        )
        pictures.setdefault((figure.dataset, figure.scheme), []).append(picture)
    return (
        _environment()
        .get_template("page.html")
        .render(
            outline=outline,
            contents=contents,
            pictures=pictures,
            is_large=is_large,
            tables=sorted(Path(file).stem for file in files if file.endswith(".csv")),
            files=set(files),
            references=[bibliography.in_full(key) for key in prose.cited(contents.methods)],
        )
    )


def _picture(figure: SavedFigure, svg: bytes, is_packed: bool) -> Picture:
    if figure.is_timed:  # Linked, so that the page is the same on every run.
        return Picture(figure, f"figures/{figure.name}.svg")
    width, height = (round(float(side) * _PIXELS_PER_POINT) for side in _SIZE.findall(svg)[0])
    parts = _TEXT.split(svg[svg.index(b"<svg") :])
    parts[::2] = [_SPARE.sub(b"", part) for part in parts[::2]]
    svg = b"".join(parts)
    if not is_packed:
        return Picture(figure, "data:image/svg+xml;base64," + base64.b64encode(svg).decode(), "", width, height)
    return Picture(figure, "", _packed(svg), width, height)


def _packed(content: str | bytes) -> Markup:
    compressed = gzip.compress(content.encode() if isinstance(content, str) else content, 6, mtime=0)
    return Markup(base64.b64encode(compressed).decode())


def _sentences(text: str) -> Markup:
    def citation(keys: list[str]) -> str:
        return escape(f"({'; '.join(map(bibliography.author_year, keys))})")

    return Markup(prose.typeset(text, escape, Markup("<b>{}</b>").format, citation))


def _message(text: str) -> Markup:
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(printable(text)))))


def _row(cells: Sequence[Cell]) -> Markup:
    """Written here, as a template takes several times as long over a large study's cells."""
    return Markup("".join(map(_cell, cells)))


def _cell(cell: Cell) -> str:
    if cell.value is None:
        return f"<td>{escape(printable(cell.text))}"
    tag = {"best": "strong", "tied": "u"}.get(cell.mark)
    return (
        f'<td data-v="{"" if math.isnan(cell.value) else f"{cell.value:.6g}"}">'
        + (f"<{tag}>{cell.text}</{tag}>" if tag else cell.text.replace("<", "&lt;"))
        + (f" <small>{cell.interval}</small>" if cell.interval else "")
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"sentences": _sentences, "message": _message, "row": _row, "packed": _packed}
    return environment
