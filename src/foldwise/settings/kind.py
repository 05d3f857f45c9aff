"""What every kind of model declares: its settings, and the facts that planning, analyses and the report ask of it."""

from dataclasses import dataclass
from math import ceil, log2
from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue

from foldwise.settings import limits
from foldwise.settings.base import Positive, Settings, TaskName, Text
from foldwise.settings.datasets import Summary
from foldwise.settings.registry import Registry
from foldwise.settings.steps import STEPS, Steps

Role = Literal["learner", "wraps", "alone", "combines", "reference"]
Size = Annotated[int, Field(ge=1, le=limits.MEMBERS)]
ROUNDS = (10, 20, 35, 60, 100, 150, 250, 400, 600, 1000)
"""The sizes at which `tune: auto` reads a boosted model."""


class Range(Settings):
    """An interval for a random search. Whole-number ends give whole numbers."""

    low: int | float
    high: int | float
    log: bool = False


Space = dict[str, Annotated[list[JsonValue], Field(min_length=1)] | Range]


def choices(**values: tuple[JsonValue, ...]) -> Space:
    """A kind's search space. The first value of each setting is the best guess, and is always tried."""
    return {setting: list(each) for setting, each in values.items()}


@dataclass(frozen=True)
class Shape:
    """The size of a table, as far as the cost of a fit depends on it."""

    rows: int
    features: float
    width: float
    """Columns once categories are one-hot."""
    outputs: int
    bins: float = 64
    """The distinct values of a feature, up to 256, on average."""

    @property
    def margins(self) -> int:
        """The scores that a boosted model fits: one for two classes, and else one for each."""
        return self.outputs if self.outputs > 2 else 1

    @property
    def folds_needed(self) -> int:
        """By a learner that chooses one number for itself."""
        return min(ceil(10_000 / max(self.rows, 1)), 5)

    def tree_seconds(self, features: float, depth: int | None) -> float:
        """To grow one tree on binned columns, trying so many features at each split."""
        return 1e-5 + 3e-9 * self.rows * (features + 2) * min(depth or 64, log2(self.rows + 1))


class Kind(Steps):
    """The settings of any model."""

    implementation: ClassVar[str]
    """A callable that returns a `Learner`. It is given the kind's own settings as keywords, and those of `takes`."""
    takes: ClassVar[tuple[str, ...]] = ()
    """Of: `learner` (the one that it wraps), `members`, `recipes` (the members'), `final`, `path` and `positive`."""
    role: ClassVar[Role]
    default_members: ClassVar[tuple[str, ...] | None] = None
    """What an ensemble is made of where it has no `over`. None stands for all the study's learners."""
    phrase: ClassVar[str]
    """What a methods paragraph calls it."""
    sources: ClassVar[tuple[str, ...]]
    """The works that describe it, by their keys in report/references.toml."""
    space: ClassVar[Space] = {}
    """What `tune: auto` searches."""
    size_setting: ClassVar[str | None] = None
    """The setting or param that counts its members, where one fit shows every smaller count."""
    tasks: ClassVar[tuple[TaskName, ...]] = ("classification", "regression")
    learns: ClassVar[bool] = True
    """Whether a fit reads the features."""
    readable: ClassVar[bool] = False
    """Whether a person can follow a fit by eye, as with a few rules or one coefficient a column."""
    linear: ClassVar[bool] = False
    """Whether a fit is one coefficient for each column, which the report can print."""
    grows: ClassVar[bool] = False
    """Whether its fits give `staged_predictions`."""
    members_predict: ClassVar[bool] = False
    """Whether its fits give `member_predictions`."""
    combines_stored: ClassVar[bool] = False
    """Whether its predictions follow from its members' stored ones, with no fit."""

    view: Text | None = None
    """Use only the columns of this one of the dataset's `views`."""
    tune: Space | Literal["auto"] = Field(default_factory=dict)
    """Settings or `params` to choose inside each training split, each a list or `{low, high, log}`; or `auto`."""
    vary: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = Field(default_factory=dict)
    """Settings or `params`, each with a list of values: one model for each combination, and an `ablation` table."""
    rank: bool = True
    """`false` shows the model, but leaves it out of the ranks and the shortlist."""
    memory: Positive | None = None
    """Megabytes to ask of a cluster for a job of this model. Default: from the table's size."""
    minutes: Positive | None = None
    """Minutes to ask of a cluster for a job of this model. Default: from the job's size."""

    @property
    def steps(self) -> Steps:
        return Steps.model_construct(**{step: getattr(self, step) for step in STEPS})

    @property
    def given(self) -> set[str]:
        """The settings that the user wrote."""
        return self.model_fields_set

    @property
    def searched(self) -> Space:
        """What `tune` stands for. `auto` leaves alone what the user has set."""
        if self.tune != "auto":
            return self.tune
        return {setting: values for setting, values in self.space.items() if setting not in self.given}

    @property
    def predicts_from(self) -> tuple[str, ...]:
        """What it needs to know of new rows beside their features: their `group`, or their `time`."""
        return ()

    def seconds(self, shape: Shape, members: float) -> float:
        """A rough cost of one fit with its predictions, where a fit of each of its members costs `members` in all."""
        raise NotImplementedError

    def lacks(self, summary: Summary) -> str | None:
        """What it needs that the dataset does not have, as the reason for a skip."""
        return None

    @classmethod
    def sources_for(cls, classes: int) -> tuple[str, ...]:
        """The works to cite for a dataset of so many classes; 0 for regression."""
        return cls.sources


KINDS: Registry[type[Kind]] = Registry(Kind, ("phrase", "sources", "space"), ("implementation", "role", "seconds"))
"""Filled by `learners` and `ensembles`. Import it from `models`, which loads both."""
