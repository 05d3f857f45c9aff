"""The steps that any model can be given. They run inside each training set, in the order of their keys."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from foldwise.settings.base import Count, Settings, Share
from foldwise.settings.validation import checked

INNER_FOLDS = 5
"""Of the out-of-fold predictions that `calibrate` and `threshold` learn from."""


class Select(Settings):
    k: Count | None = None
    """Keep so many features."""
    share: float | None = Field(default=None, gt=0, le=1)
    """Or keep this share of them."""
    by: Literal["anova", "mutual_information", "lasso"] = "anova"
    """How the features are ranked."""

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if (self.k is None) == (self.share is None):
            raise ValueError("either `k` or `share`, as in {k: 50}")
        return self

    def count(self, features: float) -> int:
        return int(min(self.k or max(round((self.share or 1) * features), 1), features))


class Aim(Settings):
    sensitivity: Share | None = None
    specificity: Share | None = None

    @model_validator(mode="after")
    def _one_aim(self) -> Self:
        if (self.sensitivity is None) == (self.specificity is None):
            raise ValueError("either `sensitivity` or `specificity`, as in {sensitivity: 0.9}")
        return self


Threshold = Share | Literal["youden", "f1", "cost"] | Aim


class Steps(Settings):
    select: Select | None = None
    """Fit on the best features only: `{k: 50}` or `{share: 0.1}`, and `by: anova`, `mutual_information` or `lasso`."""
    balance: Literal["weights", "undersample", "smote"] | None = None
    """Make the classes count equally in the fit: by `weights`, `undersample` or `smote`."""
    calibrate: Literal["sigmoid", "isotonic"] | None = None
    """Correct the probabilities by a `sigmoid` or an `isotonic` curve."""
    threshold: Threshold | None = None
    """When to call a row positive: a probability, `youden`, `f1`, `cost`, `{sensitivity: x}` or `{specificity: x}`."""

    @property
    def validates(self) -> bool:
        """Whether it needs out-of-fold predictions."""
        return self.calibrate is not None or not isinstance(self.threshold, float | None)

    def misfit(self, classes: int) -> str | None:
        """Why they make no sense on a target of so many classes; 0 for regression."""
        if self.threshold is not None and classes != 2:
            return "`threshold` needs two classes"
        needing = [step for step in ("balance", "calibrate") if getattr(self, step)]
        return f"`{needing[0]}` needs classes" if needing and not classes else None

    def owns(self, key: str, has_params: bool) -> bool:
        """Whether a key of `tune` is a step's. An estimator may have a param of that name, unless the step is set."""
        step, dot, _ = key.partition(".")
        return step in STEPS and bool(dot or not has_params or getattr(self, step) is not None)

    def with_value(self, key: str, value: Any, place: str) -> "Steps":
        """`key` is a step, or one of its settings, as in `select.k`."""
        values = self.model_dump(include=set(STEPS), exclude_none=True)
        step, _, setting = key.partition(".")
        if setting:
            # Either amount of `select`, or either aim of `threshold`, stands in the place of the other.
            given = values[step] if isinstance(values.get(step), dict) else {}
            value = {each: given[each] for each in given if "by" in (each, setting)} | {setting: value}
        return checked(Steps, values | {step: value}, place)


STEPS = tuple(Steps.model_fields)


class Stakes(Settings):
    """What `threshold: cost` learns from: the dataset's `costs` and `priors`."""

    false_positive: float = 1.0
    false_negative: float = 1.0
    prevalence: float | None = None
