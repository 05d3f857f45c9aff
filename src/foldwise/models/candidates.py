"""The points of a search space that tuning tries."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from foldwise.settings.kind import Range
from foldwise.settings.tuning import HALVING_TRIALS, TRIALS

Candidate = dict[str, Any]
Space = Mapping[str, Sequence[Any] | Range]


def candidates(space: Space, trials: int | None, random: np.random.Generator) -> list[Candidate]:
    """The whole grid in its order, or so many distinct random points. The order of the keys does not matter."""
    keys = sorted(space)
    axes = [space[key] for key in keys]
    lists = [axis for axis in axes if not isinstance(axis, Range)]
    if len(lists) == len(axes) and (trials is None or trials >= math.prod(map(len, lists))):
        return [dict(zip(keys, point, strict=True)) for point in itertools.product(*lists)]
    wanted = trials or TRIALS
    points: dict[str, Candidate] = {}
    # A range of whole numbers may hold fewer points than are wanted.
    for _ in range(20 * wanted):
        point = {key: _draw(axis, random) for key, axis in zip(keys, axes, strict=True)}
        points[repr(point)] = point
        if len(points) == wanted:
            break
    return list(points.values())


def starters(space: Space, size: str | None, trials: int | None, random: np.random.Generator) -> list[Candidate]:
    """The field of a halving search: the first value of each list, then random points, each at every listed `size`."""
    sizes = {size: axis} if size is not None and isinstance(axis := space.get(size), list) else {}
    rest = {key: space[key] for key in sorted(space) if key not in sizes}
    first = {key: _draw(axis, random) if isinstance(axis, Range) else axis[0] for key, axis in rest.items()}
    drawn = candidates(rest, trials or HALVING_TRIALS, random)
    points = [first, *(point for point in drawn if point != first)][: len(drawn)]
    return [point | sized for point in points for sized in candidates(sizes, None, random)]


def _draw(axis: Sequence[Any] | Range, random: np.random.Generator) -> Any:
    if not isinstance(axis, Range):
        return axis[int(random.integers(len(axis)))]
    whole = isinstance(axis.low, int) and isinstance(axis.high, int)
    low, high = axis.low, axis.high + whole
    value = math.exp(random.uniform(math.log(low), math.log(high))) if axis.log else random.uniform(low, high)
    return min(max(math.floor(value) if whole else value, axis.low), axis.high)
