"""How `tune` searches."""

from collections.abc import Mapping
from math import prod
from typing import Annotated, Any

from pydantic import Field

from foldwise.settings import limits
from foldwise.settings.base import Settings

TRIALS, HALVING_TRIALS = 20, 12


class Tuning(Settings):
    measure: str | None = None
    """What `tune` optimises. Default: the study's `measure`, or else that one's default."""
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Inner folds."""
    trials: Annotated[int, Field(ge=1, le=limits.TUNING_CANDIDATES)] | None = None
    """Try so many random candidates. Default: the whole grid; 20 where there is a range; 12 under `halving`."""
    halving: bool = False
    """Drop the worse half of the candidates after each inner fold. `tune: auto` always does."""

    def fits(self, space: Mapping[str, Any], size_setting: str | None, rows: int) -> float:
        """Roughly how many fits of the untuned model the search costs."""
        if not self.halving:
            grid = prod(len(values) if isinstance(values, list) else TRIALS for values in space.values())
            return min(grid, self.trials or grid) * self.folds
        grid = prod(
            len(each) if isinstance(each, list) else TRIALS for key, each in space.items() if key != size_setting
        )
        fits = min(grid, self.trials or HALVING_TRIALS) * (1.5 if rows < 10_000 else 0.3) + 2
        return fits * (2 if size_setting in space else 1)
