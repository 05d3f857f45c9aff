"""Draw a report's figures into the cache, except those that are there."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise.report.charts import comparison, criteria, overview, predictions
from foldwise.report.charts.chart import Chart
from foldwise.report.drawn import Drawn
from foldwise.report.figures.fonts import fonts_for
from foldwise.report.figures.rendering import render
from foldwise.report.names import file_stem
from foldwise.report.results import Results, Tables
from foldwise.report.standing import headline_of, standings
from foldwise.report.style import looks
from foldwise.settings.outline import DatasetOutline, Outline
from foldwise.store.files import is_whole, write_sealed
from foldwise.store.keys import code_key, key_of

_NO_FONT = " No installed TrueType font has every letter of these names, so the PDF and PNG show boxes for some."


def draw_panel(outline: Outline, dataset: str, scheme: str, tables: Tables, cache: Path) -> list[Drawn]:
    """The figures of one dataset under one scheme."""
    own = next(each for each in outline.datasets if each.name == dataset)
    return _draw_all(outline, _panel_charts(Results(outline, tables), own, scheme), cache, dataset, scheme)


def draw_overview(outline: Outline, tables: Tables, cache: Path) -> list[Drawn]:
    """The figures across datasets."""
    return _draw_all(outline, overview.charts(Results(outline, tables)), cache)


def _panel_charts(results: Results, dataset: DatasetOutline, scheme: str) -> Iterator[Chart]:
    by_measure = standings(results, dataset, scheme)
    standing, by_error = headline_of(by_measure), by_measure.get("error")
    yield from comparison.estimates(standing)
    yield from comparison.differences(standing)
    yield from comparison.mcnemar(results, standing, list(by_error.estimates) if by_error else [])
    yield from predictions.curve(results, by_measure, "roc")
    # The other figures would look much the same under every scheme, but an outside test set is new evidence.
    if scheme != dataset.schemes[0] and standing.scheme.type != "fixed":
        return
    for name in ("precision_recall", "reliability", "net_benefit"):
        yield from predictions.curve(results, by_measure, name)
    yield from predictions.confusion(results, standing, by_error)
    yield from predictions.residuals(results, standing, by_measure.get("rmse"))
    if scheme == dataset.schemes[0]:
        yield from comparison.bagging_and_boosting(results, standing)
        for charts in (criteria.criteria, criteria.trends, criteria.importance, criteria.diversity, criteria.timings):
            yield from charts(results, standing)


def _draw_all(
    outline: Outline, charts: Iterable[Chart], cache: Path, dataset: str = "", scheme: str = ""
) -> list[Drawn]:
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
        drawn.append(Drawn(name=name, **place, title=chart.title, caption=caption, files=files))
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
