"""What stays the same from figure to figure: the width, the font, and each model's look."""

from typing import NamedTuple

from foldwise.errors import StudyError, suggest
from foldwise.settings.figures import Figures
from foldwise.settings.outline import Outline

# Places in seaborn's colour-blind palette, without its yellow and its grey, which are too pale on white.
_COLOURS = (0, 1, 2, 3, 4, 9, 5)
_DASHES = ((), (4, 1.5), (1.2, 1.2), (5, 1.3, 1.2, 1.3), (2.4, 1.2), (8, 2))
# 7 colours, 6 dashes and 11 markers: without its colour a look is still one of 66.
_MARKERS = "os^DvP<X>ph"


class Look(NamedTuple):
    colour: int | str
    """A place in the palette, or a shade of grey."""
    dashes: tuple[float, ...]
    marker: str


_REFERENCES = {"prior": Look("0.55", (1, 2), "d"), "xgboost": Look("0.1", (), "*")}


def looks(outline: Outline) -> dict[str, Look]:
    """Each model's look, by its place in the study. The prior is grey and XGBoost black."""
    references = dict(_REFERENCES)
    found = {model.name: references.pop(model.type) for model in outline.models if model.type in references}
    others = [model.name for model in outline.models if model.name not in found]
    return found | {name: nth_look(place) for place, name in enumerate(others)}


def nth_look(place: int) -> Look:
    return Look(_COLOURS[place % len(_COLOURS)], _DASHES[place % len(_DASHES)], _MARKERS[place % len(_MARKERS)])


def check_font(name: str) -> None:
    """Refuse a font that is not installed, or that a PDF figure cannot embed as TrueType."""
    if name == Figures().font:  # It comes with matplotlib, which is slow to import.
        return
    from matplotlib.font_manager import FontManager, fontManager

    def files(manager: FontManager) -> list[str]:
        return [font.fname for font in manager.ttflist if font.name.casefold() == name.casefold()]

    if not files(fontManager):
        # matplotlib keeps its list of fonts on disk, and misses those installed since.
        fontManager.ttflist = FontManager().ttflist
    usable = sorted({font.name for font in fontManager.ttflist if is_truetype(font.fname)})
    if not files(fontManager):
        raise StudyError(f"figures.font: the font '{name}' is not installed. {suggest(name, usable)}")
    if not any(map(is_truetype, files(fontManager))):
        raise StudyError(f"figures.font: '{name}' is not a TrueType font, as PDF figures need. {suggest('', usable)}")


def is_truetype(path: str) -> bool:
    return not path.lower().endswith(".otf")
