"""Linear discriminant analysis."""

from dataclasses import dataclass

import numpy as np

from foldwise.learners.axes import solve_scatter
from foldwise.learners.encoding import Encoded, EncodedLearner
from foldwise.learners.posteriors import LinearClassifier
from foldwise.records.learner import Model
from foldwise.records.seeds import Seed

COLLINEAR = 1e-10
NO_VARIANCE = 1e-18
SEPARATING_VARIANCE = 1e-4
"""Stands in for the variance of a column that is constant within each class, and so tells them apart."""


@dataclass(frozen=True)
class Lda(EncodedLearner):
    """Normal classes that share one covariance Σ: the score of class k is μₖᵀΣ⁺x − ½ μₖᵀΣ⁺μₖ + ln πₖ."""

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        present, masses = data.class_masses()
        totals = masses.sum(axis=1)
        priors = totals / totals.sum()
        means = masses @ data.x / totals[:, None]
        residuals = means.take(np.searchsorted(present, data.y).clip(max=len(present) - 1), axis=0)
        residuals -= data.x
        residuals *= np.sqrt(data.sample.mass / totals.sum())[:, None]

        variances = np.einsum("ij,ij->j", residuals, residuals)
        flat = variances < NO_VARIANCE
        factors = np.where(flat, 0, np.maximum(variances, NO_VARIANCE) ** -0.5)
        residuals *= factors
        centre = priors @ means
        offsets = means - centre
        slopes = solve_scatter(residuals, (offsets * factors).T, 0, COLLINEAR).T * factors
        slopes[:, flat] = offsets[:, flat] / SEPARATING_VARIANCE
        intercepts = np.log(priors) - np.einsum("kj,kj->k", slopes, centre + offsets / 2)
        return LinearClassifier(data.encoding, present, data.table.outputs, slopes, intercepts)
