"""Bagging, the random subspace method, the random forest and extra trees."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np

from foldwise.ensembles.committee import Committee
from foldwise.ensembles.draws import bootstraps
from foldwise.learners.training import trainer_for
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed, derive, generator
from foldwise.records.table import Table
from foldwise.trees.tree import Features, Tree, count_features

FOREST_BINS = 255


@dataclass(frozen=True)
class Bagging:
    """The average of fits on bootstrap samples (Breiman 1996), or on random subsets of the features (Ho 1998)."""

    learner: Learner
    size: int = 50
    rule: str = "mean"
    features: Features | None = None
    """Where given, each member sees only so many of the features."""
    bootstrap: bool = True

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        trainer, random = trainer_for(self.learner, table, sample), generator(seed, "bags")
        bags = bootstraps(sample, random) if self.bootstrap else repeat(sample.counts)
        members, p = [], len(table.columns)
        for index, counts in zip(range(self.size), bags, strict=False):
            columns = (
                None if self.features is None else np.sort(random.permutation(p)[: count_features(self.features, p)])
            )
            members.append(trainer.fit(counts, counts * sample.weights, derive(seed, "member", index), columns))
        return Committee(members, np.ones(self.size), trainer.reader, vote=self.rule == "vote")


def bagging(learner: Learner, size: int = 50, rule: str = "mean") -> Bagging:
    return Bagging(learner, size, rule)


def subspace(learner: Learner, size: int = 50, rule: str = "mean", features: Features = 0.5) -> Bagging:
    return Bagging(learner, size, rule, features, bootstrap=False)


def forest(
    size: int = 100, features: Features = "sqrt", max_depth: int | None = None, min_leaf: int = 1, rule: str = "mean"
) -> Bagging:
    """Bagged trees that draw their features anew at each split (Breiman 2001)."""
    return Bagging(Tree(max_depth, min_leaf, features=features, most_bins=FOREST_BINS), size, rule)


def extra_trees(
    size: int = 100, features: Features = 0.5, max_depth: int | None = None, min_leaf: int = 1, rule: str = "mean"
) -> Bagging:
    """Trees on all rows, which take the best of one random cut for each drawn feature (Geurts et al. 2006)."""
    tree = Tree(max_depth, min_leaf, features=features, most_bins=FOREST_BINS, random_cuts=True)
    return Bagging(tree, size, rule, bootstrap=False)
