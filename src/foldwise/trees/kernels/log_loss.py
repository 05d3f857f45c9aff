"""The arithmetic of log loss that boosting repeats for every row in every round."""

from math import factorial

import numpy as np

from foldwise.trees.kernels.compiling import F64, GivenF64, kernel
from foldwise.trees.kernels.machine import float_of_bits, int64

FLATTEST = 1e-16
LOG2_E, LOG_2, LOG_2_REST = 1.4426950408889634, 0.6931471803691238, 1.9082149292705877e-10
TAYLOR = tuple(1 / factorial(k) for k in range(14))


@kernel
def exponentiate(values: F64) -> None:
    """In place, as 2ᵏ eʳ with a small r. Unlike NumPy's, this runs on vectors and gives the same on every processor."""
    for i in range(len(values)):
        x = min(max(values[i], -700.0), 700.0)
        k = np.rint(x * LOG2_E)
        r = x - k * LOG_2 - k * LOG_2_REST
        even, odd = TAYLOR[12], TAYLOR[13]
        for j in range(10, -1, -2):
            even, odd = even * (r * r) + TAYLOR[j], odd * (r * r) + TAYLOR[j + 1]
        values[i] = (even + odd * r) * float_of_bits((int64(np.int32(k)) + 1023) << 52)


@kernel
def newton_steps(p: F64, truth: GivenF64, mass: GivenF64, damping: float, weights: F64) -> None:
    """Turn each row's probability into its step, and write its mass times its curvature."""
    for i in range(len(p)):
        curvature = max((1 - p[i]) * p[i] * damping, FLATTEST)
        p[i], weights[i] = (truth[i] - p[i]) / curvature, curvature * mass[i]
