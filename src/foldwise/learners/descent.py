"""Minimising a smooth convex function."""

from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np

from foldwise.records.arrays import Floats

STEPS = 200
REFRESHES = (4, 15, 40)
"""The steps at which second derivatives are taken. An easy problem is solved before the first."""
MEMORY = 8
HALVINGS = 30
SUFFICIENT_FALL = 1e-4

Inverse = Callable[[Floats], Floats]


def minimise(
    evaluate: Callable[[Floats], tuple[float, Floats]],
    curvature: Callable[[], Inverse | None],
    point: Floats,
    terms: float,
    tolerance: float,
) -> Floats:
    """Preconditioned L-BFGS with backtracking, for a sum of so many `terms`, until the gradient is within `tolerance`.

    `evaluate` gives the value and the gradient. `curvature` may give a rough inverse of the second derivatives at
    the point last evaluated.
    """
    value, gradient = evaluate(point)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=MEMORY)
    inverse: Inverse = partial(np.multiply, 1 / terms)
    for step in range(STEPS):
        if np.abs(gradient).max() <= tolerance:
            break
        if step in REFRESHES and (fresh := curvature()):
            inverse = fresh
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
        if (bend := np.vdot(move, change)) > 0:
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
