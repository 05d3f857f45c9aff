"""Newton steps under a lasso and a ridge penalty, by coordinate descent (Friedman, Hastie and Tibshirani 2010)."""

import numpy as np

from foldwise.records.arrays import Floats
from foldwise.trees.kernels.compiling import F64, Matrix, kernel, summing_step

SWEEPS = 300
JITTER = 1e-10
NEWCOMERS = 20
"""Under a lasso, a step takes in this many more columns, or as many as it has."""


def newton_step(
    x: Floats, residuals: Floats, curvatures: Floats, weights: Floats, lasso: float, ridge: float, tolerance: float
) -> Floats:
    """The `weights` (slopes, then the intercept) that minimise the penalties plus a quadratic model of the loss.

    `x` is columns × rows. Only columns that have a slope, or pull hard enough to get one, are worked on.
    """
    total, slopes = curvatures.sum(), weights[:-1]
    means = x @ curvatures / total
    pull = x @ residuals - means * residuals.sum()
    urge = np.where(slopes == 0, np.abs(pull) - lasso, np.inf)
    working = np.flatnonzero(urge > 0)
    if lasso and len(working) > (room := 2 * np.count_nonzero(slopes) + NEWCOMERS):
        working = np.flatnonzero(urge >= np.partition(urge, -room)[-room])
    roots = x[working]
    roots -= means[working, None]
    roots *= np.sqrt(curvatures)
    if len(working) < roots.shape[1]:
        # Any matrix with the same cross products will do, and this one has no dimension of rows.
        roots = np.linalg.cholesky(roots @ roots.T + JITTER * total * np.eye(len(working)))
    stepped, moved = weights.copy(), slopes[working]
    squares = np.einsum("ij,ij->i", roots, roots) + JITTER * total
    _descend(
        np.ascontiguousarray(roots), squares, pull[working], moved, np.zeros(roots.shape[1]), lasso, ridge, tolerance
    )
    stepped[working] = moved
    stepped[-1] += residuals.sum() / total - means @ (stepped[:-1] - slopes)
    return stepped


@summing_step
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def _descend(
    roots: Matrix, squares: F64, pull: F64, slopes: F64, shift: F64, lasso: float, ridge: float, tolerance: float
) -> None:
    """Minimise ½ |rootsᵀ d|² − pull · d plus the penalties, over the change d of `slopes`. `shift` holds rootsᵀ d."""
    for _ in range(SWEEPS):
        largest = 0.0
        for j in range(len(slopes)):
            wanted = pull[j] - _dot(roots[j], shift) + squares[j] * slopes[j]
            change = np.sign(wanted) * max(abs(wanted) - lasso, 0.0) / (squares[j] + ridge) - slopes[j]
            if change:
                slopes[j] += change
                for i in range(len(shift)):
                    shift[i] += change * roots[j, i]
                largest = max(largest, squares[j] * change * change)
        if largest < tolerance:
            break
