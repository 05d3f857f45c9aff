"""What the page's script is given to draw a figure, or to look up a pair. It computes no statistic."""

import json
import math
from dataclasses import fields
from typing import Any

import numpy as np

from foldwise.report.leaderboard import RELATIONS, Leaderboard
from foldwise.report.names import printable
from foldwise.report.shapes import Clouds, Line, Lines, Shape, distinct

_MOST_POINTS = 101
_MOST_POINTS_BY_CLASS = 26
_DIGITS = 3


def chart(shape: Shape) -> str:
    """A record becomes an object, and a named tuple a list."""
    found = {field.name: getattr(shape, field.name) for field in fields(shape)}
    if isinstance(shape, Lines):
        most = _MOST_POINTS if len(distinct(shape.lines, "facet")) < 3 else _MOST_POINTS_BY_CLASS
        found["lines"] = [_compact(line, most) for line in shape.lines]
    if isinstance(shape, Clouds):
        found["clouds"] = [_compact(cloud, len(cloud.x)) for cloud in shape.clouds]
    plain = {key: value if key in ("lines", "clouds") else _plain(value) for key, value in found.items()}
    return as_json({"kind": type(shape).__name__, **plain})


def pairs(board: Leaderboard) -> str:
    """For each tested pair, its models' places in the leaderboard and its numbers, rounded as the tables are."""
    models, relations = {model: place for place, model in enumerate(board.estimates)}, list(RELATIONS)
    places = board.places_of(board.contrasts.values())
    tested = {pair: each for pair, each in board.contrasts.items() if pair[0] in models and pair[1] in models}
    numbers = np.array([each[:4] for each in tested.values()]).reshape(-1, 4)
    scaled = numbers[:, :3] * 10.0**places
    # An end is never rounded to zero, so that an interval that is shown leaves out zero when its verdict is clear.
    whole = np.where((np.abs(scaled) < 1) & [False, True, True], np.sign(scaled), np.rint(scaled))
    columns = [*np.nan_to_num(whole).T, np.floor(1000 * numbers[:, 3])]
    return as_json(
        {
            "models": _plain(list(models)),
            "start": [models[board.recommended], *[place for m, place in models.items() if m != board.recommended][:1]],
            "shortlist": [models[model] for model in board.shortlist],
            "ruledOut": [place for model, place in models.items() if board.is_ruled_out(model)],
            "words": list(RELATIONS.items()),
            "label": board.label,
            "level": board.level,
            "places": places,
            "columns": [
                *([models[pair[side]] for pair in tested] for side in (0, 1)),
                [relations.index(each.relation) for each in tested.values()],
                *(column.astype(np.int64).tolist() for column in columns),
            ],
        }
    )


def as_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def _compact(line: Line, most: int) -> list[Any]:
    """Fewer points, evenly spread, to a thousandth or less of their range."""
    kept = np.unique(np.linspace(0, len(line.x) - 1, most).round().astype(int))

    def rounded(values: Any, like: Any) -> list[float | None]:
        if not len(values):
            return []
        size = np.ptp(like) or abs(like[0]) or 1
        places = max(_DIGITS - math.ceil(math.log10(size)), 0)
        return [each if math.isfinite(each) else None for each in np.asarray(values)[kept].round(places).tolist()]

    numbers = [rounded(line.x, line.x), *(rounded(each, line.y) for each in (line.y, line.low, line.high))]
    return [printable(line.series), *numbers, printable(line.facet), line.remark]


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return float(f"{value:.4g}") if math.isfinite(value) else None
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value
