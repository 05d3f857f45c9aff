"""The lasting artifact: what one model predicted on the test rows of a scheme's splits."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.records.arrays import Bools, Floats, Ints
from foldwise.records.sample import FULL_FIT
from foldwise.settings.measures import Needs

NO_LABEL = -1
"""In `Predictions.labels`: the model gave a score with no natural cut."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """Splits lie end to end: the scored ones by repeat and fold, then any inner fits, or the `FULL_FIT`."""

    # One entry per test row of each split.
    rows: Ints
    """Positions in the table, ascending within a split."""
    scores: Floats
    """Class probabilities, or one column of predicted values. All NaN where a model gave labels only."""
    labels: Ints
    """The predicted class; zeros for regression."""

    # One entry per split. NaN stands for what was not measured.
    repeat: Ints
    fold: Ints
    inner: Bools
    n_test: Ints
    n_train: Floats
    prior: Floats
    """Splits × outputs: `Sample.prior` of the training set."""
    calibrated: Bools
    has_threshold: Bools
    sample_loss: Floats
    """`bootstrap` and `jackknife`: mean 0/1 or squared loss on the fit's own sample, copies counted."""
    table_loss: Floats
    """`bootstrap` and `jackknife`: the same loss on every row of the table."""
    fit_seconds: Floats
    predict_seconds: Floats
    size: Floats
    n_members: Floats
    chosen: NDArray[np.str_]
    """`Model.chosen` as JSON."""
    selected: NDArray[np.str_]
    """`Model.selected` as JSON."""

    @classmethod
    def of(cls, rows: Ints, scores: Floats, labels: Ints, n_test: Ints, **per_split: Any) -> "Predictions":
        """Predictions in which the entries per split that are not given are unknown."""
        count = len(n_test)
        unknown: dict[str, Any] = {field.name: np.full(count, np.nan) for field in fields(cls)}
        unknown |= {
            "repeat": np.zeros(count, np.int64),
            "fold": np.arange(count),
            "inner": np.zeros(count, bool),
            "prior": np.full((count, scores.shape[1]), np.nan),
            "calibrated": np.ones(count, bool),
            "has_threshold": np.zeros(count, bool),
            "chosen": np.full(count, "{}"),
            "selected": np.full(count, "null"),
        }
        given = per_split | {"rows": rows, "scores": scores, "labels": labels, "n_test": n_test}
        return cls(**(unknown | {name: np.asarray(values) for name, values in given.items()}))

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> "Predictions":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @property
    def scored(self) -> Bools:
        """Per split: whether the estimates rest on it."""
        return (self.repeat != FULL_FIT) & ~self.inner

    @property
    def offsets(self) -> Ints:
        """Split j holds entries `offsets[j]` up to `offsets[j + 1]`."""
        return np.concatenate([[0], np.cumsum(self.n_test)])


def lacks_of(stored: Predictions) -> dict[Needs | None, str]:
    """The kinds of prediction that a model does not give, each with the reason."""
    reasons: dict[Needs | None, str] = {}
    if not stored.calibrated.all():
        reasons["probabilities"] = "the model gives scores, not probabilities"
    if np.isnan(stored.scores).any():
        reasons["scores"] = reasons["probabilities"] = "the model gives labels only"
    if (stored.labels == NO_LABEL).any():
        reasons["labels"] = "the model gives scores with no natural cut, and no labels"
    return reasons
