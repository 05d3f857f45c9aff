"""A study that holds Python objects, rewritten as one of plain values."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from foldwise.errors import StudyError
from foldwise.learners.foreign.parts import is_a
from foldwise.settings.study import MODEL_SECTIONS
from foldwise.store.objects import keep_object

COLUMN_KEYS = ("target", "group", "time", "weights", "site")
"""The settings of a dataset that may hold a column's values in place of its name."""


def without_objects(study: Any, settings: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The arguments of `foldwise.run`, in which only DataFrames and NumPy's values are left to be written out."""
    if not isinstance(study, Mapping):
        dataset = _dataset({**settings, "path": study})
        return dataset.pop("path"), _sections(dataset)
    document = _sections(study)
    if "datasets" in document:
        document["datasets"] = _datasets(document["datasets"])
    return document, dict(settings)


def _sections(document: Mapping[str, Any]) -> dict[str, Any]:
    plain = dict(document)
    for section in plain.keys() & {*MODEL_SECTIONS}:
        plain[section] = _entries(plain[section], _model)
    if (schemes := plain.get("resampling")) is not None:
        plain["resampling"] = _entries({"given": schemes} if _is_splits(schemes) else schemes, _scheme)
    return plain


def _entries(content: Any, convert: Callable[[Any], Any]) -> Any:
    """A section as a mapping, a list, or one entry. An object without a name gets that of its class."""
    if isinstance(content, Mapping):
        return {name: convert(value) for name, value in content.items()}
    if _is_plain(content) and not isinstance(content, list | tuple):
        return content
    entries, uses = [], Counter[str]()
    for item in content if isinstance(content, list | tuple) else [content]:
        if not isinstance(item, Mapping) and not _is_plain(item):
            uses[name := _name_of(item)] += 1
            item = {name if uses[name] == 1 else f"{name}_{uses[name]}": item}
        entries.append(_entries(item, convert))
    return entries


def _name_of(value: Any) -> str:
    return _name_of(value.steps[-1][1]) if is_a(value, "Pipeline") else getattr(value, "__name__", type(value).__name__)


def _model(value: Any) -> Any:
    """A model's settings, or a value among them."""
    if isinstance(value, Mapping):
        return {key: _path(each) if key == "type" else _model(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_model(each) for each in value]
    return value if _is_plain(value) else {"type": keep_object(_unfitted(value))}


def _path(value: Any) -> Any:
    if isinstance(value, type) and value.__module__ != "__main__" and value.__qualname__.isidentifier():
        return f"{value.__module__}.{value.__qualname__}"
    return value if _is_plain(value) else keep_object(_unfitted(value))


def _unfitted(value: Any) -> Any:
    """What an estimator has learnt must reach neither a fit nor the cache's key."""
    if hasattr(value, "get_params") and not isinstance(value, type):
        from sklearn.base import clone

        with suppress(RuntimeError, TypeError, AttributeError):  # a class that keeps its params in its own way
            return clone(value)
    return value


def _is_plain(value: Any) -> bool:
    plain = (str, int, float, list, tuple, range, PathLike, np.ndarray, np.generic, pd.Series, pd.Index)
    return value is None or isinstance(value, plain)


def _is_splits(value: Any) -> bool:
    """Whether it lists pairs of training and test rows, as a splitter's `split` does."""
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(each, list | tuple) and len(each) == 2 for each in value)
    return hasattr(value, "__next__")


def _scheme(value: Any) -> Any:
    if _is_splits(value):
        from sklearn.model_selection import check_cv

        value = check_cv([tuple(map(_row_numbers, split)) for split in value])
    if isinstance(value, Mapping) or _is_plain(value):
        return value
    if is_a(value, "LeaveOneOut", "LeaveOneGroupOut"):
        return {"type": "loo"}
    try:
        count = int(value.get_n_splits())
    except (AttributeError, TypeError, ValueError):
        raise StudyError(
            f"resampling: {type(value).__name__} is no splitter that can tell its number of splits in advance. Give a "
            "list of its splits, as in list(splitter.split(X, y))."
        ) from None
    repeats = getattr(value, "n_repeats", 1) if _is_partition(value) else count
    return {
        "type": "forward_splitter" if is_a(value, "TimeSeriesSplit") else "splitter",
        "splitter": keep_object(value),
        "folds": count // repeats,
        "repeats": repeats,
        "groups": _groups(value),
    }


def _row_numbers(rows: Any) -> np.ndarray:
    rows = np.asarray(rows)
    return np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)


def _is_partition(splitter: Any) -> bool:
    """Whether no row is tested twice in a repeat."""
    if is_a(splitter, "_CVIterableWrapper"):
        tested = np.concatenate([test for _, test in splitter.split()])
        return len(np.unique(tested)) == len(tested)
    return is_a(splitter, "_BaseKFold", "_RepeatedSplits", "PredefinedSplit")


def _groups(splitter: Any) -> str:
    if is_a(splitter, "GroupsConsumerMixin"):
        return "needed"
    deals_rows = ("KFold", "StratifiedKFold", "BaseShuffleSplit", "_RepeatedSplits")
    return "parted" if is_a(splitter, *deals_rows) else "unknown"


def _datasets(content: Any) -> Any:
    if isinstance(content, list | tuple):
        return [_datasets(item) for item in content]
    if not isinstance(content, Mapping):
        return content
    return {name: _dataset(values) if isinstance(values, Mapping) else values for name, values in content.items()}


def _dataset(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Arrays become a DataFrame, and the target's values and the like become columns of it."""
    plain = dict(settings)
    is_named_by_index = plain.get("labels") is not None or plain.get("transpose")
    for key in plain.keys() & {"path", "test", "labels"}:
        if isinstance(plain[key], pd.Series):
            plain[key] = plain[key].to_frame()
        if isinstance(plain[key], np.ndarray):
            plain[key] = pd.DataFrame(plain[key]).add_prefix("x")
        elif hasattr(plain[key], "to_pandas"):
            plain[key] = plain[key].to_pandas()
        if is_named_by_index and isinstance(frame := plain[key], pd.DataFrame) and frame.index.names == [None]:
            plain[key] = frame if isinstance(frame.index, pd.RangeIndex) else frame.rename_axis("name")
    for key in COLUMN_KEYS:
        if np.ndim(plain.get(key, 0)):
            if not isinstance(plain.get("path"), pd.DataFrame):
                raise StudyError(f"{key}: an array goes with a DataFrame. For a file, give the name of its column.")
            plain["path"], plain[key] = _with_column(plain["path"], plain[key], key)
    return plain


def _with_column(frame: pd.DataFrame, values: Any, key: str) -> tuple[pd.DataFrame, str]:
    """The frame with these values, row by row, and the name of their column."""
    if np.shape(values) not in ((len(frame),), (len(frame), 1)):
        raise StudyError(f"{key}: found values of shape {np.shape(values)}, but the table has {len(frame):,} rows.")
    column = values.squeeze(axis=1) if isinstance(values, pd.DataFrame) else values
    if isinstance(column, pd.Series) and not column.index.equals(frame.index) and column.index.isin(frame.index).all():
        raise StudyError(
            f"{key}: it has the table's index in another order, so its rows may not be the table's. Give "
            f"`{key}.loc[table.index]` to match them by index, or `{key}.to_numpy()` to match them by position."
        )
    column = pd.Series(np.ravel(column) if np.ndim(column) > 1 else column).set_axis(frame.index)
    name = key if column.name is None else str(column.name)
    while name in frame.columns and not frame[name].equals(column):
        name += "_"
    return frame.assign(**{name: column}), name
