"""Measures of predicted values."""

import numpy as np

from foldwise.measures.tested import Tested
from foldwise.records.arrays import Floats


def rmse(t: Tested) -> Floats:
    return np.sqrt(t.mean(residuals(t) ** 2))


def mae(t: Tested) -> Floats:
    return t.mean(np.abs(residuals(t)))


def mape(t: Tested) -> Floats:
    """The mean absolute error as a share of the true value: 0.1 is 10%."""
    return t.mean(np.abs(residuals(t) / t.y))


def r2(t: Tested) -> Floats:
    shifted = t.y - np.median(t.y)
    return 1 - t.mean(residuals(t) ** 2) / (t.mean(shifted**2) - t.mean(shifted) ** 2)


def residuals(t: Tested) -> Floats:
    return t.y - t.scores[:, 0]
