"""Measures of whether probabilities can be taken at their word."""

import numpy as np

from foldwise.measures.tested import Tested
from foldwise.records.arrays import Bools, Floats

LOG_LOSS_FLOOR = 1e-15
LOGIT_FLOOR = 1e-6
NEWTON_STEPS = 40
CONVERGED = 1e-7


def brier(t: Tested) -> Floats:
    """Squared error summed over the classes; of two classes, that of one alone."""
    squares = np.einsum("ij,ij->i", t.scores, t.scores) - 2 * _of_truth(t) + 1
    return t.mean(squares / 2 if t.n_classes == 2 else squares)


def log_loss(t: Tested) -> Floats:
    return t.mean(-np.log(np.maximum(_of_truth(t), LOG_LOSS_FLOOR)))


def imprecision(t: Tested) -> Floats:
    """Σ (1 − p)² (z − p) over the classes, with z the one-hot truth. Positive where the model is overconfident."""
    return t.mean((1 - _of_truth(t)) ** 2 - np.einsum("ij,ij->i", (1 - t.scores) ** 2, t.scores))


def calibration_slope(t: Tested) -> Floats:
    """The slope of a logistic regression of the outcome on the forecast's logit (Cox 1958); 1 is right."""
    logit, happened = _logits(t)
    same_split = t.split[1:] == t.split[:-1]
    # What differs only between fits, as the training prior does, says nothing about a row.
    if (same_split & (happened[1:] != happened[:-1])).any() and not (same_split & (logit[1:] != logit[:-1])).any():
        return np.full_like(t.size, np.nan)
    return t.mean_of_parts(t.repeat, *_logistic_fit(t, happened, logit))


def calibration_intercept(t: Tested) -> Floats:
    """The shift of the logits that makes the mean forecast right, the slope being held at 1; 0 is right."""
    logit, happened = _logits(t)
    sums = _SumsByRepeat(t)
    outcomes = sums(happened)
    mixed = (outcomes > 0) & (sums(~happened) > 0)
    # The mean forecast rises with the shift, so Newton's steps can be kept inside a bracket that holds the root.
    shift = np.zeros(len(outcomes))
    low, high = shift + 3 * np.log(LOGIT_FLOOR), shift - 3 * np.log(LOGIT_FLOOR)
    for _ in range(NEWTON_STEPS):
        fitted = _expit(logit + shift[t.repeat])
        information = sums(fitted * (1 - fitted))
        step = np.where(mixed, (outcomes - sums(fitted)) / information, 0.0)
        moving = np.abs(step) > CONVERGED
        if not moving.any():
            break
        low, high = np.where(step > 0, shift, low), np.where(step < 0, shift, high)
        shift = np.where(moving & ~((low < shift + step) & (shift + step < high)), (low + high) / 2, shift + step)
    return t.mean_of_parts(t.repeat, np.where(mixed, shift, np.nan), (happened - fitted) / information[t.repeat])


def forecasts(t: Tested) -> tuple[Floats, Bools]:
    """The probability of the positive class, or of many classes the likeliest, and whether that class was true."""
    if t.n_classes == 2:
        return t.scores[:, t.positive], t.y == t.positive
    return t.scores.max(axis=1), t.scores.argmax(axis=1) == t.y


class _SumsByRepeat:
    def __init__(self, t: Tested) -> None:
        self.weights, self.starts = t.weights, np.flatnonzero(np.diff(t.repeat, prepend=-1))

    def __call__(self, values: Floats | Bools) -> Floats:
        return np.add.reduceat(self.weights * values, self.starts)


def _logistic_fit(t: Tested, happened: Bools, x: Floats) -> tuple[Floats, Floats]:
    """Each repeat's slope by Newton's method, NaN where it has none, and each row's influence on it."""
    sums = _SumsByRepeat(t)
    overlap = np.ones(len(sums.starts), bool)
    for side in (happened, ~happened):
        lowest = np.minimum.reduceat(np.where(side, x, np.inf), sums.starts)
        overlap &= lowest < np.maximum.reduceat(np.where(side, -np.inf, x), sums.starts)
    linear, slope = np.zeros(len(x)), np.zeros(len(overlap))
    for _ in range(NEWTON_STEPS):
        fitted = _expit(linear)
        variance, residual = fitted * (1 - fitted), happened - fitted
        mass = sums(variance)
        centred = x - (sums(variance * x) / mass)[t.repeat]
        information = sums(variance * centred**2)
        step = np.where(overlap, sums(residual * centred) / information, np.nan)
        level = sums(residual) / mass
        slope += step
        moving = np.abs(step) + np.abs(level) > CONVERGED
        if not moving.any():
            break
        linear += level[t.repeat] + step[t.repeat] * centred
    return np.where(moving, np.nan, slope), residual * centred / information[t.repeat]


def _logits(t: Tested) -> tuple[Floats, Bools]:
    forecast, happened = forecasts(t)
    forecast = np.clip(forecast, LOGIT_FLOOR, 1 - LOGIT_FLOOR)
    return np.log(forecast / (1 - forecast)), happened


def _expit(x: Floats) -> Floats:
    return 1 / (1 + np.exp(-x))


def _of_truth(t: Tested) -> Floats:
    return t.scores[np.arange(len(t.y)), t.y]
