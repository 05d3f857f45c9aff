"""Standard scores of a numeric target, so that no penalty or tolerance depends on its unit."""

from dataclasses import dataclass

import numpy as np

from foldwise.records.arrays import Floats


@dataclass(frozen=True)
class TargetScale:
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def learn(cls, y: Floats, mass: Floats) -> "TargetScale":
        low, span = y.min(), np.ptp(y)
        if not span:
            return cls(float(low))
        # Within the range, squares neither overflow nor vanish.
        shares = (y - low) / span
        mean = np.average(shares, weights=mass)
        deviation = np.sqrt(np.average((shares - mean) ** 2, weights=mass))
        return cls(float(low + mean * span), float(deviation * span or span))

    def scores(self, y: Floats) -> Floats:
        return (y - self.centre) / self.spread

    def values(self, scores: Floats) -> Floats:
        return self.centre + self.spread * scores
