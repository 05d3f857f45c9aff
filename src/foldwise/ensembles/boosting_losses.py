"""The losses that gradient boosting descends."""

from dataclasses import dataclass

import numpy as np

from foldwise.records.arrays import Floats, Ints

FLATTEST = 1e-16


@dataclass(frozen=True)
class SquaredError:
    """Like `LogLoss`, it works on margins × rows."""

    def start(self, prior: Floats) -> Floats:
        return prior

    def truth(self, y: Floats) -> Floats:
        return y[None]

    def newton(self, margins: Floats, truth: Floats) -> tuple[Floats, Floats]:
        """Each row's Newton step, and its curvature."""
        return truth - margins, np.ones(margins.shape)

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
        if self.binary:
            return 1 / (1 + np.exp(np.minimum(-margins, 700)))
        support = margins - np.maximum.reduce(margins)
        np.exp(support, out=support)
        support /= np.add.reduce(support)
        return support

    def newton(self, margins: Floats, truth: Floats) -> tuple[Floats, Floats]:
        p = self.probabilities(margins)
        # With a tree for every class, each takes half a step, as all move at once.
        curvatures = 1 - p
        curvatures *= p
        if not self.binary:
            curvatures *= 2
        np.maximum(curvatures, FLATTEST, out=curvatures)
        steps = np.subtract(truth, p, out=p)
        steps /= curvatures
        return steps, curvatures

    def values(self, margins: Floats, truth: Floats) -> Floats:
        p = self.probabilities(margins)
        own = np.abs(1 - truth[0] - p[0]) if self.binary else 1 - np.einsum("kr,kr->r", truth, 1 - p)
        return -np.log(np.maximum(own, FLATTEST))

    def predict(self, margins: Floats) -> Floats:
        p, out = self.probabilities(margins), np.zeros((margins.shape[1], self.outputs))
        out[:, self.classes] = np.vstack([1 - p, p]).T if self.binary else p.T
        return out
