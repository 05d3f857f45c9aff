"""Early stopping: following a path until its loss on held-back rows has stopped falling."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from foldwise.records.learner import Learner, Model

T = TypeVar("T")
GAIN = 1e-4


def best_of(path: Iterable[tuple[float, T]], patience: int, at_least: int = 0) -> T:
    """What came with the least loss. The path is left after `patience` steps that gain nothing."""
    steps = iter(path)
    (least, best), gained = next(steps), 0
    for step, (loss, found) in enumerate(steps, 1):
        if loss < least * (1 - GAIN):
            least, best, gained = loss, found, step
        if step >= max(gained + patience, at_least):
            break
    return best


@dataclass(frozen=True)
class CrossFit:
    """What a learner that stops early may give from `cross_fit(table, sample, splits, seed)`.

    An ensemble that wants a fit for each split then spares it the inner folds of each.
    """

    models: Sequence[Model]
    """One for each split, all stopped at the same point."""
    learner: Learner
    """The learner that is fixed at that point."""
