"""Tests of two models on the same test rows. Each takes arrays with one element per pair."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from foldwise.records.arrays import Floats

NEGLIGIBLE = 1e-12
"""A difference or standard error below this share of the measure's size is float noise."""
FLAT = 1e-7
"""The same for what is found from a difference of squares, or by a numerical derivative."""


@dataclass(frozen=True, eq=False)
class Studentized:
    """Differences with their standard errors. Student's t; normal for infinite `df`, and undefined for none."""

    difference: Floats
    error: Floats
    df: Floats
    slack: float = 0.0
    """A continuity correction."""

    def __getitem__(self, index: Any) -> "Studentized":
        return Studentized(self.difference[index], self.error[index], self.df[index], self.slack)

    @property
    def p(self) -> Floats:
        return student_p(ratio(np.maximum(np.abs(self.difference) - self.slack, 0), self.error), self.df)

    @property
    def p_above(self) -> Floats:
        """One-sided, against the true difference being 0 or less."""
        return special.stdtr(self.df, -ratio(self.difference - self.slack, self.error))

    def reach(self, tail: float) -> Floats:
        """How far from the difference lies a bound that the truth passes so often."""
        df = self.df.flat[0] if (self.df == self.df.flat[0]).all() else self.df
        return -special.stdtrit(df, tail) * self.error + self.slack


@dataclass(frozen=True, eq=False)
class Outcome:
    test: str
    p: Floats
    low: Floats
    high: Floats
    """An interval for the difference a − b."""
    t: Studentized
    """The test in the form by which many pairs are judged together."""

    @classmethod
    def of(cls, test: str, t: Studentized, alpha: float) -> "Outcome":
        reach = t.reach(alpha / 2)
        return cls(test, t.p, t.difference - reach, t.difference + reach, t)


def mcnemar(n01: Floats, n10: Floats, n_test: float, inflation: float = 1.0) -> Studentized:
    """McNemar's test with Edwards' continuity correction, as a difference of error rates."""
    error = np.sqrt(np.maximum(inflation * (n01 + n10), 1)) / n_test
    return Studentized((n01 - n10) / n_test, error, np.full(np.shape(error), np.inf), inflation / n_test)


def mcnemar_z(n01: Floats, n10: Floats) -> Floats:
    return ratio(np.maximum(np.abs(n01 - n10) - 1, 0), np.sqrt(n01 + n10))


def mcnemar_exact(n01: Floats, n10: Floats) -> Floats:
    """The two-sided binomial p. As a beta integral it also takes the fractional counts of a mean table."""
    tail = special.betainc(np.maximum(n01, n10), np.minimum(n01, n10) + 1, 0.5)
    return np.where(np.abs(n01 - n10) > 1, np.minimum(2 * tail, 1.0), 1.0)


def mcnemar_clustered_z(total: Floats, squares: Floats, groups: int) -> Floats:
    """The root of Obuchowski's (1998) statistic, from the sum and sum of squares of each group's n01 − n10."""
    return np.sqrt((groups - 1) / groups * ratio(total**2, squares))


def mcnemar_5x2(n01: Floats, n10: Floats, n_test: float, alpha: float) -> Outcome:
    """McNemar's test on the mean of the ten tables of 5×2 cross-validation (Yang, Wang, Song and Li)."""
    return Outcome.of("mcnemar_5x2", mcnemar(n01, n10, n_test, 11 / 20), alpha)


def paired_shares_interval(n01: Floats, n10: Floats, n: int, alpha: float) -> tuple[Floats, Floats]:
    """Bonett and Price's interval for the difference of two error rates: Wald's, with one more row of each kind."""
    only_a, only_b = (n01 + 1) / (n + 2), (n10 + 1) / (n + 2)
    reach = special.ndtri(1 - alpha / 2) * np.sqrt((only_a + only_b - (only_a - only_b) ** 2) / (n + 2))
    return only_a - only_b - reach, only_a - only_b + reach


def corrected_t(differences: Floats, test_to_train: float) -> tuple[Floats, Floats]:
    """Nadeau and Bengio's (2003) t and p, from pairs × splits. Undefined splits are left out."""
    count = np.isfinite(differences).sum(axis=-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(differences, axis=-1) / count
        variance = np.nansum((differences - mean[..., None]) ** 2, axis=-1) / (count - 1)
        t = ratio(mean, np.sqrt((1 / count + test_to_train) * variance))
    return t, student_p(t, count - 1)


def t_quantile(df: Floats | float, alpha: float) -> Floats:
    return special.stdtrit(df, 1 - alpha / 2)


def student_p(t: Floats, df: Floats | float) -> Floats:
    return np.where(t == 0, 1.0, 2 * special.stdtr(df, -np.abs(t)))


def normal_p(z: Floats) -> Floats:
    return 2 * special.ndtr(-np.abs(z))


def holm(p: Floats) -> Floats:
    """Holm's (1979) step-down correction over the p values that are defined."""
    order = np.argsort(p, kind="stable")[: np.isfinite(p).sum()]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1.0)
    return corrected


def subtract(a: Floats, b: Floats) -> Floats:
    """a − b, with float noise made 0."""
    return np.where(np.abs(a - b) <= NEGLIGIBLE * np.abs(a), 0.0, a - b)


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """With 0/0 as 0: no difference is no evidence."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(numerator == 0, 0.0, np.divide(numerator, denominator))
