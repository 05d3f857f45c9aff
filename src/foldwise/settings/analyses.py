"""The registry of analyses, with their settings.

`implementation` names `function(learner, table, splits, seed, **settings)`, which returns rows by table name, each a
dict without `dataset`, `scheme` and `model`. `splits` are the first splits of the dataset's first scheme.
"""

from typing import Annotated, ClassVar

from pydantic import Field

from foldwise.settings.base import Count, Settings, Task
from foldwise.settings.kind import Kind


class Analysis(Settings):
    implementation: ClassVar[str]
    tasks: ClassVar[tuple[Task, ...]] = ("classification", "regression")
    needs: ClassVar[str] = "learns"
    """The capability of a `Kind` that it applies to."""

    splits: Count = 10
    """Use at most so many splits of the dataset's first scheme."""

    @classmethod
    def applies_to(cls, kind: Kind | type[Kind]) -> bool:
        return getattr(kind, cls.needs)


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
    """The rise in held-out error when one feature is shuffled."""

    implementation = "foldwise.analyses.importance:importance"
    repeats: Count = 3
    """Shuffles per feature and split."""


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
    "diversity": Diversity,
}
