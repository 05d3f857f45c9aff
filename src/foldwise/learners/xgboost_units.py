"""Units in which XGBoost can work. It computes in single precision, and makes no split that gains under 10⁻⁶."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.learners.encoding import standardisers
from foldwise.records.arrays import Floats

IN_TARGET_UNITS = {
    "reg:squarederror": {"gamma": 2, "reg_alpha": 1, "max_delta_step": 1},
    "reg:pseudohubererror": {"gamma": 2, "reg_alpha": 1, "max_delta_step": 1, "huber_slope": 1},
    "reg:absoluteerror": {},
    "reg:quantileerror": {},
}
"""The objectives whose fit follows a change of unit or origin, with the power of that unit that each param has."""
FAR_FROM_ZERO = 64
"""A column that lies so many times its own range from 0 is moved there."""
EXTREME = 2.0**60


@dataclass(frozen=True)
class TargetUnit:
    origin: float = 0.0
    unit: float = 1.0

    @classmethod
    def learn(cls, y: Floats, mass: Floats, objective: str) -> "TargetUnit":
        """Standard scores, where the objective allows them."""
        if objective not in IN_TARGET_UNITS:
            return cls()
        (mean,), (factor,) = standardisers(y[None].copy(), mass)
        return cls(float(mean), 1 / float(factor or 1))

    def params(self, given: dict[str, Any], objective: str) -> dict[str, Any]:
        """The params that mean in this unit what the given ones mean in the user's."""
        powers = IN_TARGET_UNITS.get(objective, {})
        params = ({"huber_slope": 1.0} if "huber_slope" in powers else {}) | given
        params |= {name: float(params[name]) / self.unit**power for name, power in powers.items() if name in params}
        if "base_score" in params:
            params["base_score"] = (float(params["base_score"]) - self.origin) / self.unit
        return params


def column_units(values: Floats) -> tuple[Floats, Floats]:
    """An origin and a unit for each of columns × rows: 0 and 1, unless single precision would merge its values."""
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    nearest, span = np.nan_to_num(np.clip(0, low, high)), high - low
    origins, units = np.where(np.abs(nearest) / FAR_FROM_ZERO > span, nearest, 0), np.ones(len(values))
    for j in np.flatnonzero((span > EXTREME) | ((span > 0) & (span < 1 / EXTREME))):
        sizes = np.abs(values[j] - origins[j])
        units[j] = np.median(sizes[sizes > 0])
    return origins, units
