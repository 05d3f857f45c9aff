"""Named arrays in one sealed file: a line of JSON, then the raw values. Data only, never pickles."""

import json
from collections.abc import Mapping
from dataclasses import fields
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from foldwise.records.predictions import Predictions
from foldwise.records.table import Column, Factor, Table
from foldwise.store.files import view_sealed, write_sealed

ALIGNMENT = 16
_OPTIONAL = ("groups", "time", "file_rows", "weights")


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray], about: Any = None) -> None:
    layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    header = json.dumps([layout, about]).encode()
    parts: list[bytes | memoryview] = [b"%15d\n" % len(header), header, b"\n" * (-len(header) % ALIGNMENT)]
    for array in arrays.values():
        parts += [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, bytes(-array.nbytes % ALIGNMENT)]
    write_sealed(path, *parts)


def read_arrays(path: Path) -> tuple[dict[str, Any], Any]:
    content = view_sealed(path).toreadonly()  # A worker's cells share one table, which no model may change.
    position = ALIGNMENT + int(bytes(content[:ALIGNMENT]))
    layout, about = json.loads(bytes(content[ALIGNMENT:position]))
    arrays = {}
    for name, (dtype, shape) in layout.items():
        position += -position % ALIGNMENT
        arrays[name] = np.frombuffer(content, dtype, prod(shape), position).reshape(shape)
        position += arrays[name].nbytes
    return arrays, about


def write_predictions(path: Path, predictions: Predictions) -> None:
    write_arrays(path, {field.name: getattr(predictions, field.name) for field in fields(predictions)})


def read_predictions(path: Path) -> Predictions:
    return Predictions(**read_arrays(path)[0])


def write_table(path: Path, table: Table) -> None:
    arrays = {"x": table.x.T, "y": table.y}
    arrays |= {name: getattr(table, name) for name in _OPTIONAL if getattr(table, name) is not None}
    arrays |= {f"aside/{name}": values for name, values in table.aside.items()}
    columns = [(column.name, column.levels) for column in table.columns]
    factors = [table.site, *table.subgroups]
    arrays |= {f"factor/{i}": factor.codes for i, factor in enumerate(factors) if factor}
    named = [factor and (factor.name, factor.levels) for factor in factors]
    write_arrays(path, arrays, [columns, table.classes, table.group_names, table.held_out, list(table.aside), named])


def read_table(path: Path) -> Table:
    arrays, (columns, classes, group_names, held_out, aside, named) = read_arrays(path)
    site, *subgroups = (each and Factor(each[0], tuple(each[1]), arrays[f"factor/{i}"]) for i, each in enumerate(named))
    return Table(
        x=arrays["x"].T,
        y=arrays["y"],
        columns=tuple(Column(name, None if levels is None else tuple(levels)) for name, levels in columns),
        classes=tuple(classes),
        group_names=tuple(group_names),
        held_out=held_out,
        aside={name: arrays[f"aside/{name}"] for name in aside},
        groups=arrays.get("groups"),
        time=arrays.get("time"),
        file_rows=arrays.get("file_rows"),
        weights=arrays.get("weights"),
        site=site,
        subgroups=tuple(subgroups),
    )
