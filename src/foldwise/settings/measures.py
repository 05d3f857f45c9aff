"""The registry of measures."""

from dataclasses import dataclass
from typing import Literal

from foldwise.settings.base import Task


@dataclass(frozen=True)
class MeasureKind:
    label: str
    better: Literal["lower", "higher", "nearer_zero"] | None
    """None for a measure that is never ranked."""
    task: Task = "classification"


MEASURES = {
    "error": MeasureKind("error", "lower"),
    "balanced_error": MeasureKind("balanced error", "lower"),
    "auc": MeasureKind("AUC", "higher"),
    "average_precision": MeasureKind("average precision", "higher"),
    "brier": MeasureKind("Brier score", "lower"),
    "log_loss": MeasureKind("log loss", "lower"),
    "imprecision": MeasureKind("imprecision", "nearer_zero"),
    "calibration_slope": MeasureKind("calibration slope", None),
    "calibration_intercept": MeasureKind("calibration intercept", None),
    "sensitivity": MeasureKind("sensitivity", "higher"),
    "specificity": MeasureKind("specificity", "higher"),
    "ppv": MeasureKind("positive predictive value", "higher"),
    "npv": MeasureKind("negative predictive value", "higher"),
    "f1": MeasureKind("F1", "higher"),
    "mcc": MeasureKind("Matthews correlation", "higher"),
    "cost": MeasureKind("expected cost", "lower"),
    "rmse": MeasureKind("RMSE", "lower", "regression"),
    "mae": MeasureKind("MAE", "lower", "regression"),
    "r2": MeasureKind("R²", "higher", "regression"),
    # Only some schemes yield these.
    "apparent_error": MeasureKind("apparent error", None),
    "loo_error": MeasureKind("leave-one-out error", None),
    "oob_error": MeasureKind("out-of-bag error", None),
    "bias_corrected_error": MeasureKind("bias-corrected error", None),
    "error_632": MeasureKind(".632 error", None),
}

RANKED = tuple(name for name, kind in MEASURES.items() if kind.better)
