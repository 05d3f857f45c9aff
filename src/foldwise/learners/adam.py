"""A network of rectified units, trained by back-propagation and Adam (Kingma and Ba 2015).

It takes the steps that scikit-learn's takes, whose checks on each call cost several epochs of a small table.
"""

from itertools import pairwise

import numpy as np

from foldwise.records.arrays import Floats

MOMENTUM, MEMORY, SOFTENING = 0.9, 0.999, 1e-8
NEGLIGIBLE = 1e-100
"""The weights of a dead unit decay towards subnormal numbers, which are slow to compute with."""

Layers = tuple[tuple[Floats, Floats], ...]
"""Weights and biases."""


def activations(layers: Layers, x: Floats, classifies: bool) -> list[Floats]:
    """Of each layer, from the input to the values or probabilities. One output stands for the second of two classes."""
    found = [x]
    for weights, biases in layers[:-1]:
        found.append(np.maximum(found[-1] @ weights + biases, 0))
    scores = found[-1] @ layers[-1][0] + layers[-1][1]
    if classifies and scores.shape[1] == 1:
        scores = 1 / (1 + np.exp(np.minimum(-scores, 700)))
    elif classifies:
        scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        scores /= scores.sum(axis=1, keepdims=True)
    return [*found, scores]


class Adam:
    """All weights lie in one vector, so that a step is a few operations however many layers there are."""

    def __init__(self, units: list[int], classifies: bool, rate: float, random: np.random.RandomState) -> None:
        self.units, self.classifies, self.rate, self.steps = units, classifies, rate, 0
        # The starting weights of Glorot and Bengio (2010).
        self.point = np.concatenate(
            [random.uniform(-1, 1, (a + 1) * b) * np.sqrt(6 / (a + b)) for a, b in pairwise(units)]
        )
        self.gradient, self.mean, self.square = np.zeros((3, len(self.point)))
        self.layers, self.gradients = self._as_layers(self.point), self._as_layers(self.gradient)

    def step(self, x: Floats, truth: Floats, mass: Floats, ridge: float) -> None:
        """Descend the batch's log loss, or half its squared error, plus ½ · ridge · |weights|²."""
        *inputs, predicted = activations(self.layers, x, self.classifies)
        errors = (predicted - truth) * mass[:, None]
        for depth in reversed(range(len(inputs))):
            (weights, _), (by_weights, by_biases) = self.layers[depth], self.gradients[depth]
            np.add(inputs[depth].T @ errors, ridge * weights, out=by_weights)
            errors.sum(axis=0, out=by_biases)
            if depth:
                errors = errors @ weights.T * (inputs[depth] > 0)
        self.gradient /= mass.sum()
        self.steps += 1
        self.mean += (1 - MOMENTUM) * (self.gradient - self.mean)
        self.square += (1 - MEMORY) * (self.gradient**2 - self.square)
        rate = self.rate * (1 - MEMORY**self.steps) ** 0.5 / (1 - MOMENTUM**self.steps)
        self.point -= rate * self.mean / (np.sqrt(self.square) + SOFTENING)

    def end_epoch(self) -> Layers:
        """A copy of the network as it stands."""
        for values in (self.point, self.mean):
            values[np.abs(values) < NEGLIGIBLE] = 0
        return tuple((weights.copy(), biases.copy()) for weights, biases in self.layers)

    def _as_layers(self, vector: Floats) -> Layers:
        shapes = [(a + 1, b) for a, b in pairwise(self.units)]
        parts = np.split(vector, np.cumsum([a * b for a, b in shapes])[:-1])
        blocks = [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]
        return tuple((block[:-1], block[-1]) for block in blocks)
