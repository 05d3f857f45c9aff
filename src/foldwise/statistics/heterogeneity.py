"""An estimate's interval in one level of a factor, and whether the levels' estimates differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import asin, exp, isfinite, log, nan, sqrt

import numpy as np
from scipy import special

from foldwise.records.arrays import Floats

NEGLIGIBLE = 1e-12


class Scale(Enum):
    """Where an estimate is nearly normal, with a variance that does not follow its value."""

    SHARE = auto()
    RATIO = auto()
    PLAIN = auto()


@dataclass(frozen=True)
class LevelEstimate:
    value: float
    variance: float
    df: float
    scale: Scale
    fewest_trials: float
    """What a share of 0 or 1, which shows no spread, is taken to rest on."""

    @property
    def trials(self) -> float:
        """The rows of which one share would be as precise (Korn and Graubard 1998)."""
        spread = self.value * (1 - self.value)
        return spread / self.variance if min(spread, self.variance) > NEGLIGIBLE else self.fewest_trials

    def stabilised(self) -> tuple[float, float]:
        """The value and its variance on its scale."""
        if self.scale is Scale.SHARE:
            return asin(sqrt(min(max(self.value, 0), 1))), 1 / (4 * self.trials)
        if self.scale is Scale.RATIO:
            return (log(self.value), self.variance / self.value**2) if self.value > 0 else (nan, nan)
        return self.value, self.variance

    def interval(self, alpha: float) -> tuple[float, float]:
        quantile = float(special.stdtrit(self.df, 1 - alpha / 2))
        if self.scale is Scale.SHARE:
            trials = self.trials * (special.ndtri(1 - alpha / 2) / quantile) ** 2
            yes, no = self.value * trials, (1 - self.value) * trials
            low = special.betaincinv(yes, no + 1, alpha / 2) if yes > NEGLIGIBLE else 0.0
            return float(low), float(special.betaincinv(yes + 1, no, 1 - alpha / 2) if no > NEGLIGIBLE else 1.0)
        centre, variance = self.stabilised()
        low, high = centre - quantile * sqrt(variance), centre + quantile * sqrt(variance)
        return (exp(low), exp(high)) if self.scale is Scale.RATIO else (low, high)

    @property
    def can_be_tested(self) -> bool:
        centre, variance = self.stabilised()
        return isfinite(centre) and isfinite(variance) and variance > NEGLIGIBLE * centre**2


def levels_differ(estimates: Sequence[LevelEstimate], left_out: Floats | None = None) -> float:
    """The p of Welch's (1951) test that independent estimates of unequal precision have one true value.

    `left_out` gives each level's share of all rows, where its model was fitted on the other levels alone. Such a model
    is calibrated to their mean, from which a level with the share s lies 1 / (1 − s) times as far as from the mean of
    all. The deviations are shrunk back by that factor.
    """
    values, variances = np.array([each.stabilised() for each in estimates]).T
    count, weights = len(values), 1 / variances
    shares = weights / weights.sum()
    if left_out is not None:
        values = (values - shares @ values) * (1 - left_out)
    between = weights @ (values - shares @ values) ** 2 / (count - 1)
    doubt = ((1 - shares) ** 2 / [each.df for each in estimates]).sum() / (count**2 - 1)
    return float(special.fdtrc(count - 1, 1 / (3 * doubt), between / (1 + 2 * (count - 2) * doubt)))
