"""Similarities of rows, for the models that predict by a weighted sum of them."""

from collections.abc import Callable

import numpy as np

from foldwise.records.arrays import Floats

BLOCK_VALUES = 1 << 20


def squared_distances(a: Floats, b: Floats) -> Floats:
    squares = a @ (-2 * b).T
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.maximum(squares, 0, out=squares)


def in_blocks(function: Callable[[np.ndarray], Floats], x: np.ndarray, values_each: int) -> Floats:
    """The function of all rows of x, from so few at a time that their work of `values_each` stays small."""
    step = max(BLOCK_VALUES // max(values_each, 1), 1)
    return np.concatenate([function(x[start : start + step]) for start in range(0, max(len(x), 1), step)])
