"""Numbers that act as IDs, whatever their column is called.

Rows that share a measurement are hardly more alike than rows whose values are neighbours. Rows that share an ID are,
and a model can learn each ID's target by heart. Since finding this takes the target, it only ever leads to a question.
"""

from collections.abc import Sequence
from math import log

import numpy as np

from foldwise.datasets.auditing.identifiers import FEWEST_UNITS, MOST_ROWS_PER_UNIT, ways_out
from foldwise.datasets.reading.names import quoted
from foldwise.datasets.typing.variables import Variable
from foldwise.errors import StudyError
from foldwise.records.arrays import Bools, Floats, Ints

CHANCE = 1e-4
CONTRAST = 3
"""How many times as often the target must change between values as within one."""
FAR = 1 / 4
"""Two numeric targets differ if this share of the rows lies between them."""


def refuse_hidden_ids(features: Sequence[Variable], target: Variable, rows: Ints, file: str) -> None:
    """Judge the distinct `rows`, in an order that the file's has no part in."""
    suspects = [feature for feature in features if feature.is_whole() and _repeats_like_an_id(feature.values)]
    if not suspects:
        return
    rows, y, far = np.random.default_rng(0).permutation(rows), target.values, 0.5
    if not target.levels:
        y, far = np.searchsorted(np.sort(y), y) / len(y), FAR
    for feature in suspects:
        known = rows[~np.isnan(feature.values[rows])]
        known = known[np.argsort(feature.values[known], kind="stable")]
        is_new, changes = np.diff(feature.values[known]) > 0, np.abs(np.diff(y[known])) > far
        if _follow(changes, is_new, len(suspects)):
            raise StudyError(
                f"{file}: {quoted(feature.name)} acts like an ID: rows with one of its {is_new.sum() + 1:,} values "
                f"agree on the target, while neighbouring values do not. {ways_out(feature.name)}"
            )


def _repeats_like_an_id(values: Floats) -> bool:
    fewest = max(FEWEST_UNITS, len(values) / MOST_ROWS_PER_UNIT)
    return bool(np.fmax.reduce(values) - np.fmin.reduce(values) + 1 >= fewest and len(np.unique(values)) >= fewest)


def _follow(changes: Bools, is_new: Bools, tries: int) -> bool:
    """Whether the changes come with new values, by a likelihood ratio that luck in so many tries cannot explain."""
    between, within = changes[is_new], changes[~is_new]
    if min(len(between) + 1, len(within)) < FEWEST_UNITS or between.mean() <= CONTRAST * within.mean():
        return False
    return _likelihood(between) + _likelihood(within) - _likelihood(changes) > log(tries / CHANCE)


def _likelihood(changes: Bools) -> float:
    return sum(count * log(count / len(changes)) for count in np.bincount(changes).tolist() if count)
