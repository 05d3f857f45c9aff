"""The registry of learners, ensembles and references. Each declares its settings and its facts, as `Kind` asks."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from math import ceil, sqrt
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, JsonValue

from foldwise.settings import limits
from foldwise.settings.base import Count, Names, Positive, Settings, Text
from foldwise.settings.datasets import Summary
from foldwise.settings.kind import Kind, Range, Shape, choices
from foldwise.settings.registry import Registry
from foldwise.settings.steps import INNER_FOLDS, Stakes, Steps
from foldwise.settings.tuning import Decision, Tuning
from foldwise.settings.validation import checked

IMPORT_PATH = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)+")

Size = Annotated[int, Field(ge=1, le=limits.MEMBERS)]
Features = Literal["sqrt", "log2", "all"] | Count | Annotated[float, Field(gt=0, lt=1)]
Penalty = Annotated[float, Field(ge=0)]


TUNED, STEPPED = "foldwise.models.tuning:Tuned", "foldwise.steps.order:with_steps"
"""The implementations of `tune` and of the steps, which like a kind's are loaded only where a recipe needs them."""
OVERHEAD_SECONDS = 2e-4
"""Of any fit."""
ROUNDS = (10, 20, 35, 60, 100, 150, 250, 400, 600, 1000)
"""The sizes at which `tune: auto` reads a boosted model."""
PENALTIES = (1.0, 0.001, 0.01, 0.1, 0.3, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10000.0)

KINDS: Registry[type[Kind]] = Registry(Kind, ("phrase", "sources", "space"), ("implementation", "role", "seconds"))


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
        paths = 1 if self.penalty else 1 + _folds_needed(shape)
        step = 1e-4 + shape.rows * (4e-8 + 2e-9 * shape.width + 2e-11 * min(shape.width, shape.rows) ** 2)
        return paths * step * (40 if shape.margins == 1 else 100 * shape.margins)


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
        fits = 1 + 0.8 * _folds_needed(shape) * (shape.outputs > 1)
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
        each = 1.5e-4 + 4e-6 * shape.features + 8e-9 * shape.rows * shape.features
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


class Wrapper(Kind):
    role = "wraps"
    takes = ("learner",)
    grows = members_predict = True
    over: Names | None = None
    """The models to wrap, one ensemble each. Default: all learners (`logistic` for `experts`)."""


@KINDS.declare("bagging")
class Bagging(Wrapper):
    """Fits on bootstrap samples."""

    implementation = "foldwise.ensembles.bagging:bagging"
    phrase = "bagging"
    sources = ("breiman1996",)
    space = choices(size=(25, 50, 100, 200))
    size_setting = "size"
    size: Size = 50
    """Members."""
    rule: Literal["mean", "vote"] = "mean"
    """The mean posterior, or the majority vote."""

    def seconds(self, shape: Shape, members: float) -> float:
        return self.size * members


@KINDS.declare("subspace")
class Subspace(Bagging):
    """Fits on random subsets of the features."""

    implementation = "foldwise.ensembles.bagging:subspace"
    phrase = "random subspaces"
    sources = ("ho1998",)
    space = choices(size=(25, 50, 100, 200), features=(0.5, 0.25, 0.75, "sqrt"))
    features: Features = 0.5
    """Features per member: a share, a count, `sqrt` or `log2`."""


@KINDS.declare("arcing")
class Arcing(Wrapper):
    """Breiman's arc-x4."""

    implementation = "foldwise.ensembles.arcing:Arcing"
    tasks = ("classification",)
    phrase = "arc-x4"
    sources = ("breiman1998",)
    space = choices(size=ROUNDS[:8])
    size_setting = "size"
    size: Size = 50
    """Members."""

    def seconds(self, shape: Shape, members: float) -> float:
        return self.size * members


@KINDS.declare("adaboost")
class AdaBoost(Wrapper):
    """AdaBoost: SAMME for classes, AdaBoost.R2 for regression."""

    implementation = "foldwise.ensembles.adaboost:AdaBoost"
    phrase = "AdaBoost"
    sources = ("freund1997",)
    space = choices(size=ROUNDS[:8])
    size_setting = "size"
    size: Size = 50
    """Rounds."""
    sampling: Literal["auto", "reweight", "resample"] = "auto"
    """`auto` resamples for a learner that fits its training rows all but perfectly, and else reweights."""

    def seconds(self, shape: Shape, members: float) -> float:
        return self.size * members

    @classmethod
    def sources_for(cls, classes: int) -> tuple[str, ...]:
        return cls.sources + {0: ("drucker1997",), 2: ()}.get(classes, ("zhu2009",))


