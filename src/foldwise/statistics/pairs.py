"""Pairs of models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.records.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Pairs:
    """Every pair of the models, with a before b."""

    models: tuple[str, ...]
    a: Ints
    b: Ints

    @classmethod
    def of(cls, models: Sequence[str]) -> "Pairs":
        return cls(tuple(models), *np.triu_indices(len(models), 1))

    def with_control(self, control: str | None) -> Bools:
        """The pairs that Holm's correction runs over: those with the control, where it is among the models."""
        if control not in self.models:
            return np.ones(len(self.a), bool)
        return (self.a == self.models.index(control)) | (self.b == self.models.index(control))

    def columns(self, chosen: Bools) -> dict[str, Any]:
        names = np.array(self.models, object)
        return {"model_a": names[self.a[chosen]], "model_b": names[self.b[chosen]]}
