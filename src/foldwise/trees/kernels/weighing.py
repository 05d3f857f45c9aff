"""Taking in a tree's rows.

Weights become whole numbers whose sum fits a float. So sums are exact in any order, and differences are too.
"""

import math

import numpy as np

from foldwise.trees.kernels.compiling import step, summing_step
from foldwise.trees.kernels.histogram import clear
from foldwise.trees.kernels.machine import Pointer, float_of_bits, int64, span
from foldwise.trees.kernels.quads import load, quad, total
from foldwise.trees.kernels.structs import Rules, Work


@step
def _scale(total: float) -> float:
    """The power of two that brings a total just below 2⁵¹."""
    return math.ldexp(1.0, min(51 - math.frexp(total)[1], 1000))


@step
def _sum(values: Pointer, n: int) -> float:
    """In an order that is the same on every processor."""
    even, odd, rest = quad(0.0), quad(0.0), 0.0
    for i in span(0, n - 7, 8):
        even, odd = even + load(values, i), odd + load(values, i + 4)
    for i in span(n & ~7, n):
        rest += values[i]
    return total(even + odd) + rest


@step
def _centre_and_scale(
    rules: Rules, terms: Pointer, n: int, target: Pointer, counts: Pointer, mass: Pointer, weight: float, scale: float
) -> tuple[float, float]:
    """What to take off a regression target, and the scale of the moments about that."""
    centre = 0.0
    if not rules.ridge:
        for row in range(n):
            terms[row] = mass[row] * target[row]
        centre = _sum(terms, n) / weight
    for row in range(n):
        terms[row] = max(mass[row], 1 / scale) * abs(target[row] - centre) * (counts[row] > 0)
    return centre, _scale(_sum(terms, n))


@summing_step
def _sum_stats(stats: Pointer, n: int) -> tuple[float, float]:
    moment, weight = 0.0, 0.0
    for row in range(n):
        moment, weight = moment + stats[2 * row], weight + stats[2 * row + 1]
    return moment, weight


@step
def load_rows(
    rules: Rules, work: Work, n: int, target: Pointer, counts: Pointer, mass: Pointer
) -> tuple[int, float, float, int]:
    """Fill in the rows with a count, their stats and their totals.

    Returns their number, the scales of their weights and moments, and `Node.count_mask`.
    """
    n_rows, copies, rows, stats, totals = int64(0), 0, work.rows, work.stats, work.pending_totals
    for row in range(n):
        rows[n_rows] = row
        n_rows += counts[row] > 0
        copies += counts[row]
    weight = _sum(mass, n)
    scale, mask = _scale(weight), (1 << math.frexp(float(copies))[1]) - 1 if rules.min_leaf > 1 else 0
    regression, centre, moment_scale = rules.n_classes == 0, 0.0, 0.0
    if regression:
        centre, moment_scale = _centre_and_scale(rules, stats, n, target, counts, mass, weight, scale)
    for row in range(n):
        moment = np.rint(mass[row] * (target[row] - centre) * moment_scale) if counts[row] else 0.0
        stats[2 * row] = moment if regression else float_of_bits(np.int32(target[row]))
        stats[2 * row + 1] = max(np.rint(mass[row] * scale), 1.0) if counts[row] else 0.0
    for row in span(0, n if mask else 0):
        stats[2 * row + 1] = (int(stats[2 * row + 1]) & ~mask) + counts[row]

    if regression:
        totals[0], totals[1] = _sum_stats(stats, n)
    else:
        # Four sums take turns, so that none waits for its last addition.
        clear(work.running, 4 * work.width)
        for i in span(0, n_rows):
            row = int64(rows[i])
            work.running[4 * work.slots[2 * row] + (i & 3)] += stats[2 * row + 1]
        for s in span(0, work.width):
            totals[s] = total(load(work.running, 4 * s))
    return n_rows, scale, moment_scale, mask
