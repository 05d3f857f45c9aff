"""Seaborn's theme at print size, and a figure's files, the same bytes on every run."""

import io
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from foldwise.report.figures.sheet import FONT, INK, Sheet
from foldwise.report.style import Look, check_font, is_truetype
from foldwise.settings.figures import Figures

DPI = 300
_RUN_LENGTH = 3
"""zlib's strategy for flat colour."""
_METADATA: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
}
_THEME = {
    **sns.axes_style("ticks"),
    **dict.fromkeys(("font.size", "axes.labelsize", "xtick.labelsize", "ytick.labelsize"), FONT),
    **dict.fromkeys(("text.color", "xtick.labelcolor", "ytick.labelcolor"), INK),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), "0.45"),
    **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width", "grid.linewidth"), 0.5),
    **dict.fromkeys(("xtick.major.size", "ytick.major.size", "xtick.major.pad", "ytick.major.pad"), 2.5),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "text.parse_math"), False),
    "axes.titley": 1.0,
    "grid.color": "0.92",
    "lines.linewidth": 1.0,
    "lines.markeredgewidth": 0.6,
    "lines.solid_capstyle": "butt",
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "foldwise",
    "image.cmap": "viridis",
}


def render(
    draw: Callable[..., None],
    arguments: Mapping[str, Any],
    looks: Mapping[str, Look],
    style: Figures,
    fonts: Iterable[str],
    formats: Iterable[str],
) -> dict[str, bytes]:
    # From matplotlib's defaults, so that a user's matplotlibrc changes nothing.
    with mpl.style.context(["default", _THEME, {"font.family": [*fonts, "sans-serif"]}]), warnings.catch_warnings():
        mpl.rcParams["font.sans-serif"] = [Figures().font, "Helvetica", "Arial"]
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        sheet = Sheet(style, looks)
        draw(sheet, **arguments)
        figure = sheet.finish()
        return {kind: _png(figure) if kind == "png" else _vector(figure, kind) for kind in formats}


def _vector(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=DPI, metadata=_METADATA[kind])
    return buffer.getvalue()


def _png(figure: Figure) -> bytes:
    figure.set_dpi(DPI)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    buffer = io.BytesIO()
    image = Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1).convert("RGB")
    image.save(buffer, "png", dpi=(DPI, DPI), compress_type=_RUN_LENGTH)
    return buffer.getvalue()


def fonts_for(font: str, text: str) -> tuple[list[str], bool]:
    """The font, then installed ones for the letters that it lacks; and whether they cover the text."""
    check_font(font)
    fonts: list[str] = []
    lacking = {ord(letter) for letter in text if letter.isprintable()}
    installed = {entry.name for entry in font_manager.fontManager.ttflist if _is_plain(entry)}
    for name in (font, Figures().font, *sorted(installed)):
        if not lacking:
            break
        if lacking & _letters(name):
            fonts.append(name)
            lacking -= _letters(name)
    return fonts or [font], not lacking


def _is_plain(font: font_manager.FontEntry) -> bool:
    """An upright text font of its own: not matplotlib's fonts for formulas and for missing letters."""
    bundled = font.fname.startswith(mpl.get_data_path())
    return not bundled and is_truetype(font.fname) and font.style == "normal" and font.weight in (400, "normal")


@cache
def _letters(font: str) -> frozenset[int]:
    path = font_manager.findfont(font_manager.FontProperties(family=[font]), fallback_to_default=False)
    return frozenset(font_manager.get_font(path).get_charmap())
