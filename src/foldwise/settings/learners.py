"""The single models and the outside references. Each declares its settings and its facts, as `Kind` asks."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from foldwise.settings.base import Count, Positive, Text
from foldwise.settings.datasets import Summary
from foldwise.settings.kind import KINDS, ROUNDS, Kind, Shape, Size, choices

Penalty = Annotated[float, Field(ge=0)]
PENALTIES = (1.0, 0.001, 0.01, 0.1, 0.3, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10000.0)


@KINDS.declare("prior")
class Prior(Kind):
    """The training set's class shares, or its mean."""

    implementation = "foldwise.learners.prior:Prior"
    role = "reference"
    phrase = "a baseline that ignores the features"
    sources = ()
    space = choices()
    learns = False
    readable = True
    rank: Literal[False] = False
    """It is never ranked: it shows what no skill would score."""

    def seconds(self, shape: Shape, members: float) -> float:
        return 0.0


@KINDS.declare("tree")
class Tree(Kind):
    """A CART tree with native categories and missing values."""

    implementation = "foldwise.trees.tree:Tree"
    role = "learner"
    phrase = "a CART tree"
    sources = ("breiman1984",)
    space = choices(min_leaf=(5, 1, 2, 10, 20, 50), max_depth=(None, 3, 6))
    readable = True
    max_depth: Count | None = None
    """Default: no limit."""
    min_leaf: Count = 1
    """The fewest training rows in a leaf."""
    prune: bool = False
    """Cost-complexity pruning, chosen by inner cross-validation."""

    def seconds(self, shape: Shape, members: float) -> float:
        return _exact_tree_seconds(shape, self.max_depth) * (12 if self.prune else 1)


@KINDS.declare("stump")
class Stump(Kind):
    """A tree of one split."""

    implementation = "foldwise.trees.tree:stump"
    role = "learner"
    phrase = "a tree of one split"
    sources = ()
    space = choices()
    readable = True
    min_leaf: Count = 1
    """The fewest training rows in a leaf."""

    def seconds(self, shape: Shape, members: float) -> float:
        return _exact_tree_seconds(shape, 1)


@KINDS.declare("logistic")
class Logistic(Kind):
    """Multinomial logistic regression on standardised features."""

    implementation = "foldwise.learners.logistic:Logistic"
    role = "learner"
    tasks = ("classification",)
    phrase = "logistic regression"
    sources = ()
    space = choices(penalty=PENALTIES)
    readable = linear = True
    penalty: Penalty = 1.0
    """The ridge penalty: 1/C in scikit-learn."""

    def seconds(self, shape: Shape, members: float) -> float:
        return 2e-3 + 3e-8 * shape.rows * shape.width * shape.outputs


@KINDS.declare("linear")
class Linear(Kind):
    """Least squares on standardised features."""

    implementation = "foldwise.learners.linear:Linear"
    role = "learner"
    tasks = ("regression",)
    phrase = "linear regression"
    sources = ()
    space = choices(penalty=PENALTIES)
    readable = linear = True
    penalty: Penalty = 0.0
    """The ridge penalty."""

    def seconds(self, shape: Shape, members: float) -> float:
        return _least_squares_seconds(shape)


@KINDS.declare("lda")
class Lda(Kind):
    """Linear discriminant analysis."""

    implementation = "foldwise.learners.lda:Lda"
    role = "learner"
    tasks = ("classification",)
    phrase = "linear discriminant analysis"
    sources = ()
    space = choices()
    readable = linear = True

    def seconds(self, shape: Shape, members: float) -> float:
        return _least_squares_seconds(shape)


@KINDS.declare("naive_bayes")
class NaiveBayes(Kind):
    """Naive Bayes: normal for numbers, smoothed counts for categories."""

    implementation = "foldwise.learners.naive_bayes:NaiveBayes"
    role = "learner"
    tasks = ("classification",)
    phrase = "naive Bayes"
    sources = ()
    space = choices()
    readable = True

    def seconds(self, shape: Shape, members: float) -> float:
        return 2e-4 + 2e-8 * shape.rows * shape.features


@KINDS.declare("knn")
class Knn(Kind):
    """Nearest neighbours on standardised features."""

    implementation = "foldwise.learners.knn:Knn"
    role = "learner"
    phrase = "nearest neighbours"
    sources = ()
    space = choices(k=(5, 1, 3, 7, 11, 15, 21, 31, 45, 75))
    k: Count = 5
    """Neighbours."""

    def seconds(self, shape: Shape, members: float) -> float:
        return 3e-4 + shape.rows**2 / 10 * (3e-9 + 5e-11 * shape.width)


