"""The registry of measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, Literal

from foldwise.settings.base import TaskName

Needs = Literal["labels", "scores", "probabilities", "values"]


@dataclass(frozen=True)
class MeasureKind:
    label: str
    better: Literal["lower", "higher", "nearer_zero"] | None
    """None for a measure that is never ranked."""
    needs: Needs | None
    """What a model must give, and the module of `foldwise.measures` whose function of this name computes the measure.
    None for an estimate that only some schemes yield."""
    bounds: tuple[float, float] = (0, 1)
    undefined: str = "the predictions are not finite"
    """The note where the function gives NaN."""
    task: TaskName = "classification"
    has_units: bool = False
    """Whether its size depends on the target's unit or on the costs, so that datasets are not on one scale."""
    complement_of: str | None = None
    """The measure that it is 1 less, and whose intervals and tests it shares."""
    meaning: str = ""
    """A sentence for a reader who does not know it, to follow a model's value."""


_ONE_CLASS = "no split has test rows of two classes"
_NO_FIT = "the probabilities are constant, or separate the outcomes perfectly"
_ANY, _POSITIVE = (-inf, inf), (0, inf)

MEASURES = {
    "error": MeasureKind("error", "lower", "labels", meaning="Error is the share of cases put in the wrong class."),
    "accuracy": MeasureKind(
        "accuracy",
        "higher",
        "labels",
        complement_of="error",
        meaning="Accuracy is the share of cases put in the right class.",
    ),
    "balanced_error": MeasureKind(
        "balanced error",
        "lower",
        "labels",
        undefined=_ONE_CLASS,
        meaning="Balanced error is the share of a class that is missed, averaged over the classes.",
    ),
    "auc": MeasureKind(
        "AUC",
        "higher",
        "scores",
        undefined=_ONE_CLASS,
        meaning="AUC is how often a case of a class scores above a case of another; 1 is perfect.",
    ),
    "average_precision": MeasureKind(
        "average precision",
        "higher",
        "scores",
        undefined=_ONE_CLASS,
        meaning="That is how pure the top of its ranking is in positive cases; 1 is perfect.",
    ),
    "brier": MeasureKind(
        "Brier score",
        "lower",
        "probabilities",
        (0, 2),
        meaning="That is the mean squared miss of its probabilities; 0 is perfect.",
    ),
    "log_loss": MeasureKind(
        "log loss",
        "lower",
        "probabilities",
        _POSITIVE,
        meaning="Log loss punishes probabilities that are confident and wrong; 0 is perfect.",
    ),
    "imprecision": MeasureKind(
        "imprecision",
        "nearer_zero",
        "probabilities",
        _ANY,
        meaning="Imprecision is how far its probabilities are too sure or too timid; 0 is neither.",
    ),
    "calibration_slope": MeasureKind("calibration slope", None, "probabilities", _ANY, _NO_FIT),
    "calibration_intercept": MeasureKind(
        "calibration intercept", None, "probabilities", _ANY, "every test row has the same outcome"
    ),
    "sensitivity": MeasureKind(
        "sensitivity",
        "higher",
        "labels",
        undefined="no test row is positive",
        meaning="Sensitivity is the share of positive cases that it finds.",
    ),
    "specificity": MeasureKind(
        "specificity",
        "higher",
        "labels",
        undefined="no test row is negative",
        meaning="Specificity is the share of negative cases that it clears.",
    ),
    "ppv": MeasureKind(
        "positive predictive value",
        "higher",
        "labels",
        undefined="a class is never predicted",
        meaning="That is the share of cases called positive that are.",
    ),
    "npv": MeasureKind(
        "negative predictive value",
        "higher",
        "labels",
        undefined="one class is always predicted",
        meaning="That is the share of cases called negative that are.",
    ),
    "f1": MeasureKind(
        "F1",
        "higher",
        "labels",
        undefined="no row is positive, or predicted to be",
        meaning="F1 blends the share of positives found with the share of alarms that are true; 1 is perfect.",
    ),
    "mcc": MeasureKind(
        "Matthews correlation",
        "higher",
        "labels",
        (-1, 1),
        "the truth or the prediction is constant",
        meaning="That is the correlation of predicted and true classes; 1 is perfect.",
    ),
    "kappa": MeasureKind(
        "Cohen's kappa",
        "higher",
        "labels",
        (-1, 1),
        "truth and prediction are all of one class",
        meaning="Kappa is its agreement with the truth beyond chance; 1 is perfect.",
    ),
    "cost": MeasureKind(
        "expected cost",
        "lower",
        "labels",
        _POSITIVE,
        "a class with a prior has no test row",
        has_units=True,
        meaning="That is the mean cost of its mistakes for one case.",
    ),
    "rmse": MeasureKind(
        "RMSE",
        "lower",
        "values",
        _POSITIVE,
        task="regression",
        has_units=True,
        meaning="RMSE is the typical miss in the outcome's units, with large misses counting more.",
    ),
    "mae": MeasureKind(
        "MAE",
        "lower",
        "values",
        _POSITIVE,
        task="regression",
        has_units=True,
        meaning="MAE is the mean miss, in the outcome's units.",
    ),
    "mape": MeasureKind(
        "MAPE",
        "lower",
        "values",
        _POSITIVE,
        "a true value is 0",
        "regression",
        meaning="MAPE is the mean miss as a share of the true value.",
    ),
    "r2": MeasureKind(
        "R²",
        "higher",
        "values",
        (-inf, 1),
        "every test row has the same value",
        "regression",
        meaning="R² is the share of the outcome's variance that it explains; 1 is perfect.",
    ),
    "apparent_error": MeasureKind("apparent error", None, None),
    "loo_error": MeasureKind("leave-one-out error", None, None),
    "oob_error": MeasureKind("out-of-bag error", None, None),
    "bias_corrected_error": MeasureKind("bias-corrected error", None, None),
    "error_632": MeasureKind(".632 error", None, None),
    "apparent_rmse": MeasureKind("apparent RMSE", None, None, _POSITIVE, task="regression"),
    "loo_rmse": MeasureKind("leave-one-out RMSE", None, None, _POSITIVE, task="regression"),
    "oob_rmse": MeasureKind("out-of-bag RMSE", None, None, _POSITIVE, task="regression"),
    "bias_corrected_rmse": MeasureKind("bias-corrected RMSE", None, None, _POSITIVE, task="regression"),
    "rmse_632": MeasureKind(".632 RMSE", None, None, _POSITIVE, task="regression"),
    # What a table of results made elsewhere holds.
    "score": MeasureKind("score", "higher", None, _ANY),
    "loss": MeasureKind("loss", "lower", None, _ANY),
}

RANKED = tuple(name for name, kind in MEASURES.items() if kind.better and kind.needs)
ONE_SIDED = ("sensitivity", "specificity", "ppv", "npv", "f1")
"""The measures of labels that look at one of two classes."""
RARE = 0.2


def default_measure(class_counts: Sequence[float], has_auc: bool = True) -> str:
    """Error, but AUC where one of two classes is rare, and RMSE where there are no classes."""
    if not len(class_counts):
        return "rmse"
    return "auc" if has_auc and len(class_counts) == 2 and min(class_counts) < RARE * sum(class_counts) else "error"


def as_loss(name: str, value: Any) -> Any:
    """A ranked measure's values, turned so that lower is better."""
    better = MEASURES[name].better
    return -value if better == "higher" else abs(value) if better == "nearer_zero" else value
