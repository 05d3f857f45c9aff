"""The registry of analyses, with their settings.

`implementation` names `function(learner, table, splits, seed, **arguments)`, which returns rows by table name, each
a dict without `dataset`, `scheme` and `model`. `splits` are the first splits of the dataset's first scheme.
"""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from foldwise.settings import limits
from foldwise.settings.base import Count, Settings, TaskName
from foldwise.settings.kind import Kind
from foldwise.settings.measures import MEASURES
from foldwise.settings.outline import Judging


class Analysis(Settings):
    implementation: ClassVar[str]
    tasks: ClassVar[tuple[TaskName, ...]] = ("classification", "regression")
    needs: ClassVar[str] = "learns"
    """The capability of a `Kind` that it applies to."""

    splits: Count = 10
    """Use at most so many splits of the dataset's first scheme."""

    @classmethod
    def applies_to(cls, kind: Kind | type[Kind]) -> bool:
        return getattr(kind, cls.needs)

    @property
    def rounds(self) -> int | None:
        """Of one that is shared out over jobs: how many rounds it has. A job's function gets a range of `rounds`."""
        return None

    def arguments(self, judging: Judging) -> dict[str, Any]:
        """What its function gets. A change in any of them means new fits."""
        return self.model_dump(mode="json", exclude={"splits"})


class Noise(Analysis):
    """Error as training labels are flipped."""

    implementation = "foldwise.analyses.noise:noise"
    tasks = ("classification",)
    levels: tuple[Annotated[float, Field(ge=0, le=1)], ...] = Field((0.0, 0.05, 0.1, 0.2), min_length=1)
    """Shares of the training labels to flip."""


class Size(Analysis):
    """Error against the number of members, from one fit per split."""

    implementation = "foldwise.analyses.size:size"
    needs = "grows"


class LearningCurve(Analysis):
    """Error and time against training rows."""

    implementation = "foldwise.analyses.learning_curve:learning_curve"
    shares: tuple[Annotated[float, Field(gt=0, le=1)], ...] = Field((0.1, 0.25, 0.5, 0.75, 1.0), min_length=1)
    """Shares of each training set to fit on."""


class Importance(Analysis):
    """How much worse the headline measure gets on test rows when one feature is shuffled."""

    implementation = "foldwise.analyses.importance:importance"
    repeats: Count = 3
    """Shuffles per feature and split."""
    features: Count | None = None
    """Shuffle at most so many features: those most related to the target in each training set. Default: all."""
    rows: Count | None = None
    """Use at most so many test rows of a split. Default: all."""

    def arguments(self, judging: Judging) -> dict[str, Any]:
        used = {"measure", "positive"} | ({"threshold"} if MEASURES[judging.measure].needs == "labels" else set())
        used |= {"costs", "priors"} if judging.measure == "cost" else set()
        return super().arguments(judging) | {"judging": judging.model_dump(mode="json", include=used)}


class Coefficients(Analysis):
    """A linear model's formula on all rows, in the columns' own units."""

    implementation = "foldwise.analyses.coefficients:coefficients"
    needs = "linear"

    def arguments(self, judging: Judging) -> dict[str, Any]:
        return {"positive": judging.positive}


class Permutation(Analysis):
    """Whether there is any signal at all: each model's score beside those on shuffled copies of the table."""

    implementation = "foldwise.analyses.permutation:permutation"
    permutations: Annotated[int, Field(ge=1, le=limits.SPLITS)] = 99
    """Shuffled copies. Each costs one repeat of the scheme, and p cannot fall below 1 / (`permutations` + 1)."""

    @property
    def rounds(self) -> int:
        return self.permutations + 1

    def arguments(self, judging: Judging) -> dict[str, Any]:
        return {}


class Diversity(Analysis):
    """The kappa–error diagram of an ensemble's pairs of members."""

    implementation = "foldwise.analyses.diversity:diversity"
    tasks = ("classification",)
    needs = "members_predict"


ANALYSES: dict[str, type[Analysis]] = {
    "noise": Noise,
    "size": Size,
    "learning_curve": LearningCurve,
    "importance": Importance,
    "coefficients": Coefficients,
    "diversity": Diversity,
    "permutation": Permutation,
}


def explaining() -> dict[str, Analysis]:
    """What every report shows unasked, at a size that costs little beside the study."""
    return {"importance": Importance(splits=5, features=100, rows=1000), "coefficients": Coefficients()}
