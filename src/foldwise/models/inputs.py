"""The X, y and other arrays that an estimator is given."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.validation import _check_sample_weight

from foldwise.datasets.features import Feature, Features
from foldwise.datasets.reading.column_names import find, unique_names
from foldwise.datasets.reading.dataframes import plain_numbers, required_cells
from foldwise.datasets.reading.sheet import Sheet
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.errors import StudyError
from foldwise.records.arrays import Bools, Floats, Ints
from foldwise.records.sample import Sample
from foldwise.settings.datasets import Finding, Source

Names = tuple[str, ...]

MOST_COPIES = 100
"""Whole-number weights count as copies of their rows, up to this mean."""


@dataclass(frozen=True, eq=False)
class RowFacts:
    """What `fit` is told of each row beside X and y. Any may be None."""

    sample_weight: Any
    groups: Any
    time: Any
    case_weights: Floats | None = None
    """From a study's column of `weights`."""

    def at(self, rows: Ints) -> "RowFacts":
        return RowFacts(
            *(None if each is None else pd.Series(each).iloc[rows].to_numpy() for each in vars(self).values())
        )

    def have_weight(self, rows: int) -> Bools:
        return np.ones(rows, bool) if self.case_weights is None else self.case_weights != 0

    def sample(self, frame: pd.DataFrame) -> Sample:
        if self.sample_weight is None:
            return Sample.of(np.arange(len(frame)))
        weights = _check_sample_weight(self.sample_weight, frame, dtype=np.float64, ensure_non_negative=True)
        rows = np.flatnonzero(weights)
        weights = weights[rows]
        if not len(rows):
            raise ValueError("sample_weight is zero for every row. Give at least one row some weight.")
        if not (weights % 1).any() and weights.mean() <= MOST_COPIES:
            return Sample(rows, weights.astype(np.int64), np.ones(len(rows)))
        return Sample.of(rows).reweighted(weights)


def as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame) and data.size:
        return data
    if hasattr(data, "to_pandas"):
        return data.to_pandas()
    if isinstance(data, list | tuple) and np.asarray(data).dtype.kind == "U":
        data = np.array(data, object)  # or the numbers beside the text would become text too
    array = check_array(data, accept_sparse=True, dtype=None, ensure_all_finite=False)
    return pd.DataFrame(array.toarray() if sparse.issparse(array) else array, copy=False)


def has_names(frame: pd.DataFrame) -> bool:
    return frame.columns.dtype.kind not in "iu"


def column_names(frame: pd.DataFrame) -> Names:
    labels = frame.columns
    return _tidy_names(range(len(labels)) if labels.equals(pd.RangeIndex(len(labels))) else tuple(labels.tolist()))


@lru_cache(maxsize=4)
def _tidy_names(labels: Sequence[Any]) -> Names:
    return tuple(unique_names(map(str, labels)))


@lru_cache(maxsize=4)
def _all_numbers(names: Names) -> Features:
    """On a wide table, a record for each column costs more than a linear fit, and a search makes many fits."""
    return Features(tuple(Feature(name, position=j) for j, name in enumerate(names)))


def typed_features(frame: pd.DataFrame, names: Names, scores: Collection[str]) -> tuple[Features, list[Finding]]:
    """Every column as a feature, but for the `scores`, typed as a file's would be."""
    cells = {j: required_cells(frame.iloc[:, j], names[j]) for j in np.flatnonzero(~plain_numbers(frame)).tolist()}
    if not cells and not scores:
        return _all_numbers(names), []
    parser = ColumnParser(Sheet("X", "DataFrame", {names[j]: each for j, each in cells.items()}), Source())
    variables = {j: parser.infer(names[j], each) for j, each in cells.items()}
    every = [
        Feature.of(variables[j], j, cells[j].type) if j in cells else Feature(name, position=j)
        for j, name in enumerate(names)
    ]
    read_aside = {name: column for name in scores if (column := find(name, names))}
    features = Features(
        tuple(each for each in every if each.name not in read_aside.values()),
        tuple(Feature(name, source=column) for name, column in read_aside.items()),
        decimal=parser.decimal,
    )
    return features, [finding for variable in variables.values() for finding in variable.findings]


def as_categories(values: Any, name: str, source: Source) -> Variable:
    return _parser(name, source).category(name, required_cells(pd.Series(values), name))


def as_numbers(values: Any, name: str, source: Source) -> Floats:
    """Numbers, or dates as days."""
    parser, cells = _parser(name, source), required_cells(pd.Series(values), name)
    variable = parser.infer(name, cells)
    if variable.categories:
        variable = parser.number(name, cells)
    if variable.strays and not len(variable.present()):
        raise StudyError(f"{name} must hold numbers or dates.")
    return variable.values


def group_codes(groups: Any) -> Ints:
    """A row with no group is a group of its own."""
    codes = pd.factorize(pd.Series(groups))[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def _parser(name: str, source: Source) -> ColumnParser:
    return ColumnParser(Sheet(name, "DataFrame", {}), source)
