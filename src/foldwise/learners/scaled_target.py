"""Standard scores of a numeric target, so that no penalty or tolerance depends on its unit."""

from dataclasses import dataclass

from foldwise.learners.encoding import standardisers
from foldwise.records.arrays import Floats


@dataclass(frozen=True)
class TargetScale:
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def learn(cls, y: Floats, mass: Floats) -> "TargetScale":
        (mean,), (factor,) = standardisers(y[None].copy(), mass)
        return cls(float(mean), 1 / float(factor or 1))

    def scores(self, y: Floats) -> Floats:
        return (y - self.centre) / self.spread

    def values(self, scores: Floats) -> Floats:
        return self.centre + self.spread * scores
