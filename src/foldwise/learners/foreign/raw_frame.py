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

    order = _order(table)
    frame = pd.DataFrame(
        table.x[np.ix_(rows, np.array(order, np.int64))], columns=[table.columns[j].name for j in order]
    )
    for place, j in enumerate(order):
        if table.columns[j].levels is not None or table.columns[j].dtype is not None:
            frame.isetitem(place, _typed(table.columns[j], table.x[rows, j]))
    return frame


def _order(table: Table) -> list[int]:
    placed = sorted((column.position, j) for j, column in enumerate(table.columns) if column.position is not None)
    return [j for _, j in placed] or list(range(len(table.columns)))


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
    pickers = [part for part in _given_the_frame(estimator) if is_a(part, "ColumnTransformer")]
    return [name for picker in pickers for _, _, columns in picker.transformers for name in _names(columns)]


def keep_to(estimator: Any, table: Table) -> None:
    """Let the estimator ask for the columns that it means, less those that the audit, a view or a step left out."""
    columns = [table.columns[j] for j in _order(table)]
    for part in _given_the_frame(estimator):
        if is_a(part, "ColumnTransformer"):
            part.transformers = [(name, step, _among(asked, columns)) for name, step, asked in part.transformers]
        for name, asked in params_of(part).items():
            if name in NAMING_COLUMNS and isinstance(asked, list | tuple):
                part.set_params(**{name: _among(asked, columns)})


def _among(asked: Any, columns: list[Column]) -> Any:
    """A choice of the user's columns, by name, position or mask, as one of the frame's `columns`."""
    if named := _names(asked):
        present = {column.name for column in columns}
        return asked if present.issuperset(named) else [name for name in named if name in present]
    by_label = isinstance(asked, slice) and str in (type(asked.start), type(asked.stop))
    if callable(asked) or by_label or columns[-1].position is None:
        return asked
    places = {column.position: place for place, column in enumerate(columns)}
    width = columns[-1].position + 1
    if isinstance(asked, slice):
        positions = list(range(width)[asked])
    else:
        positions = (np.flatnonzero(asked) if np.asarray(asked).dtype == bool else np.ravel(asked)).tolist()
    kept = [places[at] for each in positions if (at := each + width * (each < 0)) in places]
    return kept[0] if kept and np.isscalar(asked) else kept


def _names(columns: Any) -> list[str]:
    listed = [columns] if isinstance(columns, str) else columns if hasattr(columns, "__iter__") else []
    return [name for name in listed if isinstance(name, str)]


def _given_the_frame(part: Any) -> Iterator[Any]:
    """The parts that get the frame itself, and not another's output."""
    yield part
    if is_a(part, "Pipeline"):
        for _, step in part.steps:
            yield from _given_the_frame(step)
            if not hasattr(step, "fit_resample"):
                return
    elif not is_a(part, "ColumnTransformer"):
        for prefix, inner in parts_of(part).items():
            if prefix.count("__") == 1 and prefix != "final_estimator__":
                yield from _given_the_frame(inner)
