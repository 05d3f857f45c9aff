"""The models that may be the best: multiple comparisons with the best (Hsu 1984; Lei 2020)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from foldwise.records.arrays import Floats
from foldwise.settings.measures import MEASURES, as_loss
from foldwise.statistics.comparisons import Comparison
from foldwise.statistics.frames import Piece
from foldwise.statistics.paired import Studentized
from foldwise.statistics.simultaneous import Family


@dataclass(frozen=True, eq=False)
class AgainstTheBest:
    """One model against each of its rivals, one-sided."""

    behind: Studentized
    """How much worse it is than each."""
    family: Family

    @classmethod
    def of(cls, model: str, rivals: list[str], comparison: Comparison) -> "AgainstTheBest":
        pairs = comparison.pairs
        own, others = pairs.places[model], np.array([pairs.places[rival] for rival in rivals])
        t = comparison.outcome.t[pairs.index(own, others)]
        sign = np.where(own < others, 1, -1) * (-1 if MEASURES[comparison.measure].better == "higher" else 1)
        ends = (np.full(len(others), own), others)
        return cls(replace(t, difference=sign * t.difference), comparison.noise.family(*ends, two_sided=False))

    @property
    def p(self) -> float:
        """Against its being as good as the best of them; NaN where it was tested against none."""
        return float(self.family.adjusted(np.fmin.reduce(self.behind.p_above)))

    def gap_interval(self, alpha: float) -> tuple[float, float]:
        reach = self.behind.reach(self.family.level(alpha))
        return np.fmax.reduce(self.behind.difference - reach), np.max(self.behind.difference + reach)


@dataclass(frozen=True, eq=False)
class Shortlist:
    measure: str
    values: Mapping[str, float]
    """Of the ranked models that have the measure."""
    tests: Mapping[str, AgainstTheBest]
    """Empty without a test, or a rival."""
    p: Floats
    alpha: float

    @classmethod
    def of(cls, measure: str, values: Mapping[str, float], comparison: Comparison | None, alpha: float) -> "Shortlist":
        tests = {}
        if comparison is not None and len(values) > 1:
            tests = {own: AgainstTheBest.of(own, [*filter(own.__ne__, values)], comparison) for own in values}
        return cls(measure, values, tests, np.array([tests[own].p if tests else np.nan for own in values]), alpha)

    @property
    def losses(self) -> Floats:
        return as_loss(self.measure, np.array(list(self.values.values())))

    @property
    def kept(self) -> list[str]:
        return [model for model, p in zip(self.values, self.p, strict=True) if not p < self.alpha]

    @property
    def families(self) -> list[Family]:
        return [test.family for test in self.tests.values()]

    def piece(self) -> Piece:
        losses, (least, most) = self.losses, MEASURES[self.measure].bounds
        first, second = np.sort(np.append(losses, np.nan))[:2]
        ends = [self.tests[own].gap_interval(self.alpha) if self.tests else (np.nan, np.nan) for own in self.values]
        low, high = np.clip(ends, least - most, most - least).T
        return {
            "measure": self.measure,
            "model": np.array(list(self.values), object),
            "value": np.array(list(self.values.values())),
            "gap": losses - np.where(losses == first, second, first),
            "gap_low": low,
            "gap_high": high,
            "p": self.p,
            "on_shortlist": ~(self.p < self.alpha),
        }