@KINDS.declare("experts")
class Experts(Wrapper):
    """A mixture of experts under a softmax gate, trained by EM."""

    implementation = "foldwise.ensembles.experts:Experts"
    tasks = ("classification",)
    phrase = "a mixture of experts"
    sources = ("jacobs1991",)
    space = choices(size=(4, 2, 8))
    grows = False
    default_members = ("logistic",)
    size: Size = 4
    """Experts."""

    def seconds(self, shape: Shape, members: float) -> float:
        return 20 * self.size * members


@KINDS.declare("fusion")
class Fusion(Wrapper):
    """One model's posteriors, combined over a group's repeated measurements."""

    implementation = "foldwise.ensembles.fusion:Fusion"
    tasks = ("classification",)
    phrase = "fusion of repeated measurements"
    sources = ("kittler1998",)
    space = choices(rule=("mean", "sum", "product"))
    grows = members_predict = False
    rule: Literal["mean", "sum", "product", "vote"] = "mean"
    """How the posteriors are combined."""
    window: Count | None = None
    """Use only so many latest measurements up to each row. Needs the dataset's `time`."""

    def seconds(self, shape: Shape, members: float) -> float:
        return members

    @property
    def predicts_from(self) -> tuple[str, ...]:
        return ("group",) if self.window is None else ("group", "time")

    def lacks(self, summary: Summary) -> str | None:
        if summary.group is None:
            return "fusion needs the dataset's `group`"
        if self.window is not None:
            return "a `window` needs the dataset's `time`" if summary.time is None else None
        return "the label varies within a group; give fusion a `window`" if summary.label_varies_in_group else None


@KINDS.declare("forest")
class Forest(Kind):
    """Breiman's random forest."""

    implementation = "foldwise.ensembles.bagging:forest"
    role = "alone"
    phrase = "a random forest"
    sources = ("breiman2001",)
    space = choices(features=("sqrt", 0.33, 0.6, "all"), min_leaf=(1, 3, 10))
    grows = members_predict = True
    size: Size = 100
    """Trees."""
    features: Features = "sqrt"
    """Features drawn at each split: `sqrt`, `log2`, `all`, a count or a share."""
    max_depth: Count | None = None
    """Default: no limit."""
    min_leaf: Count = 1
    """The fewest training rows in a leaf."""
    rule: Literal["mean", "vote"] = "mean"
    """The mean posterior, or the majority vote."""

    def seconds(self, shape: Shape, members: float) -> float:
        tried = shape.features if self.features == "all" else sqrt(shape.features)
        return self.size * shape.tree_seconds(tried, self.max_depth)


@KINDS.declare("extra_trees")
class ExtraTrees(Forest):
    """Extremely randomised trees: each is grown on all rows, with random thresholds."""

    implementation = "foldwise.ensembles.bagging:extra_trees"
    phrase = "extremely randomised trees"
    sources = ("geurts2006",)
    space = choices(features=(0.5, "sqrt", 0.75, "all"), min_leaf=(1, 3, 10))
    features: Features = 0.5
    """Features drawn at each split: `sqrt`, `log2`, `all`, a count or a share."""

    def seconds(self, shape: Shape, members: float) -> float:
        return self.size * shape.tree_seconds(shape.features, self.max_depth)


@KINDS.declare("gradient_boosting")
class GradientBoosting(Kind):
    """Gradient boosting with Newton steps."""

    implementation = "foldwise.ensembles.gradient_boosting:GradientBoosting"
    role = "alone"
    phrase = "gradient boosting"
    sources = ("friedman2001",)
    space = choices(
        size=ROUNDS,
        max_depth=(4, 1, 2, 3, 6, 8),
        rate=(0.08, 0.05, 0.15),
        subsample=(0.8, 0.5, 1.0),
        features=(0.5, 0.25, "all"),
        penalty=(1.0, 0.1, 10.0),
        random_cuts=(False, True),
    )
    size_setting = "size"
    grows = True
    size: Size = 100
    """Rounds."""
    max_depth: Count = 3
    """The depth of each tree."""
    rate: Annotated[float, Field(gt=0, le=1)] = 0.1
    """The learning rate."""
    subsample: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the rows that each round draws."""
    features: Features = "all"
    """Features drawn at each split: `sqrt`, `log2`, `all`, a count or a share."""
    penalty: Positive = 1.0
    """The ridge penalty, which shrinks each leaf towards 0."""
    min_leaf: Count = 1
    """The fewest training rows in a leaf."""
    random_cuts: bool = False
    """Give each feature one random threshold, as `extra_trees` does."""
    patience: Count | None = None
    """Stop after so many rounds without a gain in inner validation; `size` is then the most. Default: never."""

    def seconds(self, shape: Shape, members: float) -> float:
        needed = (40 if shape.outputs == 1 else 12) / self.rate
        rounds = min(self.size, needed) * (1 + _folds_needed(shape)) if self.patience else self.size
        return rounds * shape.margins * (1e-5 + shape.tree_seconds(shape.features, self.max_depth) / 3)


class Combiner(Kind):
    role = "combines"
    takes: ClassVar[tuple[str, ...]] = ("members",)
    members_predict = True
    over: Names | None = None
    """The members. Default: all learners."""


class FixedRule(Combiner):
    takes = ("members", "recipes")
    combines_stored = True

    def seconds(self, shape: Shape, members: float) -> float:
        return members


@KINDS.declare("vote")
class Vote(FixedRule):
    """The members' majority label."""

    implementation = "foldwise.ensembles.fixed_rules:vote"
    tasks = ("classification",)
    phrase = "the majority vote"
    sources = ("kittler1998",)
    space = choices()


