"""What a measure is a function of.

A measure is a formula in sums over test rows. It takes those sums from `Tested.total`, which may return them for many
replicates of the test set at once, so the one formula also gives the measure's bootstrap and jackknife.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.measures.ranking import Ranking
from foldwise.measures.sums import sum_by, sum_by_pair
from foldwise.records.arrays import Floats, Ints

Tally = Callable[[Floats, Ints | None, int], Floats]
"""Sums values by a code below a width (or all together, for None and 1): replicates × width."""


def tally_once(values: Floats, by: Ints | None, width: int) -> Floats:
    return (values.sum(keepdims=True) if by is None else sum_by(by, values, width))[None]


@dataclass(frozen=True, eq=False)
class Tested:
    """One model's predictions, with one entry per test row of each split."""

    y: NDArray[Any]
    scores: Floats
    labels: Ints
    weights: Floats
    split: Ints
    repeat: Ints
    """Both ascend from 0 and skip no number."""
    positive: int = 1
    costs: Floats | None = None
    """By true class, then predicted class. Default: 1 for each mistake."""
    priors: Floats | None = None
    """The class shares in use. Default: those of the test rows."""
    trained_on: Floats | None = None
    """Splits × classes: the shares that the probabilities assume. Default: those of the test rows."""
    labels_are_final: bool = False
    """Whether `cost` must take the labels as they are, and not decide anew from the probabilities."""
    tally: Tally = tally_once

    @property
    def n_classes(self) -> int:
        return self.scores.shape[1]

    @property
    def judged_classes(self) -> list[int]:
        """The classes that are set against the rest: the positive one of two, or else all."""
        return [self.positive] if self.n_classes == 2 else list(range(self.n_classes))

    def total(self, values: NDArray[Any] | float) -> Floats:
        return self.tally(self.weights * values, None, 1)[:, 0]

    def total_by_class(self, values: NDArray[Any] | float, classes: Ints) -> Floats:
        return self.tally(self.weights * values, classes, self.n_classes)

    def mean(self, values: NDArray[Any]) -> Floats:
        return self.total(values) / self.size

    def mean_of_parts(self, part: Ints, values: Floats, influence: Floats) -> Floats:
        """The mean of a statistic that is no sum, over the splits or repeats in which it is defined.

        `influence` is the statistic's derivative by each entry's weight; replicates follow it to first order.
        """
        share = np.isfinite(values) / np.bincount(part, self.weights)
        linear = np.where(share[part] > 0, (values * share)[part] + influence, 0.0)
        return self.total(linear) / self.total(share[part])

    @cached_property
    def size(self) -> Floats:
        return self.total(1.0)

    @cached_property
    def actual(self) -> Floats:
        return self.total_by_class(1.0, self.y)

    @cached_property
    def predicted(self) -> Floats:
        return self.total_by_class(1.0, self.labels)

    @cached_property
    def hits(self) -> Floats:
        return self.total_by_class(self.labels == self.y, self.y)

    @cached_property
    def class_weights(self) -> Floats:
        """Splits × classes: the weight of the test rows."""
        return sum_by_pair(self.split, self.y, self.weights, (self.split[-1] + 1, self.n_classes))

    @cached_property
    def rankings(self) -> dict[int, Ranking]:
        return {k: Ranking.of(self.scores[:, k], self.y == k, self.split) for k in self.judged_classes}
