"""Rows as the DataFrame that the user has, for an estimator that prepares its own features."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.learners.foreign.parts import is_a, library_of, params_of, parts_of
from foldwise.records.arrays import Floats, Ints
from foldwise.records.table import Column, Table

if TYPE_CHECKING:
    import pandas as pd

NEED_RAW_VALUES = (
    *("ColumnTransformer", "_BaseImputer", "MissingIndicator", "_BaseEncoder", "SMOTENC", "SMOTEN"),
    *("FunctionTransformer", "PowerTransformer", "Binarizer", "Normalizer", "NMF", "AdditiveChi2Sampler"),
)
"""Steps that pick columns, fill gaps, code categories, or mean something else on standard scores."""
NAMING_COLUMNS = ("cat_features", "categorical_feature", "categorical_features")
MICROSECONDS_A_DAY = 86_400e6


def is_pipeline(estimator: Any) -> bool:
    return any(is_a(part, "Pipeline") for part in parts_of(estimator).values())


def needs_raw_values(estimator: Any) -> bool:
    return any(map(_needs_raw_values, parts_of(estimator).values()))


def _needs_raw_values(part: Any) -> bool:
    params = params_of(part)
    is_unknown_step = hasattr(part, "transform") and library_of(part) not in ("sklearn", "imblearn")
    return (
        is_a(part, *NEED_RAW_VALUES)
        or is_unknown_step
        or getattr(params.get("score_func"), "__name__", "") == "chi2"
        or any(isinstance(params.get(name), list | tuple) for name in NAMING_COLUMNS)
    )


def frame_of(table: Table, rows: Ints) -> "pd.DataFrame":
    """The features in the order of their file, with their gaps, and without those that foldwise derived."""
    import pandas as pd

    placed = sorted((column.position, j) for j, column in enumerate(table.columns) if column.position is not None)
    order = [j for _, j in placed] or list(range(len(table.columns)))
    frame = pd.DataFrame(
        table.x[np.ix_(rows, np.array(order, np.int64))], columns=[table.columns[j].name for j in order]
    )
    for place, j in enumerate(order):
        if table.columns[j].levels is not None or table.columns[j].dtype is not None:
            frame.isetitem(place, _typed(table.columns[j], table.x[rows, j]))
    return frame


def _typed(column: Column, values: Floats) -> Any:
    import pandas as pd

    if column.dtype == "date":
        return pd.to_datetime(np.round(values * MICROSECONDS_A_DAY), unit="us")
    if column.levels is None:
        return values.astype(np.int64) if (values % 1 == 0).all() else values
    levels = pd.Index(column.levels)
    if column.dtype == "boolean":
        levels = pd.Index(levels == "True")
    elif (numbers := pd.to_numeric(levels, errors="coerce")).astype(str).equals(levels) and column.dtype != "text":
        levels = numbers
    categories = pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(np.int64), levels)
    return categories if column.dtype == "category" else pd.Series(np.asarray(categories)).array


def named_columns(estimator: Any) -> list[str]:
    """The columns of the frame that the estimator asks for by name."""
    wanted = [columns for picker in _pickers(estimator) for _, _, columns in picker.transformers]
    return [name for columns in wanted for name in _names(columns)]


def keep_to(estimator: Any, present: set[str]) -> None:
    """Let the estimator ask for no other columns. The audit, a view or a step may have left out some that it names."""
    for picker in _pickers(estimator):
        steps = []
        for name, step, columns in picker.transformers:
            named = _names(columns)
            steps.append((name, step, columns if present.issuperset(named) else [c for c in named if c in present]))
        picker.transformers = steps


def _names(columns: Any) -> list[str]:
    listed = [columns] if isinstance(columns, str) else columns if hasattr(columns, "__iter__") else []
    return [name for name in listed if isinstance(name, str)]


def _pickers(part: Any) -> Iterator[Any]:
    """The column transformers that get the frame itself, and not an earlier step's output."""
    if is_a(part, "ColumnTransformer"):
        yield part
    elif is_a(part, "Pipeline"):
        yield from _pickers(next((step for _, step in part.steps if not hasattr(step, "fit_resample")), None))
    else:
        for prefix, inner in parts_of(part).items():
            if prefix.count("__") == 1:
                yield from _pickers(inner)
