"""Draw a report's figures into the cache, except those that are there."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise.report.figures import across_datasets, analyses, comparison, performance
from foldwise.report.figures.spec import FigureSpec
from foldwise.report.leaderboard import headline_of, leaderboards
from foldwise.report.names import file_stem
from foldwise.report.plots.fonts import fonts_for
from foldwise.report.plots.rendering import render
from foldwise.report.results import Results, Tables
from foldwise.report.saved_figure import SavedFigure
from foldwise.report.style import looks
from foldwise.settings.outline import DatasetOutline, Outline
from foldwise.store.files import is_whole, write_sealed
from foldwise.store.keys import code_key, key_of

_NO_FONT = " No installed TrueType font has every letter of these names, so the PDF and PNG show boxes for some."


def draw_panel(outline: Outline, dataset: str, scheme: str, tables: Tables, cache: Path) -> list[SavedFigure]:
    """The figures of one dataset under one scheme."""
    own = next(each for each in outline.datasets if each.name == dataset)
    return _draw_all(outline, _panel_charts(Results(outline, tables), own, scheme), cache, dataset, scheme)


def draw_overview(outline: Outline, tables: Tables, cache: Path) -> list[SavedFigure]:
    """The figures across datasets."""
    return _draw_all(outline, across_datasets.charts(Results(outline, tables)), cache)


def _panel_charts(results: Results, dataset: DatasetOutline, scheme: str) -> Iterator[FigureSpec]:
    by_measure = leaderboards(results, dataset, scheme)
    board, by_error = headline_of(by_measure), by_measure.get("error")
    yield from comparison.estimates(board)
    yield from comparison.differences(board)
    yield from comparison.mcnemar(results, board, list(by_error.estimates) if by_error else [])
    yield from performance.curve(results, by_measure, "roc")
    # The other figures would look much the same under every scheme, but an outside test set is new evidence.
    if scheme != dataset.schemes[0] and board.scheme.type != "fixed":
        return
    for name in ("precision_recall", "reliability", "net_benefit"):
        yield from performance.curve(results, by_measure, name)
    yield from performance.confusion(results, board, by_error)
    yield from performance.residuals(results, board, by_measure.get("rmse"))
    if scheme == dataset.schemes[0]:
        yield from comparison.bagging_and_boosting(results, board)
        for charts in (analyses.criteria, analyses.trends, analyses.importance, analyses.diversity, analyses.timings):
            yield from charts(results, board)


def _draw_all(
    outline: Outline, charts: Iterable[FigureSpec], cache: Path, dataset: str = "", scheme: str = ""
) -> list[SavedFigure]:
    style, all_looks, drawn = outline.figures, looks(outline), []
    for chart in charts:
        texts: set[str] = set()
        content = _as_json(chart.arguments, texts)
        own_looks = {model: look for model, look in all_looks.items() if model in texts}
        fonts, has_every_letter = fonts_for(style.font, "".join(texts) + "0−…")
        code = code_key(chart.draw.__module__, render.__module__)
        key = key_of(code, chart.draw.__name__, content, own_looks, style.millimetres, style.is_wide, fonts)
        files: dict[str, str] = {kind: f"{key}.{kind}" for kind in sorted({"svg", *style.formats}, reverse=True)}
        if missing := [kind for kind, name in files.items() if not is_whole(cache / name)]:
            for kind, image in render(chart.draw, chart.arguments, own_looks, style, fonts, missing).items():
                write_sealed(cache / files[kind], image)
        place = {"dataset": dataset, "scheme": scheme or chart.scheme}
        name = file_stem(chart.kind, *filter(None, (*place.values(), chart.subject)))
        caption = chart.caption + ("" if has_every_letter else _NO_FONT)
        drawn.append(SavedFigure(name=name, **place, title=chart.title, caption=caption, files=files))
    return drawn


def _as_json(value: Any, texts: set[str]) -> Any:
    """The value as lists, whose strings are added to `texts`."""
    if isinstance(value, pd.DataFrame):
        names = value.index.tolist() if pd.api.types.is_string_dtype(value.index) else []
        value = [names, *([title, *column.tolist()] for title, column in value.items())]
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return [_as_json(each, texts) for each in value]
    if isinstance(value, str):
        texts.add(value)
    return value