@KINDS.declare("sum")
class Sum(FixedRule):
    """The members' mean posterior."""

    implementation = "foldwise.ensembles.fixed_rules:sum_rule"
    phrase = "the sum rule"
    sources = ("kittler1998",)
    space = choices()


@KINDS.declare("product")
class Product(FixedRule):
    """The normalised product of the members' posteriors."""

    implementation = "foldwise.ensembles.fixed_rules:product"
    tasks = ("classification",)
    phrase = "the product rule"
    sources = ("kittler1998",)
    space = choices()


@KINDS.declare("stacking")
class Stacking(Combiner):
    """A final learner on the members' out-of-fold predictions."""

    implementation = "foldwise.ensembles.stacking:Stacking"
    phrase = "stacking"
    sources = ("wolpert1992",)
    space = choices()
    takes = ("members", "final")
    final: Text | None = None
    """The final learner. Default: `logistic`, or `linear` for regression."""
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Inner folds."""

    def seconds(self, shape: Shape, members: float) -> float:
        return (self.folds + 1) * members


@KINDS.declare("greedy")
class Greedy(Combiner):
    """A weighted mean of the members, with weights chosen on their out-of-fold predictions."""

    implementation = "foldwise.ensembles.greedy:Greedy"
    phrase = "ensemble selection"
    sources = ("caruana2004",)
    space = choices()
    size: Size = 25
    """Picks; a member may be picked again."""
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Inner folds."""

    def seconds(self, shape: Shape, members: float) -> float:
        return (min(self.folds, ceil(self.folds * 3_000 / max(shape.rows, 1))) + 1) * members


