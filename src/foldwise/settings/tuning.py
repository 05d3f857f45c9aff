"""How `tune` searches."""

from collections.abc import Mapping
from math import prod
from typing import Annotated, Any

from pydantic import Field

from foldwise.settings import limits
from foldwise.settings.base import Settings, TaskName
from foldwise.settings.kind import Shape
from foldwise.settings.measures import MEASURES

TRIALS, HALVING_TRIALS = 20, 8


class Tuning(Settings):
    measure: str | None = None
    """What `tune` optimises. Default: the study's `measure`, or else that one's default."""
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Inner folds."""
    trials: Annotated[int, Field(ge=1, le=limits.TUNING_CANDIDATES)] | None = None
    """Try so many random candidates. Default: the whole grid; 20 where there is a range; 8 under `halving`."""
    halving: bool = False
    """Drop the worse half of the candidates after each inner fold. `tune: auto` always does."""

    def for_task(self, task: TaskName, headline: str | None) -> "Tuning":
        """By its own measure, or else by the study's, where that is one for the task."""
        measure = next((name for name in (self.measure, headline) if name and MEASURES[name].task == task), None)
        return self.model_copy(update={"measure": measure})

    def fits(self, space: Mapping[str, Any], size_setting: str | None, shape: Shape) -> float:
        """Roughly how many fits of the untuned model the search costs."""
        if not self.halving:
            grid = prod(len(values) if isinstance(values, list) else TRIALS for values in space.values())
            return min(grid, self.trials or grid) * self.folds
        grid = prod(
            len(each) if isinstance(each, list) else TRIALS for key, each in space.items() if key != size_setting
        )
        trials = min(grid, self.trials or HALVING_TRIALS)
        # Boosting goes on gaining for longer on a number than on classes.
        longer = size_setting in space and shape.outputs == 1
        return (trials + 2) * (5 if longer else 1) if shape.rows < 10_000 else (trials / 2 + 2) * (1.5 if longer else 1)


class Decision(Settings):
    """How a dataset turns probabilities into labels, and what mistakes cost. Tuning judges as the report will."""

    threshold: float | None = None
    costs: tuple[tuple[float, ...], ...] | None = None
    """By true class, then predicted class."""
    priors: tuple[float, ...] | None = None

    def heeded_by(self, measure: str | None) -> "Decision":
        if measure == "cost":
            return self
        return Decision(threshold=self.threshold if measure and MEASURES[measure].needs == "labels" else None)
