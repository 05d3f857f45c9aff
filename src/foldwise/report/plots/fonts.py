"""The fonts that a figure's text needs."""

import io
from functools import cache
from pathlib import Path

import matplotlib as mpl
from fontTools import subset
from matplotlib import font_manager

from foldwise.report.style import check_font, is_truetype
from foldwise.settings.figures import Figures
from foldwise.store.files import write_atomically
from foldwise.store.keys import code_key, file_digest, key_of

_COMMON_LETTERS = [*range(0x20, 0x7F), *range(0xA0, 0x100), *map(ord, "–−…")]


def fonts_for(font: str, text: str) -> tuple[list[str], bool]:
    """The font, then installed ones for the letters that it lacks; and whether they cover the text."""
    check_font(font)
    fonts, lacking = [font], {ord(letter) for letter in text if letter.isprintable()} - _letters(font)
    installed = {entry.name for entry in font_manager.fontManager.ttflist if lacking and _is_plain(entry)}
    for name in (Figures().font, *sorted(installed)):
        if lacking & _letters(name):
            fonts.append(name)
            lacking -= _letters(name)
    return fonts, not lacking


@cache
def trimmed(font: str) -> str:
    """The name of a copy of the font with only the common letters, which is kept in matplotlib's cache.

    Each PDF embeds a subset of its font, and to cut that from a whole font takes longer than to draw the figure.
    """
    source, name = _file(font), f"foldwise {font}"
    path = Path(mpl.get_cachedir(), f"foldwise-{key_of(font, file_digest(Path(source)), code_key(__name__))}.ttf")
    if not path.is_file():
        options = subset.Options(
            font_number=getattr(source, "face_index", 0),
            legacy_kern=True,
            hinting=False,
            glyph_names=True,
            notdef_outline=True,
            name_IDs=["*"],
            name_legacy=True,
        )
        with subset.load_font(str(source), options) as face:
            needed = {*options.no_subset_tables, "glyf", "hmtx", "cmap", "post", "kern", "OS/2"}
            options.drop_tables += [tag.strip() for tag in face.reader.tables if tag.strip() not in needed]
            subsetter = subset.Subsetter(options)
            subsetter.populate(unicodes=_COMMON_LETTERS)
            subsetter.subset(face)
            face.save(content := io.BytesIO())
        write_atomically(path, content.getvalue())
    font_manager.fontManager.ttflist.append(font_manager.FontEntry(str(path), name=name, weight=400, size="scalable"))
    return name


def _is_plain(font: font_manager.FontEntry) -> bool:
    """An upright text font: not one of matplotlib's for formulas and for missing letters, nor a trimmed copy."""
    is_own = font.fname.startswith((mpl.get_data_path(), mpl.get_cachedir()))
    return not is_own and is_truetype(font.fname) and font.style == "normal" and font.weight in (400, "normal")


def _file(font: str) -> str:
    return font_manager.findfont(font_manager.FontProperties(family=[font]), fallback_to_default=False)


@cache
def _letters(font: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(_file(font)).get_charmap())