@KINDS.declare("auto")
class Auto(Kind):
    """Linear models, Gaussian processes, a neural network, forests and boosted trees, blended as `greedy` does."""

    implementation = "foldwise.ensembles.portfolio:Auto"
    role = "alone"
    phrase = "a blend of linear models, Gaussian processes, a neural network, forests and boosted trees"
    sources = ("caruana2004",)
    space = choices()
    members_predict = True
    size: Size = 1000
    """The most trees, rounds or epochs of any one member."""
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Inner folds."""

    def seconds(self, shape: Shape, members: float) -> float:
        boosters = 3 if shape.outputs <= 8 else 1 if shape.outputs <= 30 else 0
        each = (
            2.5 * GaussianProcess(centres=1000 if shape.rows > 6_000 else 2000).seconds(shape, 0)
            + Mlp(layers=[64, 64]).seconds(shape, 0) / 2
            + ExtraTrees(size=100).seconds(shape, 0)
            + boosters * GradientBoosting(size=min(self.size, 250), max_depth=6).seconds(shape, 0)
        )
        return Greedy(folds=self.folds).seconds(shape, 0.8 * each)


_WIRING = {*Kind.model_fields, "over", "final"}


def kind_of(type_name: str) -> type[Kind]:
    return KINDS.get(type_name, Imported)


class Recipe(Settings):
    """A model for one dataset, with every name resolved: all that a fit depends on, and nothing else."""

    type: str
    """A key of `KINDS`, or an import path."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """The kind's own settings, defaults included."""
    members: tuple["Recipe", ...] = ()
    final: "Recipe | None" = None
    columns: tuple[str, ...] | None = None
    """The features of its view; None for all."""
    steps: Steps = Steps()
    tune: dict[str, list[JsonValue] | Range] = Field(default_factory=dict)
    tuning: Tuning | None = None
    """Set where `tune` is."""
    positive: str | None = None
    """The positive class, where the fit depends on it: `column`, `scale_pos_weight`, `threshold` or tuning."""
    decision: Decision = Decision()
    """The dataset's, as far as the measure of tuning depends on it."""
    stakes: Stakes = Stakes()
    """The dataset's, where a `threshold` is chosen by `cost`."""

    @property
    def kind(self) -> Kind:
        """Its declaration, with its own settings."""
        return kind_of(self.type).model_construct(**self.settings)

    @property
    def combines_stored(self) -> bool:
        """Whether its predictions follow from its members' stored ones, with no fit."""
        return self.kind.combines_stored and not self.tune and self.columns is None and self.steps == Steps()

    def implementations(self) -> set[str]:
        """All that its fits load, which with what those import is the code that they depend on."""
        parts = list(self.parts())
        stepped = any(part.steps != Steps() or any(part.steps.owns(key, False) for key in part.tune) for part in parts)
        shared = [TUNED] * any(part.tune for part in parts) + [STEPPED] * stepped
        return {*shared, *(kind_of(part.type).implementation for part in parts)}

    def with_values(self, values: Mapping[str, Any], place: str = "tune") -> "Recipe":
        """Untuned, with these values. A key names a step, or one of the kind's settings, or else one of `params`."""
        settings, steps = dict(self.settings), self.steps
        # A new `select` needs its amount before its `by`.
        for key, value in sorted(values.items(), key=lambda item: item[0] == "select.by"):
            if self.steps.owns(key, "params" in settings):
                steps = steps.with_value(key, value, place)
            elif key in settings or "params" not in settings:
                settings[key] = value
            else:
                settings["params"] = settings["params"] | {key: value}
        settings = own_settings(checked(kind_of(self.type), settings, place))
        return self.model_copy(update={"settings": settings, "steps": steps, "tune": {}})

    def misfit(self, classes: int) -> str | None:
        """Why its steps, given or tuned, make no sense on a target of so many classes; 0 for regression."""
        tuned = {
            key.partition(".")[0]: values
            for key, values in self.tune.items()
            if self.steps.owns(key, "params" in self.settings) and (isinstance(values, Range) or any(values))
        }
        return self.steps.model_copy(update=tuned).misfit(classes)

    def parts(self) -> Iterator["Recipe"]:
        """Itself, and every model inside it."""
        yield self
        for part in (*self.members, *([self.final] if self.final else [])):
            yield from part.parts()

    def seconds(self, shape: Shape) -> float:
        """A rough cost of one fit with its predictions, from the table's size and the settings alone."""
        if self.columns is not None:
            share = len(self.columns) / shape.features
            shape = replace(shape, features=shape.features * share, width=shape.width * share)
        fits, choosing = 1.0, 0.0
        if self.steps.select is not None:
            share, choosing = self.steps.select.count(shape.features) / shape.features, 3e-8 * shape.rows * shape.width
            shape = replace(shape, features=shape.features * share, width=shape.width * share)
        if self.steps.balance == "smote":
            shape = replace(shape, rows=2 * shape.rows)
        if self.tuning is not None:
            fits += self.tuning.fits(self.tune, self.kind.size_setting, shape)
        members = sum(member.seconds(shape) - OVERHEAD_SECONDS for member in self.members)
        fits *= 1 + INNER_FOLDS * self.steps.validates
        return fits * (OVERHEAD_SECONDS + choosing + self.kind.seconds(shape, members))


def import_paths(type_name: str, *values: Any) -> set[str]:
    """A model's own import path, if it has one, and those of the objects among these `params` and `tune` values."""
    nested = (each.get("type") for each in _mappings(values))
    return {path for path in (type_name, *nested) if isinstance(path, str) and IMPORT_PATH.fullmatch(path)}


def weighs_positives(*values: Any) -> bool:
    """Whether these `params` and `tune` values give a weight to the positive class."""
    return any(key.endswith("scale_pos_weight") for each in _mappings(values) for key in each)


def _mappings(value: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    for each in value if isinstance(value, list | tuple) else ():
        yield from _mappings(each)


def own_settings(kind: Kind) -> dict[str, Any]:
    """The settings that the kind's implementation takes."""
    return kind.model_dump(exclude=_WIRING)


def recipe(type_name: str, *members: Recipe, **settings: Any) -> Recipe:
    """A recipe with checked settings and the defaults filled in."""
    kind = kind_of(type_name)(**settings)
    return Recipe(type=type_name, settings=own_settings(kind), members=members, steps=kind.steps)


def _folds_needed(shape: Shape) -> int:
    """By a learner that chooses one number for itself."""
    return min(ceil(10_000 / max(shape.rows, 1)), 5)


def _exact_tree_seconds(shape: Shape, depth: int | None) -> float:
    """Exact splits slow down once a column's histogram outgrows the cache."""
    return min(1 + shape.rows / 60_000, 3) * shape.tree_seconds(shape.features, depth)


def _least_squares_seconds(shape: Shape) -> float:
    return 3e-4 + shape.rows * shape.width * (2e-8 + 1e-10 * min(shape.width, shape.rows))
