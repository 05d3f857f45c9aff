"""The registry of learners, ensembles and references, with their settings.

`implementation` names a callable that returns a `Learner`. It is given the kind's own settings as keywords, and its
members: `learner` for a kind that wraps, `members` for one that combines, and `final` for stacking.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, JsonValue

from foldwise.settings import limits
from foldwise.settings.base import Count, Names, Positive, Settings, Task, Text

IMPORT_PATH = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)+")

Role = Literal["learner", "wraps", "alone", "combines", "reference"]
Size = Annotated[int, Field(ge=1, le=limits.MEMBERS)]
Features = Literal["sqrt", "log2", "all"] | Count | Annotated[float, Field(gt=0, lt=1)]
Penalty = Annotated[float, Field(ge=0)]


class Range(Settings):
    """An interval for a random search. Whole-number ends give whole numbers."""

    low: int | float
    high: int | float
    log: bool = False


class Kind(Settings):
    """The settings of any model."""

    implementation: ClassVar[str]
    role: ClassVar[Role]
    tasks: ClassVar[tuple[Task, ...]] = ("classification", "regression")

    view: Text | None = None
    """Use only the columns of this one of the dataset's `views`."""
    tune: dict[str, Annotated[list[JsonValue], Field(min_length=1)] | Range] = Field(default_factory=dict)
    """Settings or `params` to choose inside each training split: a list of values, or `{low, high, log}`."""
    memory: Positive | None = None
    """Megabytes to ask of a cluster for a job of this model. Default: from the table's size."""
    minutes: Positive | None = None
    """Minutes to ask of a cluster for a job of this model. Default: from the job's size."""


class Prior(Kind):
    """The training set's class shares, or its mean."""

    implementation = "foldwise.learners.prior:Prior"
    role = "reference"


class Tree(Kind):
    """A CART tree with native categories and missing values."""

    implementation = "foldwise.trees.tree:Tree"
    role = "learner"
    max_depth: Count | None = None
    """Default: no limit."""
    min_leaf: Count = 1
    """The fewest training rows in a leaf."""
    prune: bool = False
    """Cost-complexity pruning, chosen by inner cross-validation."""


class Stump(Kind):
    """A tree of one split."""

    implementation = "foldwise.trees.tree:stump"
    role = "learner"
    min_leaf: Count = 1
    """The fewest training rows in a leaf."""


class Logistic(Kind):
    """Multinomial logistic regression on standardised features."""

    implementation = "foldwise.learners.logistic:Logistic"
    role = "learner"
    tasks = ("classification",)
    penalty: Penalty = 1.0
    """The ridge penalty: 1/C in scikit-learn."""


class Linear(Kind):
    """Least squares on standardised features."""

    implementation = "foldwise.learners.linear:Linear"
    role = "learner"
    tasks = ("regression",)
    penalty: Penalty = 0.0
    """The ridge penalty."""


class Lda(Kind):
    """Linear discriminant analysis."""

    implementation = "foldwise.learners.lda:Lda"
    role = "learner"
    tasks = ("classification",)


class NaiveBayes(Kind):
    """Naive Bayes: normal for numbers, smoothed counts for categories."""

    implementation = "foldwise.learners.naive_bayes:NaiveBayes"
    role = "learner"
    tasks = ("classification",)


class Knn(Kind):
    """Nearest neighbours on standardised features."""

    implementation = "foldwise.learners.knn:Knn"
    role = "learner"
    k: Count = 5
    """Neighbours."""


class WithParams(Kind):
    params: dict[str, JsonValue] = Field(default_factory=dict)
    """Keywords for the estimator."""


class Imported(WithParams):
    """A scikit-learn estimator, or a foldwise learner, named by its import path."""

    implementation = "foldwise.learners.imported:imported"
    role = "alone"


class XGBoost(WithParams):
    """XGBoost with its own defaults and native categories."""

    implementation = "foldwise.learners.xgboost:XGBoost"
    role = "reference"


class ScoreColumn(Kind):
    """A score that is already in the table: never fitted, and hidden from other models."""

    implementation = "foldwise.learners.column:ScoreColumn"
    role = "reference"
    column: Text
    """The column: the positive class's score, or the predicted value."""


class Wrapper(Kind):
    role = "wraps"
    over: Names | None = None
    """The models to wrap, one ensemble each. Default: all learners (`logistic` for `experts`)."""


class Bagging(Wrapper):
    """Fits on bootstrap samples."""

    implementation = "foldwise.ensembles.bagging:bagging"
    size: Size = 50
    """Members."""
    rule: Literal["mean", "vote"] = "mean"
    """The mean posterior, or the majority vote."""


