"""Rows that are copies of each other, told from rows that are equal by chance."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from foldwise.datasets.typing.variables import Variable
from foldwise.records.arrays import Floats, Ints
from foldwise.records.seeds import derive

Hashes = NDArray[np.uint64]

CACHED_ROWS = 16_384
MANY_VALUES = 20
CHANCE_SHARE = 0.05
NEGLIGIBLE = 1e-12
NEAR_SHARE = 0.25
NEAR_COLUMNS = 12


def row_hashes(variables: Iterable[Variable], rows: int) -> Hashes:
    """A 64-bit hash of each row. It is a sum over the columns, so one column's part can be taken out again."""
    hashes = np.zeros(rows, dtype=np.uint64)
    for variable in variables:
        for start in range(0, rows, CACHED_ROWS):
            hashes[start : start + CACHED_ROWS] += _hashes(variable.name, variable.values[start : start + CACHED_ROWS])
    return hashes


def first_occurrences(hashes: Hashes) -> Ints:
    """The rows that equal no earlier row."""
    if np.diff(np.sort(hashes)).all():  # The usual case, for which a plain sort is ten times faster.
        return np.arange(len(hashes))
    return np.sort(np.unique(hashes, return_index=True)[1])


def are_copies(variables: Sequence[Variable], hashes: Hashes) -> bool:
    """Whether the equal rows are far more than such columns give by chance, as after oversampling or a double merge."""
    counts = np.unique(hashes, return_counts=True)[1]
    repeats = len(hashes) - len(counts)
    if not repeats:
        return False
    expected, many_valued = _pairs(np.array([len(hashes)])), False
    for variable in variables:
        values = np.unique(variable.values, return_counts=True)[1]
        expected *= _pairs(values) / _pairs(values.sum(keepdims=True))
        many_valued |= variable.kind != "category" and len(values) > min(MANY_VALUES, len(counts) / 2)
        if many_valued and expected < CHANCE_SHARE * _pairs(counts):
            return True
    if expected >= CHANCE_SHARE * _pairs(counts):
        return False
    if expected < NEGLIGIBLE:
        return True
    # Few-valued columns that go together also give equal rows, but then as many rows differ in just one column.
    probed = variables[:: -(-len(variables) // NEAR_COLUMNS)]
    near = sum(len(counts) - len(np.unique(hashes - _hashes(each.name, each.values))) for each in probed)
    return near * len(variables) / len(probed) < NEAR_SHARE * repeats


def _pairs(counts: Ints) -> float:
    return float(counts @ (counts - 1.0)) / 2


def _hashes(name: str, values: Floats) -> Hashes:
    """SplitMix64's finaliser (Steele et al. 2014) over the values' bits."""
    bits = np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64) + np.uint64(derive(0, name))
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
