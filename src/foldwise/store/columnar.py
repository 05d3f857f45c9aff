"""Tables, predictions and data frames as sealed Parquet files, which pandas and R can open.

A record is stored from its dataclass fields, so a new field needs no code here. Each array with an entry per row
becomes columns. The rest goes into the footer, as JSON under the key `foldwise`.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from importlib import import_module
from math import prod
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from foldwise.records.predictions import Predictions
from foldwise.records.table import Column, Table
from foldwise.store.files import Conditions, blank_seal, check_intact, sealing

WIDEST = 30_000
"""Parquet spends about a kilobyte of memory on each column. A wider array is one list, in the file's first row."""
FOOTER_VALUES = 2_000
GROUP_VALUES = 4_000_000
"""Values in a row group, which is what is held twice in memory while a file is read."""


def write_table(path: Path, table: Table) -> None:
    headings = {"x": table.columns, "y": [Column("target", table.classes or None)]}
    if table.group_names:
        headings["groups"] = [Column("group", table.group_names)]
    _Writer(len(table), "F", headings).write(path, table)


def read_table(path: Path) -> Table:
    return _read_record(path)


def write_predictions(path: Path, predictions: Predictions, table: Table, conditions: Conditions | None = None) -> None:
    """A row for each test row of each split. `table` gives the true values and the names of the classes."""
    classes = table.classes or None
    headings = {
        "rows": [Column("row")],
        "scores": [Column(f"p_{name}") for name in classes] if classes else [Column("predicted")],
        "labels": [Column("predicted" if classes else "label", classes)],
    }
    writer = _Writer(len(predictions.rows), "C", headings)
    for name in ("repeat", "fold"):
        writer.add(Column(name), np.repeat(getattr(predictions, name), predictions.n_test))
    writer.add(Column("truth", classes), table.y[predictions.rows])
    writer.write(path, predictions, conditions)


def read_predictions(path: Path) -> Predictions:
    return _read_record(path)


def write_frames(path: Path, frames: Mapping[str, Any], conditions: Conditions | None = None) -> None:
    """Named data frames as one row, with each frame as a list of its rows."""
    columns, about = {}, {}
    for name, frame in frames.items():
        if len(frame):
            table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
            rows = table.to_struct_array().combine_chunks()
            columns[name] = pa.LargeListArray.from_arrays([0, len(rows)], rows)
            about[name] = table.schema.metadata[b"pandas"].decode()
        else:
            about[name] = list(frame.columns)
    _write(path, pa.table(columns), about, conditions, store_schema=True)


def read_frames(path: Path, wanted: Callable[[str], bool] = bool) -> dict[str, Any]:
    import pandas as pd

    file, about = _open(path)
    about = {name: description for name, description in about.items() if wanted(name)}
    stored = file.read([name for name in about if isinstance(about[name], str)], use_threads=False)
    return {
        name: pd.DataFrame(columns=description)
        if isinstance(description, list)
        else pa.Table.from_struct_array(stored[name].chunk(0).values)
        .replace_schema_metadata({"pandas": description})
        .to_pandas(use_threads=False)
        for name, description in about.items()
    }


