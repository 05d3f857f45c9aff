"""The decomposition behind least squares and discriminant analysis."""

import numpy as np

from foldwise.records.arrays import Floats


def solve_scatter(x: Floats, right: Floats, ridge: float, cutoff: float) -> Floats:
    """(xᵀx + ridge)⁺ right, within the axes of x whose scatter is over `cutoff` times the largest.

    The smaller of xᵀx and xxᵀ is decomposed, so that more columns than rows cost little.
    """
    wide = x.shape[1] > len(x)
    scatter, axes = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    kept = scatter > cutoff * scatter.max(initial=0)
    scatter, axes = scatter[kept, None], axes[:, kept]
    if wide:
        return x.T @ (axes @ (axes.T @ (x @ right) / (scatter * (scatter + ridge))))
    return axes @ (axes.T @ right / (scatter + ridge))
