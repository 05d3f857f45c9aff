"""The Matérn covariance, and its scales and noise by marginal likelihood (Rasmussen and Williams 2006, chapter 5)."""

import numpy as np
from scipy.linalg import cholesky, lapack

from foldwise.learners.kernel_sums import squared_distances
from foldwise.records.arrays import Floats, Ints

STEPS, BATCH_ROWS = 24, 256
RATE, MOMENTUM, MEMORY, SOFTENING = 0.25, 0.6, 0.85, 0.1
"""Of Adam."""
LEAST_NOISE, USUAL_NOISE = 1e-5, 0.1
JITTER = 1e-6
SHARED_SPREAD, NOISE_SPREAD = 1.5, 3.0
"""The prior's standard deviations for the logs of the shared length scale and of the noise."""


def covariance(a: Floats, b: Floats, rough: bool) -> Floats:
    """Of order 1/2 if `rough`, and else 3/2, plus 1 for a constant. Lengths are already divided out of the rows."""
    distances = np.sqrt(squared_distances(a, b))
    return np.exp(-distances) * (1 if rough else 1 + distances) + 1


def root_of(covariances: Floats, noise: Floats | float) -> Floats:
    """The lower Cholesky factor, with noise on the diagonal. Overwrites `covariances`."""
    # A heavy row has all but no noise, and rounding would then decide between it and its twin.
    covariances.flat[:: len(covariances) + 1] += np.maximum(noise, JITTER)
    return cholesky(covariances.T, lower=True, overwrite_a=True, check_finite=False)


def inverted(root: Floats) -> Floats:
    return lapack.dtrtri(root, lower=True, overwrite_c=True)[0]


def learn_scales(
    x: Floats, targets: Floats, mass: Floats, owners: Ints, relevance: float, rough: bool, random: np.random.Generator
) -> tuple[Floats, float]:
    """1 / the length scale of each column, and the noise as a share of the signal's variance.

    `owners` gives each column's feature. Steps of Adam on random batches of rows (Chen et al. 2020) climb the
    posterior of the logs of: each feature's own factor, whose prior has the spread `relevance`; one that all share;
    and the noise.
    """
    features = int(owners.max()) + 1
    start = np.append(np.zeros(features), [-np.log(features) / 2 - (1 if rough else 0.3), np.log(USUAL_NOISE)])
    spreads = np.append(np.full(features, relevance), [SHARED_SPREAD, NOISE_SPREAD])
    rates = RATE * np.append(np.ones(features + 1), 2)
    logs, mean, square = start.copy(), 0 * start, 0 * start
    for step in range(1, STEPS + 1):
        rows = random.permutation(len(x))[:BATCH_ROWS] if len(x) > BATCH_ROWS else np.arange(len(x))
        stretched, noise = x[rows] * np.exp(logs[owners] + logs[-2]), (np.exp(logs[-1]) + LEAST_NOISE) / mass[rows]
        by_column, by_noise = _gradient(stretched, targets[rows], noise, rough)
        gradient = np.append(np.bincount(owners, by_column), [by_column.sum(), by_noise]) * len(x) / len(rows)
        gradient -= (logs - start) / spreads**2
        mean += (1 - MOMENTUM) * (gradient - mean)
        square += (1 - MEMORY) * (gradient**2 - square)
        direction = mean / (1 - MOMENTUM**step) / (np.sqrt(square / (1 - MEMORY**step)) + SOFTENING)
        logs += rates * min(1, 2 * (STEPS + 1 - step) / STEPS) * direction
    return np.exp(logs[owners] + logs[-2]), float(np.exp(logs[-1]) + LEAST_NOISE)


def _gradient(x: Floats, targets: Floats, noise: Floats, rough: bool) -> tuple[Floats, float]:
    """Of the log likelihood at the signal's best variance: by the log of each column's factor, and of the noise."""
    distances = np.sqrt(squared_distances(x, x))
    decay = np.exp(-distances)
    half = inverted(root_of((decay if rough else decay * (1 + distances)) + 1, noise))
    inverse = half.T @ half
    duals = inverse @ targets
    pull = duals @ (duals.T * (len(x) / max(float(np.vdot(duals, targets)), 1e-12))) - inverse
    by_noise = float(pull.diagonal() @ noise / 2)
    pull *= decay / np.where(distances > 1e-6, distances, np.inf) if rough else decay
    return np.einsum("ij,ij->j", x, pull @ x) - pull.sum(axis=1) @ x**2, by_noise
