"""The models made of models. Each declares its settings and its facts, as `Kind` asks."""

from math import ceil, sqrt
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from foldwise.settings.base import Count, Names, Positive, Text
from foldwise.settings.datasets import Summary
from foldwise.settings.kind import KINDS, ROUNDS, Kind, Shape, Size, choices
from foldwise.settings.learners import GaussianProcess, Mlp

Features = Literal["sqrt", "log2", "all"] | Count | Annotated[float, Field(gt=0, lt=1)]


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
        rounds = min(self.size, needed) * (1 + shape.folds_needed) if self.patience else self.size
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
