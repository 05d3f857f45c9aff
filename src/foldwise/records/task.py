"""What is predicted, classes or a number, with all that follows from that alone."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from foldwise.records.arrays import Floats, Ints
from foldwise.settings.base import TaskName


@dataclass(frozen=True)
class Classification:
    outputs: int
    """The width of a prediction."""
    name: ClassVar[TaskName] = "classification"
    measure: ClassVar[str] = "error"
    """What `pooled` gives."""

    def truth(self, y: Ints) -> Floats:
        """What a perfect model would predict: rows × outputs."""
        return (y[:, None] == np.arange(self.outputs)).astype(float)

    def totals(self, y: Ints, mass: Floats) -> Floats:
        """The weighted sum of `truth`."""
        return np.asarray(np.bincount(y, mass, self.outputs), float)

    def answers(self, scores: Floats, labels: Ints) -> NDArray[Any]:
        """Of a model's scores and labels, those that compare with the target."""
        return labels

    def losses(self, answers: Ints, y: Ints) -> Floats:
        return (answers != y).astype(float)

    def pooled(self, mean_loss: Floats) -> Floats:
        return mean_loss


@dataclass(frozen=True)
class Regression:
    outputs: ClassVar[int] = 1
    name: ClassVar[TaskName] = "regression"
    measure: ClassVar[str] = "rmse"

    def truth(self, y: Floats) -> Floats:
        return y[:, None]

    def totals(self, y: Floats, mass: Floats) -> Floats:
        return np.array([mass @ y])

    def answers(self, scores: Floats, labels: Ints) -> NDArray[Any]:
        return scores[..., 0]

    def losses(self, answers: Floats, y: Floats) -> Floats:
        return (answers - y) ** 2

    def pooled(self, mean_loss: Floats) -> Floats:
        return np.sqrt(mean_loss)


Task = Classification | Regression


def task_of(classes: int) -> Task:
    """A target with no classes is a number."""
    return Classification(classes) if classes else Regression()
