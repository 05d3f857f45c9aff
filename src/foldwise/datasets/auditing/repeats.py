"""Columns that repeat together, as a patient's height and weight do at each visit, or a copy's under a new stamp."""

from collections.abc import Collection, Sequence
from math import log

import numpy as np

from foldwise.datasets.auditing.cases import Cases, codes_of, spread, taken
from foldwise.datasets.auditing.copies import MANY_VALUES, row_hashes
from foldwise.datasets.auditing.dependence import NOTABLE, Dependence
from foldwise.datasets.typing.variables import Variable
from foldwise.records.arrays import Floats, Ints

MOST_COLUMNS = 64
MOST_PAIRS = 2000
FEWEST_GROUPS = 10
BY_CHANCE = 0.05
"""Columns are added until chance explains no more than this share of the pairs that agree on them."""
UNEXPECTED = 0.2
"""A row's match is telling if independent columns would give it fewer matches than this."""
LEAST_SHARE = 0.1
NEARLY_ALL = 0.75
ALWAYS = 0.97
COMMON = 5
"""With more matches than this by chance, as in a row of zeros, a match says nothing."""


def repeating_columns(cases: Cases, ties: Ints | None, besides: Collection[str]) -> list[Variable]:
    """Columns that together name groups whose rows agree on the target, if there are any."""
    agreement = {}
    for feature in spread([each for each in cases.features if each.name not in besides], 8 * MOST_COLUMNS):
        counts = np.unique(feature.values[cases.sample], return_counts=True)[1]
        if len(counts) < len(cases) - FEWEST_GROUPS:
            agreement[feature] = (counts @ counts) / len(cases.sample) ** 2
    columns = spread(list(agreement), MOST_COLUMNS)
    chances = np.array([agreement[column] for column in columns])
    for start in np.argsort(chances, kind="stable"):
        if chances[start] > 0.3:
            break
        rows = cases.sharing(columns[start])
        together = _agreeing(columns, chances, start, *_pairs(rows, columns[start].values[rows], ties))
        if len(together) > 1 and _name_groups(cases, together, rows, ties, len(columns)):
            return together
    return []


def repeat_codes(cases: Cases, columns: Sequence[Variable]) -> Floats:
    """Equal for rows that agree on the columns, and missing for rows that would agree by chance."""
    codes = codes_of(row_hashes(columns, len(cases)))
    return np.where(_matches(cases, columns, slice(None)) > COMMON, np.nan, codes)


def _matches(cases: Cases, columns: Sequence[Variable], rows: Ints | slice) -> Floats:
    """For each of the rows, how many would agree with it if the columns were independent."""
    matches = np.full(len(cases), float(len(cases)))[rows]
    for column in columns:
        values, counts = np.unique(column.values[cases.sample], return_counts=True)
        matches *= counts[np.minimum(np.searchsorted(values, column.values[rows]), len(values) - 1)] / counts.sum()
    return matches


def _pairs(rows: Ints, values: Floats, ties: Ints | None) -> tuple[Ints, Ints]:
    """Pairs of rows that share a value, and are not tied yet."""
    order = np.argsort(values, kind="stable")
    first, second, equal = rows[order[:-1]], rows[order[1:]], np.diff(values[order]) == 0
    if ties is not None:
        equal &= ties[first] != ties[second]
    pairs = np.flatnonzero(equal)
    pairs = pairs[:: len(pairs) // MOST_PAIRS + 1]
    return first[pairs], second[pairs]


def _agreeing(columns: list[Variable], chances: Floats, start: int, first: Ints, second: Ints) -> list[Variable]:
    """Add, one by one, the column on which the pairs that agree so far agree most beyond chance."""
    chosen, expected = [start], float(len(first))
    if len(first) < FEWEST_GROUPS:
        return []
    same = np.column_stack([column.values[first] == column.values[second] for column in columns])
    while len(same) >= FEWEST_GROUPS:
        agreed = same.mean(axis=0)
        surprise = len(same) * _divergence(np.maximum(agreed, chances), chances)
        surprise[chosen] = 0
        if expected < BY_CHANCE * len(same):
            surprise[agreed < ALWAYS] = (
                0  # The groups are known, and a column that only mostly agrees would split them.
            )
        best = int(surprise.argmax())
        if surprise[best] < log(100 * len(columns)):
            break
        chosen.append(best)
        same, expected = same[same[:, best]], expected * chances[best]
    return [columns[j] for j in chosen] if len(same) >= FEWEST_GROUPS else []


def _divergence(share: Floats, chance: Floats) -> Floats:
    share, chance = np.clip(share, 1e-9, 1 - 1e-9), np.clip(chance, 1e-9, 1 - 1e-9)
    return share * np.log(share / chance) + (1 - share) * np.log((1 - share) / (1 - chance))


def _name_groups(cases: Cases, together: list[Variable], rows: Ints, ties: Ints | None, tries: int) -> bool:
    parts = [taken(column, rows) for column in together]
    values = [len(np.unique(column.values[cases.sample])) for column in together]
    if max(values) < MANY_VALUES and len(together) < NEARLY_ALL * tries:
        return False  # A few coarse columns that go together are no more than a type, such as a set of symptoms.
    # In lexical order, the neighbours of a group are the rows that only just miss it.
    codes = np.zeros(len(rows), np.int64)
    for part in parts:
        codes = codes_of(codes * len(rows) + codes_of(part.values))
    if any(part.kind == "category" and len(np.unique(part.values)) > codes.max() for part in parts):
        return False  # The others only describe a category, which is judged by itself.
    sizes = np.bincount(codes)[codes]
    telling = (sizes > 1) & (_matches(cases, together, rows) < UNEXPECTED * (sizes - 1))
    if telling.mean() < LEAST_SHARE or len(np.unique(codes[telling])) < FEWEST_GROUPS:
        return False
    found = Dependence(cases, rows, codes, ties)
    if not found.is_shown(tries) or found.are_classes() or found.is_a_setting():
        return False
    return found.jump >= NOTABLE and found.is_rough(tries)
