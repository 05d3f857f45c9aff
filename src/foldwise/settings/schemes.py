"""The registry of resampling schemes. Each declares its settings and its facts, as `Scheme` asks."""

from enum import Enum, auto
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from foldwise.errors import printable
from foldwise.settings import limits
from foldwise.settings.base import Settings, Share, Text
from foldwise.settings.datasets import Summary
from foldwise.settings.imports import shown_path
from foldwise.settings.registry import Registry

Repeats = Annotated[int, Field(ge=1, le=limits.SPLITS)]
Folds = Annotated[int, Field(ge=2, le=limits.SPLITS)]


class Inference(Enum):
    """How the splits of a scheme relate to each other, which decides its intervals and tests."""

    ONE_TEST_SET = auto()
    NESTED = auto()
    RESAMPLED = auto()
    FIVE_BY_TWO = auto()
    FORWARD = auto()
    LEAVE_ONE_OUT = auto()
    JACKKNIFE = auto()
    BOOTSTRAP = auto()

    @property
    def has_tests(self) -> bool:
        return self is Inference.ONE_TEST_SET or self.has_splits

    @property
    def has_splits(self) -> bool:
        """Whether the spread between splits enters the variance."""
        return self in (Inference.NESTED, Inference.RESAMPLED, Inference.FIVE_BY_TWO, Inference.FORWARD)

    @property
    def has_intervals(self) -> bool:
        return self not in (Inference.JACKKNIFE, Inference.BOOTSTRAP)

    @property
    def leaves_one_out(self) -> bool:
        return self in (Inference.LEAVE_ONE_OUT, Inference.JACKKNIFE)


class Scheme(Settings):
    implementation: ClassVar[str]
    """A function of the scheme, the table and a seed, which returns the splits."""
    inference: ClassVar[Inference]
    sources: ClassVar[tuple[str, ...]]
    """The works that describe it, by their keys in report/references.toml."""
    draws_splits: ClassVar[bool] = True
    """Whether its splits are drawn at random, and so can be stratified."""
    draws_training_set: ClassVar[bool] = False
    """Whether a single split's training rows are a random draw, and not those of the models that will be used."""
    tests_outside: ClassVar[bool] = False
    """Whether it tests on the dataset's outside test set."""
    needs_full_fit: ClassVar[bool] = False
    """Whether the estimate needs the apparent error, and each fit's loss on its own sample."""
    overlap: ClassVar[str] = ""
    """Where no test holds its rate: how the fits overlap."""

    stratify: bool = True
    """Keep the class shares alike in every split, where the scheme draws its splits."""

    def count(self, units: int) -> int:
        """The number of splits, without the full fit, of so many rows or groups (or given folds)."""
        raise NotImplementedError

    @property
    def passes(self) -> float:
        """About how often it predicts each row."""
        return 1

    def phrase(self) -> str:
        """What a sentence calls it, such as `10-fold cross-validation, repeated 10 times`."""
        raise NotImplementedError

    def units(self, summary: Summary) -> int:
        """How many things it deals out: the dataset's groups, or else its rows."""
        return summary.rows if summary.groups is None else summary.groups

    def lacks(self, summary: Summary, moments: int) -> str | None:
        """What it needs that the dataset does not have, as the reason for a skip. `moments` counts distinct times."""
        return f"one of its {_noun(summary)} cannot be split" if self.units(summary) < 2 else None


SCHEMES: Registry[type[Scheme]] = Registry(Scheme, ("phrase", "sources", "inference"), ("implementation", "count"))


@SCHEMES.declare("holdout")
class Holdout(Scheme):
    """Random splits into a training and a test set."""

    implementation = "foldwise.resampling.partitions:holdout"
    inference = Inference.RESAMPLED
    sources = ()
    draws_training_set = True

    test: Share = 1 / 3
    """The share of rows to test on."""
    repeats: Repeats = 1
    """How many splits to draw."""

    def count(self, units: int) -> int:
        return self.repeats

    @property
    def passes(self) -> float:
        return self.test * self.repeats

    def phrase(self) -> str:
        # A file of predictions does not tell the share.
        share = f"a holdout of {100 * self.test:.3g}% of the rows"
        return _repeated(share if "test" in self.model_fields_set else "the given splits", self.repeats)


