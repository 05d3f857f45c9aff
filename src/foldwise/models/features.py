"""An array or a DataFrame as a table's features."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, column_or_1d

from foldwise.datasets.reading.cells import Cells
from foldwise.datasets.reading.dataframes import cells_of
from foldwise.datasets.reading.names import quoted, unique_names
from foldwise.datasets.reading.sheet import Sheet
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.errors import StudyError
from foldwise.records.arrays import Floats
from foldwise.records.table import Column
from foldwise.settings.datasets import Source

NO_VALUES = np.empty(0)


def as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame) and data.size:
        return data
    if hasattr(data, "to_pandas"):
        return data.to_pandas()
    if isinstance(data, list | tuple) and np.asarray(data).dtype.kind == "U":
        data = np.array(data, object)  # or the numbers beside the text would become text too
    array = check_array(data, accept_sparse=True, dtype=None, ensure_all_finite=False)
    return pd.DataFrame(array.toarray() if sparse.issparse(array) else array, copy=False)


def column_names(frame: pd.DataFrame) -> tuple[str, ...]:
    return tuple(unique_names(map(str, frame.columns)))


@dataclass(frozen=True, eq=False)
class Features:
    """Some columns of the training data, typed as a study would type them."""

    parser: ColumnParser
    variables: dict[int, Variable]
    """By position in the frame, without their values."""

    @classmethod
    def learn(
        cls, frame: pd.DataFrame, source: Source, unread: Collection[str], categorical: Collection[str]
    ) -> "Features":
        names = {j: name for j, name in enumerate(column_names(frame)) if name not in unread}
        plain = _plain_numbers(frame)
        cells = {
            name: _cells(frame.iloc[:, j], name) for j, name in names.items() if name in categorical or not plain[j]
        }
        parser, variables = ColumnParser(Sheet("X", "DataFrame", cells), source), {}
        for j, name in names.items():
            variables[j] = Variable(name, NO_VALUES)
            if name in cells:
                typed = _heeded((parser.category if name in categorical else parser.infer)(name, cells[name]))
                variables[j] = replace(typed, values=NO_VALUES)
        return cls(parser, variables)

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(Column(each.name, each.levels if each.categories else None) for each in self.variables.values())

    def __call__(self, frame: pd.DataFrame) -> Floats:
        """A new category is missing."""
        x, plain = np.empty((len(frame), len(self.variables)), order="F"), _plain_numbers(frame)
        ready = {}
        for place, (j, variable) in enumerate(self.variables.items()):
            if plain[j] and variable.kind == "number" and not self.parser.source.missing:
                ready[place] = j
            else:
                x[:, place] = _heeded(self.parser.like(variable, _cells(frame.iloc[:, j], variable.name))).values
        numbers = frame.iloc[:, list(ready.values())].to_numpy(np.float64, na_value=np.nan)
        x[:, list(ready)] = np.where(np.isinf(numbers), np.nan, numbers)
        return x


def labels(y: Any, source: Source) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have a target, and their targets, in which a class has one spelling."""
    y = column_or_1d(y)
    codes = ColumnParser(Sheet("y", "DataFrame", {}), source).category("y", _cells(pd.Series(y), "y")).values
    rows = np.flatnonzero(~np.isnan(codes))
    _, first, inverse = np.unique(codes[rows], return_index=True, return_inverse=True)
    return rows, pd.Series(y[rows][first][inverse]).infer_objects().to_numpy()


def moments(time: Any, source: Source) -> Floats:
    variable = ColumnParser(Sheet("time", "DataFrame", {}), source).infer("time", _cells(pd.Series(time), "time"))
    if variable.categories or variable.strays:
        raise StudyError("time must hold numbers or dates.")
    return variable.values


def _plain_numbers(frame: pd.DataFrame) -> Sequence[bool]:
    return [dtype.kind in "iuf" for dtype in frame.dtypes]


def _cells(values: pd.Series, name: str) -> Cells:
    if (cells := cells_of(values)) is None:
        raise StudyError(f"the cells of {quoted(name)} are lists, records or bytes. Leave the column out.")
    return cells


def _heeded(variable: Variable) -> Variable:
    for finding in variable.findings:
        if finding.level == "warning":
            warnings.warn(finding.message, stacklevel=2)
    return variable
