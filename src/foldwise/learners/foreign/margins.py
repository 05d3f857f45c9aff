"""An estimator's scores within 0 and 1, in its own order however large they are."""

import numpy as np

from foldwise.records.arrays import Floats

LOGISTIC_UP_TO = 6.0
NEAR_ONE, NEAR_ZERO = 1e-9, 1e-15
"""Probabilities so near the ends have lost their order to rounding. Moving them there changes no measure but ranks."""


def squeezed(margins: Floats) -> Floats:
    """The logistic function, with tails so slow that no two margins round to one score."""
    inner = margins.clip(-LOGISTIC_UP_TO, LOGISTIC_UP_TO)
    beyond = np.nan_to_num(margins - inner, nan=np.nan)
    return 1 / (1 + np.exp(-inner - np.sign(beyond) * np.log1p(np.log1p(np.abs(beyond)))))


def is_saturated(probabilities: Floats) -> bool:
    return bool((probabilities > 1 - NEAR_ONE).any())


def unsaturated(probabilities: Floats, margins: Floats) -> Floats:
    """The probabilities, of which those that are all but 0 or 1 follow the order of their margins."""
    place = 0.5 + np.arctan(np.arcsinh(margins)) / np.pi
    lower = np.where(probabilities < NEAR_ZERO, NEAR_ZERO * place, probabilities)
    return np.where(probabilities > 1 - NEAR_ONE, 1 - NEAR_ONE * (1 - place), lower)