@SCHEMES.declare("kfold")
class KFold(Scheme):
    """Cross-validation."""

    implementation = "foldwise.resampling.partitions:kfold"
    inference = Inference.RESAMPLED
    sources = ()

    folds: Folds = 10
    """Parts, each of which is the test set once."""
    repeats: Repeats = 1
    """How many partitions to draw."""

    def count(self, units: int) -> int:
        return self.folds * self.repeats

    @property
    def passes(self) -> float:
        return self.repeats

    def phrase(self) -> str:
        return _repeated(f"{self.folds}-fold cross-validation", self.repeats)

    def lacks(self, summary: Summary, moments: int) -> str | None:
        if (units := self.units(summary)) < self.folds:
            return f"{self.folds} folds need as many {_noun(summary)}, but there are {units}; lower `folds`"
        return None


@SCHEMES.declare("nested")
class Nested(KFold):
    """Cross-validation with a further fit for each pair of folds, which sharpens verdicts and scores the choice."""

    implementation = "foldwise.resampling.partitions:nested"
    inference = Inference.NESTED
    sources = ()

    folds: Annotated[int, Field(ge=3, le=limits.SPLITS)] = 5
    """Parts, each of which is the test set once. A repeat takes `folds` × (`folds` + 1) / 2 fits."""
    repeats: Repeats = 8
    """How many partitions to draw."""

    def count(self, units: int) -> int:
        return self.repeats * self.folds * (self.folds + 1) // 2

    @property
    def passes(self) -> float:
        return self.repeats * self.folds

    def phrase(self) -> str:
        return _repeated(f"nested {self.folds}-fold cross-validation", self.repeats)


@SCHEMES.declare("five_by_two")
class FiveByTwo(Scheme):
    """Five repeats of two-fold cross-validation."""

    implementation = "foldwise.resampling.partitions:five_by_two"
    inference = Inference.FIVE_BY_TWO
    sources = ("dietterich1998",)

    def count(self, units: int) -> int:
        return 10

    @property
    def passes(self) -> float:
        return 5

    def phrase(self) -> str:
        return "5×2 cross-validation"


@SCHEMES.declare("loo")
class LeaveOneOut(Scheme):
    """Each row, or group, is left out in turn."""

    implementation = "foldwise.resampling.leave_out:leave_one_out"
    inference = Inference.LEAVE_ONE_OUT
    sources = ()
    draws_splits = False
    overlap = "Leave-one-out fits share nearly all their rows"

    def count(self, units: int) -> int:
        return units

    def phrase(self) -> str:
        return "leave-one-out cross-validation"


@SCHEMES.declare("jackknife")
class Jackknife(LeaveOneOut):
    """The apparent error, less its bias as estimated by leaving out each row or group."""

    inference = Inference.JACKKNIFE
    sources = ()
    needs_full_fit = True
    overlap = "Jackknife fits share nearly all their rows"

    def phrase(self) -> str:
        return "the jackknife"


@SCHEMES.declare("bootstrap")
class Bootstrap(Scheme):
    """Fits on bootstrap samples, tested on the rows that they omit: the .632+ estimate and its kin."""

    implementation = "foldwise.resampling.bootstrap:bootstrap"
    inference = Inference.BOOTSTRAP
    sources = ("efron1997",)
    needs_full_fit = True
    overlap = "Bootstrap samples overlap heavily"

    samples: Repeats = 100
    """How many bootstrap samples to draw."""

    def count(self, units: int) -> int:
        return self.samples

    @property
    def passes(self) -> float:
        return 0.368 * self.samples + 1

    def phrase(self) -> str:
        return f"the .632+ bootstrap on {self.samples:,} sample{'s' * (self.samples != 1)}"


@SCHEMES.declare("fixed")
class Fixed(Scheme):
    """Train on the table, and test on the dataset's outside test set."""

    implementation = "foldwise.resampling.prescribed:fixed"
    inference = Inference.ONE_TEST_SET
    sources = ()
    draws_splits = False
    tests_outside = True

    def count(self, units: int) -> int:
        return 1

    def phrase(self) -> str:
        return "a fixed test set"

    def lacks(self, summary: Summary, moments: int) -> str | None:
        return None if summary.test_rows else "the dataset has no `test` file"


