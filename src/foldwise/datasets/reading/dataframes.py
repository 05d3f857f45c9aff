"""Write a DataFrame as a file that the readers take."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from foldwise.datasets.reading.cells import Cells
from foldwise.datasets.reading.column_names import quoted, unique_names
from foldwise.datasets.reading.parquet import sheet_from, simplified
from foldwise.datasets.reading.sheet import Sheet, check_size
from foldwise.errors import StudyError
from foldwise.records.arrays import Bools


def write_frame(frame: pd.DataFrame, path: Path | str) -> None:
    """Write Parquet, the same bytes for the same content. Named levels of the index become the first columns."""
    check_size("The DataFrame", *frame.shape)
    table = _table(frame)
    with Path(path).open("wb") as stream:
        pq.write_table(table.combine_chunks(), stream)


def sheet_of(frame: pd.DataFrame, file: str, format: str) -> Sheet:
    """The sheet that would be read back from `write_frame`'s file."""
    check_size(file, *frame.shape)
    return sheet_from(_table(frame), file, format)


def _table(frame: pd.DataFrame) -> pa.Table:
    levels = [frame.index.get_level_values(i) for i, name in enumerate(frame.index.names) if name is not None]
    columns = [(level.name, level.to_series()) for level in levels if level.name not in frame.columns]
    columns += frame.items()
    names = unique_names(" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name, _ in columns)
    return pa.table([_array(values) for _, values in columns], names=names)


def cells_of(values: pd.Series) -> Cells | None:
    """A column as it would be read back from `write_frame`'s file; None where it would be left out."""
    return simplified(pa.chunked_array([_array(values)]))


def required_cells(values: pd.Series, name: str) -> Cells:
    if (cells := cells_of(values)) is None:
        raise StudyError(f"the cells of {quoted(name)} are lists, records or bytes. Leave the column out.")
    return cells


def plain_numbers(frame: pd.DataFrame) -> Bools:
    """Which columns pandas holds as numbers."""
    dtypes = frame.dtypes.tolist()
    if dtypes and dtypes.count(dtypes[0]) == len(dtypes):
        return np.full(len(dtypes), dtypes[0].kind in "iuf")
    return np.array([dtype.kind in "iuf" for dtype in dtypes], bool)


def _array(values: pd.Series) -> pa.Array:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return _as_text(values).dictionary_encode()
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Cells of mixed types
        return _as_text(values)
    return _as_text(values) if isinstance(array.type, pa.BaseExtensionType) else array


def _as_text(values: pd.Series) -> pa.Array:
    return pa.array(list(map(str, values)), pa.string(), mask=values.isna().to_numpy())
