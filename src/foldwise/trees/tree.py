"""The decision tree."""

from dataclasses import dataclass
from math import isqrt

from foldwise.records.learner import Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.trees.grower import Grower
from foldwise.trees.kernels.structs import MOST_BINS
from foldwise.trees.pruning import Pruner

Features = str | int | float


def count_features(features: Features, available: int) -> int:
    """How many of the columns `sqrt`, `log2`, `all`, a count or a share stands for."""
    if isinstance(features, str):
        wanted = {"sqrt": isqrt(available), "log2": available.bit_length(), "all": available}[features]
    else:
        wanted = int(features * available + 0.5) if features < 1 else int(features)
    return min(max(wanted, 1), available)


@dataclass(frozen=True)
class Tree:
    """CART (Breiman et al. 1984): Gini impurity or squared error, with subsets of categories and missing values."""

    max_depth: int | None = None
    min_leaf: int = 1
    prune: bool = False
    features: Features = "all"
    """Columns drawn anew at each split."""
    most_bins: int = MOST_BINS
    """Splits are exact in a column with up to so many training values."""
    random_cuts: bool = False

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        many = self.prune or self.max_depth is None or self.max_depth > 4
        return self.trainer(table, sample, many).fit(sample.counts, sample.mass, seed)

    def trainer(self, table: Table, sample: Sample, many: bool = True) -> Grower | Pruner:
        features = count_features(self.features, len(table.columns))
        limits = (self.max_depth, self.min_leaf, features, self.most_bins)
        grower = Grower(table, sample, *limits, prunable=self.prune, many=many, random_cuts=self.random_cuts)
        return Pruner(grower) if self.prune else grower


def stump(min_leaf: int = 1) -> Tree:
    return Tree(max_depth=1, min_leaf=min_leaf)
