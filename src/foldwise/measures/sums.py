"""Sums by code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.records.arrays import Floats, Ints


def sum_by(codes: Ints, values: NDArray[Any], count: int = 0) -> Floats:
    return np.asarray(np.bincount(codes, values, count), np.float64)


def sum_by_pair(rows: Ints, columns: Ints | None, values: NDArray[Any], shape: tuple[int, int]) -> Floats:
    """A table of sums. Without `columns` it has one."""
    cells = rows if columns is None else rows * shape[1] + columns
    return sum_by(cells, values, shape[0] * shape[1]).reshape(shape)
