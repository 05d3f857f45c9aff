"""The losses that gradient boosting descends."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.trees.kernels.log_loss import FLATTEST, exponentiate, newton_steps


@dataclass(frozen=True)
class SquaredError:
    """Like `LogLoss`, it works on margins × rows."""

    def start(self, prior: Floats) -> Floats:
        return prior

    def truth(self, y: Floats) -> Floats:
        return y[None]

    def newton(self, margins: Floats, truth: Floats, mass: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each margin, the rows' Newton steps and their weights: mass times curvature. The next overwrites them."""
        yield truth[0] - margins[0], mass

    def values(self, margins: Floats, truth: Floats) -> Floats:
        """Each row's loss."""
        return (truth[0] - margins[0]) ** 2

    def predict(self, margins: Floats) -> Floats:
        return margins.T


@dataclass(frozen=True, eq=False)
class LogLoss:
    """One margin per class of the sample; but two classes have only the second one's log odds."""

    classes: Ints
    outputs: int

    @property
    def binary(self) -> bool:
        return len(self.classes) == 2

    def start(self, prior: Floats) -> Floats:
        logs = np.log(prior[self.classes])
        return logs[1:] - logs[0] if self.binary else logs

    def truth(self, y: Ints) -> Floats:
        return (y == self.classes[int(self.binary) :, None]).astype(float)

    def probabilities(self, margins: Floats) -> Floats:
        support = np.ascontiguousarray(-margins if self.binary else margins - np.maximum.reduce(margins))
        exponentiate(support.ravel())
        if self.binary:
            support += 1
            return np.reciprocal(support, out=support)
        support /= np.add.reduce(support)
        return support

    def newton(self, margins: Floats, truth: Floats, mass: Floats) -> Iterator[tuple[Floats, Floats]]:
        weights = np.empty(len(mass))
        for steps, own in zip(self.probabilities(margins), truth, strict=True):
            # With a tree for every class, each takes half a step, as all move at once.
            newton_steps(steps, own, mass, 1.0 if self.binary else 2.0, weights)
            yield steps, weights

    def values(self, margins: Floats, truth: Floats) -> Floats:
        p = self.probabilities(margins)
        own = np.abs(1 - truth[0] - p[0]) if self.binary else 1 - np.einsum("kr,kr->r", truth, 1 - p)
        return -np.log(np.maximum(own, FLATTEST))

    def predict(self, margins: Floats) -> Floats:
        p, out = self.probabilities(margins), np.zeros((margins.shape[1], self.outputs))
        out[:, self.classes] = np.vstack([1 - p, p]).T if self.binary else p.T
        return out
