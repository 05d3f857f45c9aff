"""All models' predictions on one dataset under one scheme: the unit that is evaluated and drawn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from foldwise.records.arrays import Floats, Ints
from foldwise.records.predictions import Predictions
from foldwise.records.table import Factor
from foldwise.settings.outline import Judging, ModelOutline, SchemeOutline


@dataclass(frozen=True, eq=False)
class Panel:
    dataset: str
    scheme: SchemeOutline
    judging: Judging
    y: NDArray[Any]
    """`Table.y`, which `Predictions.rows` index."""
    classes: tuple[str, ...]
    groups: Ints | None
    models: tuple[ModelOutline, ...]
    """The models that finished, in the study's order."""
    predictions: Mapping[str, Predictions]
    """By model. All have the same splits and rows."""
    weights: Floats | None = None
    """`Table.weights`, by position in the table as `y` is."""
    factors: tuple[Factor, ...] = ()
    """The table's site and subgroups."""
