"""Pairs of models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from foldwise.records.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Pairs:
    """Every pair of the models, with a before b."""

    models: tuple[str, ...]
    a: Ints
    b: Ints

    @classmethod
    def of(cls, models: Sequence[str]) -> "Pairs":
        return cls(tuple(models), *np.triu_indices(len(models), 1))

    @cached_property
    def places(self) -> dict[str, int]:
        return {model: place for place, model in enumerate(self.models)}

    def index(self, one: Any, other: Any) -> Any:
        """Where the pair of the models at two places lies."""
        a, b = np.minimum(one, other), np.maximum(one, other)
        return a * (2 * len(self.models) - a - 3) // 2 + b - 1

    def product(self, x: Floats, y: Floats) -> Floats:
        """From two arrays of models × anything, each pair's sum of (x_a − x_b)(y_a − y_b)."""
        products = x @ y.T
        own = products.diagonal()
        return own[self.a] + own[self.b] - products[self.a, self.b] - products[self.b, self.a]

    def with_control(self, control: str | None) -> Bools:
        """The pairs that are judged together: those with the control, where it is among the models."""
        if control not in self.models:
            return np.ones(len(self.a), bool)
        return (self.a == self.models.index(control)) | (self.b == self.models.index(control))

    def columns(self, chosen: Bools) -> dict[str, Any]:
        names = np.array(self.models, object)
        return {"model_a": names[self.a[chosen]], "model_b": names[self.b[chosen]]}
