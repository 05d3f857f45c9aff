"""Draw a report's figures for a paper into the cache, except those that are there."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from foldwise.report import contents
from foldwise.report.results import Results, Tables
from foldwise.report.saved_figure import SavedFigure
from foldwise.report.sections.section import Section
from foldwise.report.style import looks
from foldwise.report.trimming import trimmed
from foldwise.settings.outline import Outline
from foldwise.store.files import is_whole, write_sealed
from foldwise.store.keys import code_key, key_of

_NO_FONT = " No installed TrueType font has every letter of these names, so the PDF and PNG show boxes for some."


def draw_panel(
    outline: Outline, dataset: str, scheme: str, tables: Tables, cache: Path, share: tuple[int, int] = (0, 1)
) -> list[SavedFigure]:
    """The figures of one dataset under one scheme. Share (k, n) is every n-th of them, from the k-th."""
    own = next(each for each in outline.datasets if each.name == dataset)
    return _draw_all(outline, contents.of_panel(Results(outline, tables), own, scheme), cache, *share)


def draw_overview(outline: Outline, tables: Tables, cache: Path) -> list[SavedFigure]:
    """The figures across datasets."""
    return _draw_all(outline, contents.of_study(Results(outline, tables)), cache)


def _draw_all(
    outline: Outline, sections: Iterable[Section], cache: Path, first: int = 0, step: int = 1
) -> list[SavedFigure]:
    style, all_looks, saved = outline.figures, looks(outline), []
    if not style.formats:
        return []
    for figure in [figure for section in sections for figure in section.figures if figure.has_files][first::step]:
        from foldwise.report.plots import fonts, rendering  # Matplotlib and seaborn take a second to import.

        shape, note = trimmed(figure.shape, style)
        texts: set[str] = set()
        content = _as_json(shape, texts)
        own_looks = {model: look for model, look in all_looks.items() if model in texts}
        faces, has_every_letter = fonts.fonts_for(style.font, "".join(texts) + "0−…")
        code = code_key(rendering.__name__)
        key = key_of(code, type(shape).__name__, content, own_looks, style.millimetres, style.is_wide, faces)
        files: dict[str, str] = {kind: f"{key}.{kind}" for kind in sorted(style.formats, reverse=True)}
        if missing := [kind for kind, name in files.items() if not is_whole(cache / name)]:
            for kind, image in rendering.render(shape, own_looks, style, faces, missing).items():
                write_sealed(cache / files[kind], image)
        caption = figure.caption + note + ("" if has_every_letter else _NO_FONT)
        saved.append(SavedFigure(name=figure.name, title=figure.title, caption=caption, files=files))
    return saved


def _as_json(value: Any, texts: set[str]) -> Any:
    """The value as lists, whose strings are added to `texts`."""
    if is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, list | tuple):
        return [_as_json(each, texts) for each in value]
    if isinstance(value, str):
        texts.add(value)
    return value