class Subspace(Bagging):
    """Fits on random subsets of the features."""

    implementation = "foldwise.ensembles.bagging:subspace"
    features: Features = 0.5
    """Features per member: a share, a count, `sqrt` or `log2`."""


class Arcing(Wrapper):
    """Breiman's arc-x4."""

    implementation = "foldwise.ensembles.arcing:Arcing"
    tasks = ("classification",)
    size: Size = 50
    """Members."""


class AdaBoost(Wrapper):
    """AdaBoost: SAMME for classes, AdaBoost.R2 for regression."""

    implementation = "foldwise.ensembles.adaboost:AdaBoost"
    size: Size = 50
    """Rounds."""
    sampling: Literal["auto", "reweight", "resample"] = "auto"
    """`auto` resamples for a learner that fits its training rows all but perfectly, and else reweights."""


class Experts(Wrapper):
    """A mixture of experts under a softmax gate, trained by EM."""

    implementation = "foldwise.ensembles.experts:Experts"
    tasks = ("classification",)
    size: Size = 4
    """Experts."""


class Fusion(Wrapper):
    """One model's posteriors, combined over a group's repeated measurements."""

    implementation = "foldwise.ensembles.fusion:Fusion"
    tasks = ("classification",)
    rule: Literal["mean", "sum", "product", "vote"] = "mean"
    """How the posteriors are combined."""
    window: Count | None = None
    """Use only so many latest measurements up to each row. Needs the dataset's `time`."""


class Forest(Kind):
    """Breiman's random forest."""

    implementation = "foldwise.ensembles.bagging:forest"
    role = "alone"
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


class GradientBoosting(Kind):
    """Gradient boosting with Newton steps."""

    implementation = "foldwise.ensembles.gradient_boosting:GradientBoosting"
    role = "alone"
    size: Size = 100
    """Rounds."""
    max_depth: Count = 3
    """The depth of each tree."""
    rate: Annotated[float, Field(gt=0, le=1)] = 0.1
    """The learning rate."""


class Combiner(Kind):
    role = "combines"
    over: Names | None = None
    """The members. Default: all learners."""


class Vote(Combiner):
    """The members' majority label."""

    implementation = "foldwise.ensembles.fixed_rules:vote"
    tasks = ("classification",)


class Sum(Combiner):
    """The members' mean posterior."""

    implementation = "foldwise.ensembles.fixed_rules:sum_rule"


class Product(Combiner):
    """The normalised product of the members' posteriors."""

    implementation = "foldwise.ensembles.fixed_rules:product"
    tasks = ("classification",)


class Stacking(Combiner):
    """A final learner on the members' out-of-fold predictions."""

    implementation = "foldwise.ensembles.stacking:Stacking"
    final: Text | None = None
    """The final learner. Default: `logistic`, or `linear` for regression."""
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Inner folds."""


KINDS: dict[str, type[Kind]] = {
    "prior": Prior,
    "tree": Tree,
    "stump": Stump,
    "logistic": Logistic,
    "linear": Linear,
    "lda": Lda,
    "naive_bayes": NaiveBayes,
    "knn": Knn,
    "bagging": Bagging,
    "subspace": Subspace,
    "arcing": Arcing,
    "adaboost": AdaBoost,
    "experts": Experts,
    "fusion": Fusion,
    "forest": Forest,
    "gradient_boosting": GradientBoosting,
    "vote": Vote,
    "sum": Sum,
    "product": Product,
    "stacking": Stacking,
    "xgboost": XGBoost,
    "column": ScoreColumn,
}
FIXED_RULES = ("vote", "sum", "product")
_WIRING = {*Kind.model_fields, "over", "final"}


def kind_of(type_name: str) -> type[Kind]:
    return KINDS.get(type_name, Imported)


class Tuning(Settings):
    measure: str | None = None
    """What `tune` optimises. Default: `error`, `auc` where the rarer of two classes is under 20%, or `rmse`."""
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Inner folds."""
    trials: Annotated[int, Field(ge=1, le=limits.TUNING_CANDIDATES)] | None = None
    """Try so many random candidates. Default: the whole grid, or 20 where there is a range."""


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
    tune: dict[str, list[JsonValue] | Range] = Field(default_factory=dict)
    tuning: Tuning | None = None
    """Set where `tune` is."""
    positive: str | None = None
    """The positive class, where the fit depends on it: for `column`, `scale_pos_weight` and one-sided tuning."""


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
    return Recipe(type=type_name, settings=own_settings(kind_of(type_name)(**settings)), members=members)
