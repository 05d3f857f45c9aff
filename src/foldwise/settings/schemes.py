"""The registry of resampling schemes, with their settings."""

from typing import Annotated, ClassVar

from pydantic import Field

from foldwise.settings import limits
from foldwise.settings.base import Settings, Share, Text

Repeats = Annotated[int, Field(ge=1, le=limits.SPLITS)]
Folds = Annotated[int, Field(ge=2, le=limits.SPLITS)]


class Scheme(Settings):
    implementation: ClassVar[str]
    needs_full_fit: ClassVar[bool] = False
    """Whether the estimate needs the apparent error, and each fit's loss on its own sample."""

    stratify: bool = True
    """Keep the class shares alike in every split, where the scheme draws its splits."""

    def count(self, units: int) -> int:
        """The number of splits, without the full fit, of so many rows or groups (or given folds)."""
        raise NotImplementedError


class Holdout(Scheme):
    """Random splits into a training and a test set."""

    implementation = "foldwise.resampling.partitions:holdout"
    test: Share = 1 / 3
    """The share of rows to test on."""
    repeats: Repeats = 1
    """How many splits to draw."""

    def count(self, units: int) -> int:
        return self.repeats


class KFold(Scheme):
    """Cross-validation."""

    implementation = "foldwise.resampling.partitions:kfold"
    folds: Folds = 10
    """Parts, each of which is the test set once."""
    repeats: Repeats = 1
    """How many partitions to draw."""

    def count(self, units: int) -> int:
        return self.folds * self.repeats


class FiveByTwo(Scheme):
    """Five repeats of two-fold cross-validation."""

    implementation = "foldwise.resampling.partitions:five_by_two"

    def count(self, units: int) -> int:
        return 10


class LeaveOneOut(Scheme):
    """Each row, or group, is left out in turn."""

    implementation = "foldwise.resampling.leave_out:leave_one_out"

    def count(self, units: int) -> int:
        return units


class Jackknife(LeaveOneOut):
    """The apparent error, less its bias as estimated by leaving out each row or group."""

    needs_full_fit = True


class Bootstrap(Scheme):
    """Fits on bootstrap samples, tested on the rows that they omit: the .632+ estimate and its kin."""

    implementation = "foldwise.resampling.bootstrap:bootstrap"
    needs_full_fit = True
    samples: Repeats = 100
    """How many bootstrap samples to draw."""

    def count(self, units: int) -> int:
        return self.samples


class Fixed(Scheme):
    """Train on the table, and test on the dataset's outside test set."""

    implementation = "foldwise.resampling.prescribed:fixed"

    def count(self, units: int) -> int:
        return 1


class Forward(Scheme):
    """Train on the past and test on the period that follows, by the dataset's `time`."""

    implementation = "foldwise.resampling.forward:forward"
    folds: Folds = 5
    """Test periods. The rows are cut into one period more, and the first is only trained on."""

    def count(self, units: int) -> int:
        return self.folds


class Given(Scheme):
    """Cross-validation over folds that a column names."""

    implementation = "foldwise.resampling.prescribed:given"
    column: Text
    """The column of fold names. No model sees it."""

    def count(self, units: int) -> int:
        return units


SCHEMES: dict[str, type[Scheme]] = {
    "holdout": Holdout,
    "kfold": KFold,
    "five_by_two": FiveByTwo,
    "loo": LeaveOneOut,
    "jackknife": Jackknife,
    "bootstrap": Bootstrap,
    "fixed": Fixed,
    "forward": Forward,
    "given": Given,
}
