"""Minimising a smooth convex function."""

from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np

from foldwise.records.arrays import Floats

TOLERANCE = 1e-4
"""On the gradient of the mean term. It tightens as that mean gets small, as it does for a rare class."""
STEPS = 200
MEMORY = 8
HALVINGS = 30
SUFFICIENT_FALL = 1e-4

Inverse = Callable[[Floats], Floats]


def minimise(
    evaluate: Callable[[Floats], tuple[float, Floats]],
    curvature: Callable[[], Inverse],
    curvature_cost: float,
    point: Floats,
    terms: float,
) -> Floats:
    """Preconditioned L-BFGS with backtracking, for a sum of so many `terms` that are not below 0.

    `evaluate` gives the value and the gradient. `curvature` gives a rough inverse of the second derivatives at the
    point last evaluated, for the price of so many evaluations. It is first called when the steps have cost as much,
    so an easy problem never pays for it.
    """
    value, gradient = evaluate(point)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=MEMORY)
    inverse: Inverse = partial(np.multiply, 1 / terms)
    due = max(curvature_cost, 4)
    for step in range(STEPS):
        if np.abs(gradient).max() <= TOLERANCE * terms * np.clip(5 * value / terms, 1e-3, 1):
            break
        if step >= due:
            inverse, due = curvature(), 3 * due + 3
            history.clear()
        move = -_direction(gradient, history, inverse)
        for _ in range(HALVINGS):
            new_value, new_gradient = evaluate(point + move)
            if new_value <= value + SUFFICIENT_FALL * np.vdot(gradient, move):
                break
            move /= 2
        else:
            break
        change = new_gradient - gradient
        if (bend := float(np.vdot(move, change))) > 0:
            history.append((move, change, bend))
        point, value, gradient = point + move, new_value, new_gradient
    return point


def _direction(gradient: Floats, history: deque[tuple[Floats, Floats, float]], inverse: Inverse) -> Floats:
    """The two-loop recursion."""
    direction, shares = gradient.copy(), []
    for move, change, bend in reversed(history):
        shares.append(np.vdot(move, direction) / bend)
        direction -= shares[-1] * change
    direction = inverse(direction)
    if history:
        _, change, bend = history[-1]
        direction *= bend / np.vdot(change, inverse(change))
    for (move, change, bend), share in zip(history, reversed(shares), strict=True):
        direction += (share - np.vdot(change, direction) / bend) * move
    return direction
