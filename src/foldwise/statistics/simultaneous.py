"""Many contrasts between models at once, by the distribution of their largest t (max-T; Hothorn et al. 2008)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

from foldwise.records.arrays import Floats, Ints
from foldwise.records.seeds import Seed, generator
from foldwise.statistics.paired import NEGLIGIBLE

DRAWS = 8000
MODELS = 100
"""Past so many the draws take too long, and Bonferroni's bound stands in."""
_SLICES = special.ndtri((np.arange(DRAWS) + 0.5) / DRAWS).astype(np.float32)
_LEVELS = np.array([1e-290, 0.002, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1])
_DRAWN = slice(2, -1)
"""The levels that the draws can resolve. Below them it is Bonferroni's bound again."""


@dataclass(frozen=True, eq=False)
class Family:
    """Contrasts that are judged together. `adjusted` and `level` are inverses, so that tests and intervals agree."""

    alone: Floats
    """For each of `_LEVELS`: the level at which each contrast is judged, for the family to err that often."""

    def adjusted(self, p: Floats) -> Floats:
        found = np.exp(np.interp(np.log(np.maximum(p, self.alone[0])), np.log(self.alone), np.log(_LEVELS)))
        return np.maximum(found, p)

    def level(self, alpha: float) -> float:
        return float(np.exp(np.interp(np.log(alpha), np.log(_LEVELS), np.log(self.alone))))

    def no_laxer_than(self, one_sided: Sequence["Family"]) -> "Family":
        """Of a two-sided family: so that it finds no difference that the others would not."""
        return Family(np.min([self.alone, *(2 * other.alone for other in one_sided)], axis=0))


@dataclass(frozen=True, eq=False)
class JointErrors:
    """Normal draws of how the models' estimates err together."""

    covariance: Floats
    models: Sequence[str]
    seed: Seed

    @cached_property
    def scale(self) -> float:
        return float(np.sqrt(self.covariance.diagonal().max())) or 1.0

    @cached_property
    def draws(self) -> NDArray[np.float32]:
        """Models × draws, in units of `scale`."""
        # The symmetric root, and draws by name, leave the result the same in any order of the models.
        sizes, axes = np.linalg.eigh(self.covariance / self.scale**2)
        root = ((axes * np.sqrt(sizes.clip(0))) @ axes.T).astype(np.float32)
        return root @ np.stack([_normals(self.seed, model) for model in self.models])

    def family(self, a: Ints, b: Ints, two_sided: bool) -> Family:
        """Of the contrasts a − b."""
        alone = _LEVELS / max(len(a), 1)
        alone[-1] = 1
        if len(a) < 2 or len(self.models) > MODELS:
            return Family(alone)
        variances = self.covariance[a, a] + self.covariance[b, b]
        squares = variances - 2 * self.covariance[a, b]
        # Two models that err alike to the last digit are one model.
        inverse = (self.scale / np.sqrt(np.where(squares > NEGLIGIBLE * variances, squares, np.inf))).astype(np.float32)
        largest = np.full(DRAWS, -np.inf, np.float32)
        for start in range(0, len(a), 16):
            some = slice(start, start + 16)
            t = self.draws[a[some]] - self.draws[b[some]]
            t *= inverse[some, None]
            np.maximum(largest, (np.abs(t, out=t) if two_sided else t).max(axis=0), out=largest)
        bars = np.sort(largest)[((1 - _LEVELS[_DRAWN]) * DRAWS).astype(np.int64)].astype(float)
        alone[_DRAWN] = np.clip((1 + two_sided) * special.ndtr(-bars), alone[_DRAWN], _LEVELS[_DRAWN])
        return Family(alone)


@lru_cache(maxsize=1024)
def _normals(seed: Seed, model: str) -> NDArray[np.float32]:
    """One draw from each of `DRAWS` equally likely slices of the normal, in a random order."""
    return generator(seed, "noise", model).permutation(_SLICES)
