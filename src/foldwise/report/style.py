"""What stays the same from figure to figure: the width, the font, and each model's look."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from foldwise.errors import StudyError, suggest
from foldwise.settings.figures import Figures
from foldwise.settings.outline import Outline

FONT = 7.0
"""The smallest type in a paper's figure, in points."""
INK = "#262626"
# Dark enough on white. The first are seaborn's for colour-blind readers.
COLOURS = (
    *("#0173b2", "#c97f04", "#029e73", "#d55e00", "#bb5fa9", "#3d9bd1", "#8c564b", "#6a3d9a"),
    *("#7a8b00", "#c2185b", "#00707a", "#283593", "#2e6b1f", "#e4572e", "#8e7cc3", "#9c7a3c"),
)
# The usual models get the colours that differ most. Any other name gets one by its hash.
_USUAL = (
    *("logistic", "tree", "forest", "gradient_boosting", "knn", "lda", "naive_bayes", "adaboost-tree"),
    *("stump", "bagging-tree", "adaboost-stump", "bagging-stump", "bagging-naive_bayes", "adaboost-naive_bayes"),
    *("svm", "mlp", "linear", "lightgbm", "extra_trees", "catboost", "greedy", "elastic_net", "stacking", "auto"),
)
_DASHES = ((), (4, 1.5), (1.2, 1.2), (5, 1.3, 1.2, 1.3), (2.4, 1.2), (8, 2))
_MARKERS = "os^DvP<X>ph"
_PATTERNS = len(_DASHES) * len(_MARKERS)


class Look(NamedTuple):
    colour: str
    dashes: tuple[float, ...]
    marker: str


_REFERENCES = {"prior": Look("#8c8c8c", (1, 2), "d"), "xgboost": Look("#1a1a1a", (), "*")}


def looks(outline: Outline) -> dict[str, Look]:
    """Each model's look, from its name alone, so that it is the same in every study.

    Only where two names fall on the same dashes and marker does the later take the next that are free.
    """
    found: dict[str, Look] = {}
    taken: set[int] = set()
    for model in sorted(outline.models, key=lambda model: model.name not in _USUAL):
        name = model.name
        if name in _REFERENCES:
            found[name] = _REFERENCES[name]
            continue
        place = _USUAL.index(name) if name in _USUAL else zlib.crc32(name.encode(errors="surrogatepass"))
        free = (each % _PATTERNS for each in range(place, place + _PATTERNS) if each % _PATTERNS not in taken)
        taken.add(pattern := next(free, 0))
        dashes, marker = _DASHES[pattern % len(_DASHES)], _MARKERS[pattern % len(_MARKERS)]
        found[name] = Look(COLOURS[place % len(COLOURS)], dashes, marker)
    return found


def series_looks(series: Sequence[str], of_models: dict[str, Look]) -> dict[str, Look]:
    """What is no model is black, since a colour would be taken for a model's."""
    plain = [name for name in series if name not in of_models]
    own = {name: Look(INK, _DASHES[i % len(_DASHES)], _MARKERS[i % len(_MARKERS)]) for i, name in enumerate(plain)}
    return {name: of_models.get(name) or own[name] for name in series}


def check_font(name: str) -> None:
    """Refuse a font that is not installed, or that a PDF figure cannot embed as TrueType."""
    if name == Figures().font:  # It comes with matplotlib, which is slow to import.
        return
    from matplotlib.font_manager import FontManager, fontManager

    def files(manager: FontManager) -> list[str]:
        return [font.fname for font in manager.ttflist if font.name.casefold() == name.casefold()]

    if not files(fontManager):
        # matplotlib keeps its list of fonts on disk, and misses those installed since.
        fontManager.ttflist += [font for font in FontManager().ttflist if font.name.casefold() == name.casefold()]
    usable = sorted({font.name for font in fontManager.ttflist if is_truetype(font.fname)})
    if not files(fontManager):
        raise StudyError(f"figures.font: the font '{name}' is not installed. {suggest(name, usable)}")
    if not any(map(is_truetype, files(fontManager))):
        raise StudyError(f"figures.font: '{name}' is not a TrueType font, as PDF figures need. {suggest('', usable)}")


def is_truetype(path: str) -> bool:
    return not path.lower().endswith(".otf")
