"""`auto`: unlike models that suit the sample's size, blended by ensemble selection."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.ensembles.bagging import extra_trees, forest
from foldwise.ensembles.gradient_boosting import GradientBoosting
from foldwise.ensembles.greedy import Blend, Greedy, Library
from foldwise.learners.elastic_net import ElasticNet
from foldwise.learners.few_values import FewValuesAsLevels, few_valued
from foldwise.learners.gaussian_process import GaussianProcess
from foldwise.learners.linear import Linear
from foldwise.learners.logistic import Logistic
from foldwise.learners.mlp import Mlp
from foldwise.learners.stopping import CrossFit
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

DOUBT = 30
"""Equal weights have the say of so many rows, which steadies the choice in a small sample."""
LEAST_WEIGHT = 0.02
SMALL, LARGE = 200, 6_000
"""Rows."""
SEVERAL, MANY = 8, 30
"""Classes. Boosting grows a tree for each in every round."""
ROWS_PER_COLUMN = 3
"""With fewer, a lasso joins, in case only a few columns matter."""


@dataclass(frozen=True)
class Auto:
    size: int = 1000
    folds: int = 5

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        library = Library.fit(self.members(table, sample), table, sample, self.folds, seed)
        picks = library.selection(Greedy.size, seed) * len(library.mass) + DOUBT / len(library.fits)
        weights = np.where(picks < LEAST_WEIGHT * picks.sum(), 0, picks)
        weights /= weights.sum()
        kept = np.flatnonzero(weights)
        members = tuple(_with_its_folds(library.fits[k], table, sample, seed) for k in kept)
        return Blend(members, weights[kept], library.power(weights))

    def members(self, table: Table, sample: Sample) -> list[Learner]:
        rows, large = len(sample), len(sample) > LARGE
        classes = np.count_nonzero(sample.prior(table))
        linear = Linear(3.0) if table.is_regression else Logistic(3.0)
        process = GaussianProcess(relevance=0.25, centres=1000 if large else 2000)
        trees, leaf = min(self.size, 60), 1 + rows // 20_000
        members: list[Learner] = [
            linear,
            process,
            replace(process, rough=True, relevance=0.35 if rows < SMALL else 1.0),
            Mlp((64, 64), penalty=0.3, epochs=min(self.size, 50 if large else 200), patience=5 if large else 10),
            forest(trees, 0.33 if table.is_regression else "sqrt", min_leaf=leaf),
            extra_trees(trees, 0.7 if len(table.columns) <= 30 else "sqrt", min_leaf=leaf),
        ]
        if table.is_regression:
            members.append(replace(process, relevance=1.0))
        if edges := few_valued(table, sample):
            members += [
                FewValuesAsLevels(each, edges) for each in ([linear] if rows > LARGE / 3 else [linear, process])
            ]
        if rows < ROWS_PER_COLUMN * len(table.columns) and classes <= SEVERAL:
            members.append(ElasticNet(l1=0.9))

        boosting = GradientBoosting(self.size, 6, 0.1, subsample=0.8, features=0.5, patience=30)
        if classes <= SEVERAL:
            members += [
                replace(boosting, max_depth=4 if large else 2, subsample=0.7),
                replace(boosting, max_depth=8 if large else 6, rate=0.07, features=0.4, penalty=3.0),
                replace(boosting, max_depth=8 if large else 6, random_cuts=True),
            ]
        elif classes <= MANY:
            members.append(replace(boosting, size=min(self.size, 300), rate=0.2))
        return members


def _with_its_folds(fit: CrossFit, table: Table, sample: Sample, seed: Seed) -> Model:
    """Half a fit on all rows, and half the mean of the folds' fits, unless those know only the more distant past."""
    whole, folds = fit.learner.fit(table, sample, seed), len(fit.models)
    if table.time is not None or not folds:
        return whole
    return Blend((whole, *fit.models), np.append(folds, np.ones(folds)))