@KINDS.declare("elastic_net")
class ElasticNet(Kind):
    """Linear or logistic regression with a lasso and a ridge penalty, on standardised features."""

    implementation = "foldwise.learners.elastic_net:ElasticNet"
    role = "learner"
    phrase = "an elastic net"
    sources = ("zou2005", "friedman2010")
    space = choices(l1=(0.5, 0.0, 0.1, 1.0))
    readable = linear = True
    l1: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The lasso's share of the penalty: 1 is the lasso, and 0 is ridge regression."""
    penalty: Positive | None = None
    """Its strength: 1/C in scikit-learn. Default: chosen by inner cross-validation."""

    def seconds(self, shape: Shape, members: float) -> float:
        paths = 1 if self.penalty else 1 + shape.folds_needed
        step = 1e-4 + shape.rows * (4e-8 + 2e-9 * shape.width + 2e-11 * min(shape.width, shape.rows) ** 2)
        return paths * step * (40 if shape.margins == 1 else 70 * shape.margins)


@KINDS.declare("svm")
class Svm(Kind):
    """A support vector machine on standardised features, with Platt's probabilities."""

    implementation = "foldwise.learners.svm:Svm"
    role = "learner"
    phrase = "a support vector machine"
    sources = ("cortes1995", "chang2011")
    space = choices(c=(1.0, 0.3, 10.0, 100.0), gamma=(1.0, 0.1, 4.0))
    c: Positive = 1.0
    """The cost of a row inside the margin."""
    kernel: Literal["rbf", "linear"] = "rbf"
    """Radial or linear."""
    gamma: Positive = 1.0
    """How narrow the radial kernel is, as a multiple of 1 / the features' total variance."""
    epsilon: Penalty = 0.1
    """For regression, the error that costs nothing, in standard deviations of the target."""

    def seconds(self, shape: Shape, members: float) -> float:
        fits = 1 + 0.8 * shape.folds_needed * (shape.outputs > 1)
        return fits * (1e-3 + shape.rows**2 * (1e-8 + 2e-10 * shape.width) + 1e-8 * shape.rows * shape.outputs**2)


@KINDS.declare("mlp")
class Mlp(Kind):
    """A neural network of rectified units on standardised features, trained by Adam."""

    implementation = "foldwise.learners.mlp:Mlp"
    role = "learner"
    phrase = "a multilayer perceptron"
    sources = ("rumelhart1986", "kingma2015")
    space = choices(layers=([100], [20], [64, 64]), penalty=(1.0, 0.1, 10.0))
    layers: Annotated[list[Annotated[int, Field(ge=1, le=10_000)]], Field(min_length=1, max_length=20)] = [100]  # noqa: RUF012
    """The units in each hidden layer."""
    penalty: Penalty = 1.0
    """The ridge penalty on the weights."""
    rate: Annotated[float, Field(gt=0, le=1)] = 0.005
    """The learning rate."""
    epochs: Size = 200
    """The most passes over the rows."""
    patience: Count | None = 10
    """Stop after so many epochs without a gain on held-back training rows. `null` runs all `epochs`."""

    def seconds(self, shape: Shape, members: float) -> float:
        units = [shape.width, *self.layers, shape.outputs]
        each = 1.5e-3 + shape.rows * (5e-9 * sum(units) + 2e-10 * sum(a * b for a, b in pairwise(units)))
        return each * (min(2 * self.epochs, 70) if self.patience else self.epochs)


@KINDS.declare("gaussian_process")
class GaussianProcess(Kind):
    """A Gaussian process with a Matérn kernel, which learns a length scale for each feature."""

    implementation = "foldwise.learners.gaussian_process:GaussianProcess"
    role = "learner"
    phrase = "a Gaussian process"
    sources = ("rasmussen2006",)
    space = choices(rough=(False, True), relevance=(0.3, 0.1, 1.0))
    rough: bool = False
    """Allow kinks: the Matérn kernel of order 1/2 in place of 3/2."""
    relevance: Annotated[float, Field(ge=0.01, le=10)] = 0.3
    """How far the features' length scales are expected to differ: the standard deviation of their logarithms."""
    centres: Annotated[int, Field(ge=1, le=5_000)] = 1500
    """Past three times so many rows, the fit is approximated through so many of them."""

    def seconds(self, shape: Shape, members: float) -> float:
        through = shape.rows if shape.rows <= 3 * self.centres else self.centres
        solving = (
            shape.rows * through * (1e-8 + 4e-11 * shape.width + through * (1e-11 if through == shape.rows else 6e-11))
        )
        return 2e-3 + min(shape.rows, 256) ** 2 * (6e-7 + 2e-9 * shape.width) + solving


