"""An array or a DataFrame as a table's features."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from foldwise.datasets.names import unique_names
from foldwise.records.arrays import Floats
from foldwise.records.table import Column

EPOCH = pd.Timestamp(0, tz="UTC")
MOST_CODES = 30
MOSTLY = 0.9


def as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame) and data.size:
        return data
    if hasattr(data, "to_pandas"):
        return data.to_pandas()
    if isinstance(data, list | tuple) and np.asarray(data).dtype.kind == "U":
        data = np.array(data, object)  # or the numbers beside the text would become text too
    array = check_array(data, accept_sparse=True, dtype=None, ensure_all_finite=False)
    return pd.DataFrame(array.toarray() if sparse.issparse(array) else array, copy=False)


@dataclass(frozen=True, eq=False)
class Features:
    """The columns of the training data. Text and pandas categories are categories; dates count in seconds."""

    names: tuple[str, ...]
    levels: dict[int, pd.Index]
    missing: Sequence[str]

    @classmethod
    def learn(cls, frame: pd.DataFrame, categorical: Collection[str], missing: Sequence[str]) -> "Features":
        """`categorical` and `missing` are a dataset's settings, with the former's patterns filled in."""
        names, levels = column_names(frame), {}
        for j, dtype in enumerate(frame.dtypes):
            if dtype.kind in "OSU" or names[j] in categorical:
                values = _without(frame.iloc[:, j], missing)
                is_spelt_out = values.count() < frame.iloc[:, j].count()
                if names[j] in categorical or _is_categorical(values, is_spelt_out):
                    levels[j] = pd.Index(sorted(values.dropna().unique(), key=str), dtype=object)
        return cls(names, levels, missing)

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(
            Column(name, tuple(map(str, self.levels[j])) if j in self.levels else None)
            for j, name in enumerate(self.names)
        )

    def __call__(self, frame: pd.DataFrame) -> Floats:
        """A new category is missing."""
        if not self.levels and not self.missing and all(dtype.kind in "biuf" for dtype in set(frame.dtypes)):
            x = np.array(frame.to_numpy(np.float64, na_value=np.nan), order="F")
        else:
            x = np.array([self._column(j, _without(frame.iloc[:, j], self.missing)) for j in range(len(self.names))]).T
        for row, j in np.argwhere(np.isinf(x))[:1]:
            raise ValueError(f"column '{self.names[j]}' holds infinity in row {row}. Make it missing, or finite.")
        return x

    def _column(self, j: int, values: pd.Series) -> Floats:
        if j not in self.levels:
            return numbers(values, f"column '{self.names[j]}'")
        codes = self.levels[j].get_indexer(values.astype(object))
        return np.where(codes < 0, np.nan, codes)


def column_names(frame: pd.DataFrame) -> tuple[str, ...]:
    return tuple(unique_names(map(str, frame.columns)))


def _without(values: pd.Series, missing: Sequence[str]) -> pd.Series:
    """With the spellings of a missing value made missing. A number matches however it is written."""
    if not missing or values.dtype.kind in "bmM":
        return values
    absent = pd.to_numeric(values, errors="coerce").isin(pd.to_numeric(pd.Series(missing), errors="coerce").dropna())
    return values.mask(absent if values.dtype.kind in "iuf" else absent | values.astype(str).str.strip().isin(missing))


def _is_categorical(values: pd.Series, is_spelt_out: bool) -> bool:
    """Text is, unless it is many different numbers, perhaps with a few stray words.

    A few numbers are numbers too where missing values were spelt out among them, which is what made them text.
    """
    kind = pd.api.types.infer_dtype(values.dropna())
    if kind != "string":
        return kind in ("bytes", "categorical")
    is_number = pd.to_numeric(values.dropna().drop_duplicates(), errors="coerce").notna()
    if is_spelt_out and is_number.all():
        return False
    return len(is_number) <= MOST_CODES or is_number.mean() < MOSTLY


def numbers(values: pd.Series, what: str) -> Floats:
    if values.dtype.kind == "M" or pd.api.types.infer_dtype(values) in ("date", "datetime"):
        values = pd.to_datetime(values, utc=True) - EPOCH
    if values.dtype.kind == "m":
        values = values.dt.total_seconds()
    try:
        return values.to_numpy(np.float64, na_value=np.nan)
    except ValueError as error:
        raise ValueError(
            f"{what} mixes numbers with text ({error}). Make the text missing, or the column's type 'category'."
        ) from None