@SCHEMES.declare("forward")
class Forward(Scheme):
    """Train on the past and test on the period that follows, by the dataset's `time`."""

    implementation = "foldwise.resampling.forward:forward"
    inference = Inference.FORWARD
    sources = ()
    draws_splits = False

    folds: Folds = 5
    """Test periods. The rows are cut into one period more, and the first is only trained on."""

    def count(self, units: int) -> int:
        return self.folds

    def phrase(self) -> str:
        return f"forward validation over {self.folds:,} periods"

    def lacks(self, summary: Summary, moments: int) -> str | None:
        if summary.time is None:
            return "the dataset has no `time` column"
        if moments <= self.folds:
            return (
                f"{self.folds} forward folds need {self.folds + 1} distinct times, but the {_noun(summary)} start at "
                f"only {moments}"
            )
        return None


@SCHEMES.declare("given")
class Given(Scheme):
    """Cross-validation over folds that a column names."""

    implementation = "foldwise.resampling.prescribed:given"
    inference = Inference.RESAMPLED
    sources = ()
    draws_splits = False

    column: Text
    """The column of fold names. No model sees it."""

    def count(self, units: int) -> int:
        return units

    def phrase(self) -> str:
        column = vars(self).get("column")
        return f"the folds given in the column {printable(column)}" if column else "the given splits"

    def units(self, summary: Summary) -> int:
        return summary.aside[self.column]

    def lacks(self, summary: Summary, moments: int) -> str | None:
        if self.column not in summary.aside:
            return f"the dataset has no column '{self.column}'"
        return super().lacks(summary, moments)


@SCHEMES.declare("splitter")
class Splitter(Scheme):
    """The splits of a scikit-learn splitter. `foldwise.run` fills in these settings from the object."""

    implementation = "foldwise.resampling.splitter:splits"
    inference = Inference.RESAMPLED
    sources = ()
    draws_splits = False
    draws_training_set = True

    splitter: Text
    """Where the object is kept."""
    folds: Repeats = 1
    """Splits in a repeat."""
    repeats: Repeats = 1
    """How many repeats it makes."""
    groups: Literal["needed", "parted", "unknown"] = "unknown"
    """Whether it needs the dataset's groups, or deals out rows with no regard to them."""

    def count(self, units: int) -> int:
        return self.folds * self.repeats

    @property
    def passes(self) -> float:
        return self.repeats

    def phrase(self) -> str:
        name = shown_path(vars(self).get("splitter", "_"))
        source = "as given" if name.startswith("_") else f"by {name}"
        return _repeated(f"{self.folds:,} folds {source}" if self.folds > 1 else f"a split {source}", self.repeats)

    def lacks(self, summary: Summary, moments: int) -> str | None:
        name = shown_path(self.splitter)
        if self.groups == "needed" and summary.group is None:
            return f"{name} needs the dataset's `group`"
        if self.groups == "parted" and summary.group is not None:
            return (
                f"{name} would part the rows of one '{printable(summary.group)}'. Use GroupKFold, StratifiedGroupKFold "
                "or GroupShuffleSplit, or say `group: none`"
            )
        return super().lacks(summary, moments)


@SCHEMES.declare("forward_splitter")
class ForwardSplitter(Splitter):
    """The same for `TimeSeriesSplit`. It takes the rows in the order of the dataset's `time`, or else of the table."""

    inference = Inference.FORWARD
    sources = ()
    draws_training_set = False

    def phrase(self) -> str:
        return f"forward validation over {self.folds:,} periods, by TimeSeriesSplit"


@SCHEMES.declare("sites")
class Sites(Scheme):
    """Each `site` is left out in turn. A dataset that has a `site` gets this scheme without asking."""

    implementation = "foldwise.resampling.prescribed:sites"
    inference = Inference.RESAMPLED
    sources = ()
    draws_splits = False

    def count(self, units: int) -> int:
        return units

    def phrase(self) -> str:
        return "leaving out one site at a time"

    def units(self, summary: Summary) -> int:
        return len(summary.sites)

    def lacks(self, summary: Summary, moments: int) -> str | None:
        if summary.site is None:
            return "the dataset has no `site`"
        return "its rows come from one site" if len(summary.sites) < 2 else None


def _noun(summary: Summary) -> str:
    return "rows" if summary.groups is None else "groups"


def _repeated(phrase: str, repeats: int) -> str:
    return phrase + (f", repeated {'twice' if repeats == 2 else f'{repeats} times'}" if repeats > 1 else "")
