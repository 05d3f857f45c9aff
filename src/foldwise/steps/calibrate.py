"""Curves that turn a model's scores into probabilities. They keep the order of two classes' scores."""

from dataclasses import dataclass

import numpy as np

from foldwise.learners.logistic import softmax_regression
from foldwise.records.arrays import Floats, Ints

LEAST_SCORE = 1e-12
TIE_BREAK = 1e-6
"""This much of the score is mixed into its probability, so that a flat stretch of a curve ties no rows."""
RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Sigmoid:
    """A logistic curve in the score's log odds (Platt 1999). A score that runs the wrong way gets a flat one."""

    floor: float
    slope: float
    intercept: float

    @classmethod
    def learn(cls, scores: Floats, outcomes: Floats, mass: Floats) -> "Sigmoid":
        # A score of exactly 0 or 1, as a forest gives, lies just beyond the others, and not at infinity.
        margins = np.minimum(scores, 1 - scores)
        floor = max(margins[margins > 0].min(initial=0.5) / 2, LEAST_SCORE)
        masses = np.array([1 - outcomes, outcomes]) * mass
        slope, intercept = softmax_regression(_logit(scores, floor)[:, None], masses, RIDGE)[1]
        if slope <= 0:
            slope, intercept = 0, np.log(masses[1].sum() / masses[0].sum())
        return cls(float(floor), float(slope), float(intercept))

    def __call__(self, scores: Floats) -> Floats:
        return (1 + np.tanh((self.slope * _logit(scores, self.floor) + self.intercept) / 2)) / 2


@dataclass(frozen=True, eq=False)
class Isotonic:
    """Isotonic regression (Zadrozny and Elkan 2002), with its steps' centres joined (Oron and Flournoy 2017)."""

    centres: Floats
    chances: Floats

    @classmethod
    def learn(cls, scores: Floats, outcomes: Floats, mass: Floats) -> "Isotonic":
        from scipy.optimize import isotonic_regression  # slow to import

        values, place = np.unique(scores[mass > 0], return_inverse=True)
        totals = np.bincount(place, mass[mass > 0])
        found = isotonic_regression(np.bincount(place, (mass * outcomes)[mass > 0]) / totals, weights=totals)
        starts = found.blocks[:-1]
        return cls(np.add.reduceat(values * totals, starts) / found.weights, found.x[starts])

    def __call__(self, scores: Floats) -> Floats:
        return np.interp(scores, self.centres, self.chances)


CURVES: dict[str, type[Sigmoid | Isotonic]] = {"sigmoid": Sigmoid, "isotonic": Isotonic}


@dataclass(frozen=True, eq=False)
class Calibration:
    """A curve for each class against the rest; but of two classes, only for the second."""

    classes: Ints
    curves: tuple[Sigmoid | Isotonic, ...]

    @classmethod
    def learn(cls, method: str, scores: Floats, y: Ints, mass: Floats, classes: Ints) -> "Calibration":
        """`classes` are those of the training sample. Any other keeps probability 0."""
        curved = classes[1:] if len(classes) == 2 else classes
        return cls(classes, tuple(CURVES[method].learn(scores[:, k], _softened(y == k, mass), mass) for k in curved))

    def __call__(self, scores: Floats) -> Floats:
        own = scores[:, self.classes[-len(self.curves) :]].T
        chances = (1 - TIE_BREAK) * np.array([curve(each) for curve, each in zip(self.curves, own, strict=True)])
        chances += TIE_BREAK * own
        out = np.zeros(scores.shape)
        out[:, self.classes] = (np.vstack([1 - chances, chances]) if len(self.classes) == 2 else chances).T
        return out / out.sum(axis=1, keepdims=True)


def _softened(member: np.ndarray, mass: Floats) -> Floats:
    """Platt's targets, just inside 0 and 1, so that no curve is ever certain."""
    return np.where(member, 1 - 1 / (mass @ member + 2), 1 / (mass @ ~member + 2))


def _logit(scores: Floats, floor: float) -> Floats:
    scores = scores.clip(floor, 1 - floor)
    return np.log(scores / (1 - scores))