class _Writer:
    """Takes a record apart into columns and a JSON description."""

    def __init__(self, length: int, order: Literal["C", "F"], headings: Mapping[str, Sequence[Column]]) -> None:
        self.length, self.order, self.headings = length, order, headings
        self.columns: dict[str, pa.Array] = {}
        self.taken: Counter[str] = Counter()

    def write(self, path: Path, record: Any, conditions: Conditions | None = None) -> None:
        about = self._describe(record, "")
        table = pa.table(self.columns)
        # A dictionary shrinks the many repeats of labels and counts, and only slows the writing of measurements.
        repeating = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
        _write(path, table, about, conditions, store_schema=False, use_dictionary=repeating)

    def add(self, heading: Column, values: np.ndarray) -> list[Any]:
        """Add a column, with its levels in place of their codes. Returns what `_read_record` needs to undo that."""
        levels = heading.levels
        if levels and len(set(levels)) == len(levels) and values[~np.isnan(values)].min(initial=0) >= 0:
            codes = pa.array(np.nan_to_num(values).astype(np.int32), mask=np.isnan(values))
            return [self._place(heading.name, pa.DictionaryArray.from_arrays(codes, pa.array(levels))), levels]
        return [self._place(heading.name, pa.array(values)), None]

    def _place(self, name: str, column: pa.Array) -> int:
        title = name
        while title in self.columns:
            self.taken[name] += 1
            title = f"{name}_{self.taken[name]}"
        self.columns[title] = column
        return len(self.columns) - 1

    def _describe(self, value: Any, name: str) -> Any:
        if isinstance(value, np.ndarray):
            return {"dtype": value.dtype.str, "shape": value.shape, "order": self.order} | self._store(value, name)
        if is_dataclass(value):
            parts = {field.name: getattr(value, field.name) for field in fields(value) if field.name[0] != "_"}
            return {"record": [type(value).__module__, type(value).__name__]} | self._describe(parts, name)
        if isinstance(value, Mapping):
            return {"items": [[key, self._describe(each, f"{name} {key}".strip())] for key, each in value.items()]}
        if isinstance(value, tuple | list):
            return [self._describe(each, name) for each in value]
        return value.item() if isinstance(value, np.generic) else value

    def _store(self, array: np.ndarray, name: str) -> dict[str, Any]:
        width = prod(array.shape[1:])
        if array.ndim in (1, 2) and len(array) == self.length and array.size and width <= WIDEST:
            numbered = [Column(name if array.ndim == 1 else f"{name}_{j}") for j in range(width)]
            columns = zip(self.headings.get(name, numbered), array.reshape(len(array), width).T, strict=True)
            return {"columns": [self.add(heading, values) for heading, values in columns]}
        if array.size <= FOOTER_VALUES or not self.length:
            return {"values": array.ravel(self.order).tolist()}
        offsets = np.minimum(np.arange(self.length + 1), 1) * array.size
        return {"list": self._place(name, pa.LargeListArray.from_arrays(offsets, pa.array(array.ravel(self.order))))}


def _read_record(path: Path) -> Any:
    file, about = _open(path)
    stored = list(_arrays_in(about))
    for each in stored:
        each["array"] = np.empty(each["shape"], each["dtype"], each["order"])
        if "values" in each:
            each["array"].ravel("K")[:] = each["values"]
    start = 0
    for index in range(file.num_row_groups):
        group = file.read_row_group(index, use_threads=False)
        for each in stored:
            array = each["array"]
            if "list" in each and index == 0:
                array.ravel("K")[:] = group.column(each["list"])[0].values.to_numpy(zero_copy_only=False)
            for j, (position, levels) in enumerate(each.get("columns", ())):
                column = group.column(position)
                codes = column if levels is None else pc.index_in(column, pa.array(levels))
                array.reshape(len(array), -1)[start : start + len(group), j] = codes.to_numpy()
        start += len(group)
    return _rebuilt(about)


def _arrays_in(described: Any) -> Iterator[dict[str, Any]]:
    if isinstance(described, dict) and "dtype" in described:
        yield described
    elif isinstance(described, dict | list):
        for part in described["items"] if isinstance(described, dict) else described:
            yield from _arrays_in(part)


def _rebuilt(described: Any) -> Any:
    if isinstance(described, list):
        return tuple(map(_rebuilt, described))
    if not isinstance(described, dict):
        return described
    if "array" in described:
        described["array"].flags.writeable = False  # A worker's cells share one table, which no model may change.
        return described["array"]
    parts = {key: _rebuilt(value) for key, value in described["items"]}
    if "record" not in described:
        return parts
    module, name = described["record"]
    # Only the records' own package is searched, so a file cannot name code to run.
    record = getattr(import_module(f"foldwise.records.{module.rpartition('.')[2]}"), name)
    if not isinstance(record, type) or not is_dataclass(record):
        raise TypeError(f"{name} is no record")
    return record(**parts)


def _write(path: Path, table: pa.Table, about: Any, conditions: Conditions | None, **options: Any) -> None:
    options |= {"compression": "zstd", "write_statistics": False}
    with (
        sealing(path) as partial,
        partial.open("wb") as file,
        pq.ParquetWriter(file, table.schema, **options) as writer,
    ):
        writer.write_table(table, row_group_size=max(GROUP_VALUES // (table.num_columns or 1), 1000))
        writer.add_key_value_metadata({"foldwise": json.dumps({"about": about, "seal": blank_seal(conditions)})})


def _open(path: Path) -> tuple[pq.ParquetFile, Any]:
    check_intact(path)
    unlimited = {"thrift_string_size_limit": 2**31 - 1, "thrift_container_size_limit": 2**31 - 1}
    file = pq.ParquetFile(pa.OSFile(str(path)), **unlimited)
    return file, json.loads(file.metadata.metadata[b"foldwise"])["about"]
