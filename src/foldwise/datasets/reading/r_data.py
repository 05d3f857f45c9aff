"""R's `.rds` and `.RData` files, read by rdata, which runs none of their code."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from foldwise.datasets.reading.cells import Cells
from foldwise.datasets.reading.column_names import listing, require, unique_names
from foldwise.datasets.reading.labelled import ValueLabels, apply_labels
from foldwise.datasets.reading.parquet import simplified
from foldwise.datasets.reading.sheet import Hints, Sheet, check_size, warning
from foldwise.errors import StudyError

MILLISECONDS = {"secs": 1e3, "mins": 6e4, "hours": 3.6e6, "days": 8.64e7, "weeks": 6.048e8}

Attributes = Mapping[str, Any]


@dataclass(frozen=True)
class _Frame:
    columns: Mapping[str, Any]
    row_names: Any


@dataclass(frozen=True)
class _Labelled:
    values: np.ndarray
    labels: ValueLabels


def is_r_data(start: bytes) -> bool:
    return re.match(rb"RD[XA][23]\n|X\n\x00\x00\x00[\x02\x03]", start) is not None


def read_r_data(path: Path, file: str, hints: Hints) -> Sheet:
    """The file's data frame or matrix, or of several the one that `sheet` names."""
    content, wanted = _content(path, file, hints.encoding), hints.sheet
    objects = {str(name): each for name, each in content.items()} if isinstance(content, dict) else {"": content}
    frames = {name: frame for name, each in objects.items() if name != hints.besides and (frame := _as_frame(each))}
    if not frames:
        raise StudyError(f"{file} holds no data frame or matrix. In R, save one with saveRDS(as.data.frame(x), file).")
    if wanted is None and len(frames) > 1:
        raise StudyError(f"{file} holds the tables {listing(list(frames), 20)}. Choose one with `sheet` (--sheet).")
    name = next(iter(frames)) if wanted is None else require(wanted, list(frames), file, "sheet` or `test", "table")
    return _sheet(frames[name], file, hints)


def _content(path: Path, file: str, encoding: str | None) -> Any:
    import rdata

    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _frame,
        "Date": lambda days, _: _moments(days, MILLISECONDS["days"]),
        "POSIXct": lambda seconds, _: _moments(seconds, MILLISECONDS["secs"]),
        "difftime": lambda spans, attributes: _floats(spans) * MILLISECONDS[attributes["units"][0]],
        "haven_labelled": _haven_labelled,
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It remarks on each class that it has no constructor for, such as `tbl_df`.
        try:
            parsed = rdata.parser.parse_data(path.read_bytes(), extension=None)
            return rdata.conversion.convert(parsed, constructor_dict=constructors, default_encoding=encoding)
        except StudyError as error:
            raise StudyError(f"{file} {error}") from None
        except Exception as error:  # The parser meets a damaged file with whatever fails first.
            raise StudyError(
                f"{file} cannot be read as R data ({type(error).__name__}). In R, save the table alone with "
                "saveRDS(as.data.frame(x), file), or as CSV."
            ) from error


def _frame(columns: Mapping[str, Any], attributes: Attributes) -> _Frame:
    if len(columns) < len(attributes["names"]):  # rdata keeps one column of each name.
        raise StudyError("has two columns of one name. In R, rename them with make.unique().")
    return _Frame(columns, attributes.get("row.names"))


def _floats(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(getattr(values, "values", values)).astype(float), np.nan)


def _moments(values: Any, milliseconds: float) -> np.ndarray:
    return np.round(_floats(values) * milliseconds).astype("datetime64[ms]")


def _haven_labelled(values: Any, attributes: Attributes) -> Any:
    if values.dtype.kind not in "if":
        return values
    values = _floats(values)
    low, high = attributes.get("na_range", (np.inf, np.inf))
    values[np.isin(values, attributes.get("na_values", ())) | ((low <= values) & (values <= high))] = np.nan
    named = attributes["labels"].to_series() if "labels" in attributes else {}
    return _Labelled(values, {float(code): str(label) for label, code in named.items()})


def _as_frame(value: Any) -> _Frame | None:
    """A data frame as it is, or a matrix by its columns."""
    if isinstance(value, _Frame) or getattr(value, "ndim", 0) != 2:
        return value if isinstance(value, _Frame) else None
    rows, columns = (value.indexes.get(each) for each in value.dims) if hasattr(value, "dims") else (None, None)
    names = [f"V{j + 1}" for j in range(value.shape[1])] if columns is None else unique_names(map(str, columns))
    return _Frame(dict(zip(names, _floats(value).T, strict=True)), None if rows is None else rows.to_numpy(str))


def _sheet(frame: _Frame, file: str, hints: Hints) -> Sheet:
    named = {str(name): values for name, values in frame.columns.items()}
    if frame.row_names is not None and frame.row_names.dtype.kind == "U":
        named = {"": frame.row_names} | named  # as write.csv() has them
    columns = dict(zip(unique_names(named), named.values(), strict=True))
    cells = {name: _cells(values) for name, values in columns.items()}
    sheet = Sheet(file, "R", {name: each for name, each in cells.items() if each is not None})
    check_size(file, len(sheet), len(cells))
    if nested := [name for name in cells if name not in sheet.columns]:
        sheet.findings.append(warning(f"Left out {listing(nested)}, whose cells are lists, records or bytes."))
    apply_labels(sheet, {name: each.labels for name, each in columns.items() if isinstance(each, _Labelled)}, hints)
    return sheet


def _cells(values: Any) -> Cells | None:
    values = values.values if isinstance(values, _Labelled) or hasattr(values, "dims") else values
    if getattr(values, "ndim", 0) == 2 and values.shape[1] == 1:  # as scale() leaves a column
        values = values[:, 0]
    if getattr(values, "ndim", 0) != 1 or values.dtype.kind in "cS":
        return None
    return simplified(pa.chunked_array([pa.array(values, from_pandas=not np.ma.isMaskedArray(values))]))