class WithParams(Kind):
    params: dict[str, JsonValue] = Field(default_factory=dict)
    """Keywords for the estimator."""

    @property
    def given(self) -> set[str]:
        return super().given | set(self.params)

    def rounds(self, default: int) -> int:
        rounds = self.params.get(self.size_setting or "")
        return rounds if isinstance(rounds, int) else default


class Imported(WithParams):
    """A scikit-learn estimator, or a foldwise learner, named by its import path."""

    implementation = "foldwise.learners.imported:imported"
    role = "alone"
    phrase = "an imported model"
    sources = ()
    takes = ("path",)

    input: Literal["frame", "encoded"] | None = None
    """`frame` gives it the columns by name, gaps included, and `encoded` a matrix of numbers. Default: `frame` for a
    pipeline that is handed to `foldwise.run`, or that picks columns, imputes or transforms raw values."""

    def seconds(self, shape: Shape, members: float) -> float:
        """It may be slow, and a block too many costs less than an idle core."""
        return 0.5 + 1e-6 * shape.rows * shape.width


@KINDS.declare("xgboost")
class XGBoost(WithParams):
    """XGBoost with its own defaults and native categories."""

    implementation = "foldwise.learners.xgboost:XGBoost"
    role = "reference"
    phrase = "XGBoost"
    sources = ("chen2016",)
    space = choices(
        n_estimators=ROUNDS,
        max_depth=(4, 2, 3, 6, 8),
        learning_rate=(0.08, 0.05, 0.15),
        subsample=(0.8, 0.6, 1.0),
        colsample_bynode=(0.5, 0.25, 1.0),
        min_child_weight=(1, 0.1, 5),
        reg_lambda=(1, 0.1, 10),
    )
    size_setting = "n_estimators"
    grows = True

    def seconds(self, shape: Shape, members: float) -> float:
        each = 1.5e-4 + shape.features * (4e-6 + 1.3e-7 * shape.bins + 8e-9 * shape.rows)
        return self.rounds(100) * shape.margins * each


@KINDS.declare("lightgbm")
class LightGBM(WithParams):
    """LightGBM with its own defaults and native categories. It must be installed."""

    implementation = "foldwise.learners.lightgbm:LightGBM"
    role = "reference"
    phrase = "LightGBM"
    sources = ("ke2017",)
    space = choices(
        n_estimators=ROUNDS,
        num_leaves=(15, 4, 8, 31, 63),
        learning_rate=(0.08, 0.05, 0.15),
        subsample=(0.8, 0.6, 1.0),
        feature_fraction_bynode=(0.5, 0.25, 1.0),
        min_child_samples=(10, 3, 30),
        reg_lambda=(1, 0, 10),
        extra_trees=(False, True),
    )
    size_setting = "n_estimators"
    grows = True

    def seconds(self, shape: Shape, members: float) -> float:
        return self.rounds(100) * shape.margins * (2e-4 + 1e-5 * shape.features + 5e-9 * shape.rows * shape.features)


@KINDS.declare("catboost")
class CatBoost(WithParams):
    """CatBoost with its own defaults and native categories. It must be installed."""

    implementation = "foldwise.learners.catboost:CatBoost"
    role = "reference"
    phrase = "CatBoost"
    sources = ("prokhorenkova2018",)
    space = choices(iterations=ROUNDS[:9], depth=(6, 3, 4, 8), learning_rate=(0.08, 0.04), l2_leaf_reg=(3, 1, 10))
    size_setting = "iterations"
    grows = True

    def seconds(self, shape: Shape, members: float) -> float:
        return self.rounds(1000) * shape.margins * (2e-4 + 5e-5 * shape.features + 8e-9 * shape.rows * shape.features)


@KINDS.declare("column")
class ScoreColumn(Kind):
    """A score that is already in the table: never fitted, and hidden from other models."""

    implementation = "foldwise.learners.column:ScoreColumn"
    role = "reference"
    phrase = "an existing score"
    sources = ()
    space = choices()
    takes = ("positive",)
    learns = False
    readable = True
    column: Text
    """The column: the positive class's score, or the predicted value."""

    def seconds(self, shape: Shape, members: float) -> float:
        return 0.0

    def lacks(self, summary: Summary) -> str | None:
        if self.column not in summary.aside:
            return f"the dataset has no column '{self.column}'"
        return "one score cannot rank more than two classes" if len(summary.classes) > 2 else None


def _exact_tree_seconds(shape: Shape, depth: int | None) -> float:
    """Exact splits slow down once a column's histogram outgrows the cache."""
    return min(1 + shape.rows / 60_000, 3) * shape.tree_seconds(shape.features, depth)


def _least_squares_seconds(shape: Shape) -> float:
    return 3e-4 + shape.rows * shape.width * (2e-8 + 1e-10 * min(shape.width, shape.rows))
