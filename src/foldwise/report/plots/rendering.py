"""Seaborn's theme at print size, and a figure's files, the same bytes on every run."""

import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import matplotlib.style
import seaborn as sns
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from foldwise.report import shapes
from foldwise.report.plots import critical_difference, heatmaps, lines, rows, scatter
from foldwise.report.plots.canvas import Canvas
from foldwise.report.plots.fonts import trimmed
from foldwise.report.style import FONT, INK, Look
from foldwise.settings.figures import Figures

DPI = 300
_PLOTS: dict[type, Callable[[Canvas, Any], None]] = {
    shapes.Dots: rows.dots,
    shapes.Records: rows.records,
    shapes.Lines: lines.lines,
    shapes.Clouds: scatter.clouds,
    shapes.AgainstTime: scatter.against_time,
    shapes.Heatmaps: heatmaps.heatmaps,
    shapes.RankDiagram: critical_difference.diagram,
}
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
    "text.hinting": "none",
}


def render(
    shape: shapes.Shape,
    looks: dict[str, Look],
    style: Figures,
    fonts: Sequence[str],
    formats: Iterable[str],
) -> dict[str, bytes]:
    quick = trimmed(fonts[0])
    # From matplotlib's defaults, so that a user's matplotlibrc changes nothing.
    with matplotlib.style.context(["default", _THEME, {"font.family": [quick, *fonts]}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        canvas = Canvas(style, looks)
        _PLOTS[type(shape)](canvas, shape)
        figure = canvas.finish()
        files = {kind: _png(figure) if kind == "png" else _vector(figure, kind) for kind in formats}
    if "svg" in files:  # Its text is set by the viewer, which knows the font by its own name, or may lack it.
        real = ", ".join(map(repr, fonts))
        files["svg"] = files["svg"].replace(f"{quick!r}, {real}".encode(), f"{real}, Arial, sans-serif".encode())
    return files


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
