"""From a dataset's settings to its table and summary."""

from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.datasets.generators import GENERATORS
from foldwise.records.seeds import generator
from foldwise.records.table import Column, Table
from foldwise.settings.datasets import SCIKIT_LEARN, Request, Summary


def prepare(request: Request) -> tuple[Table, Summary]:
    name, held = request.type or "", request.test_rows or 0
    if request.path:
        frame = pd.read_csv(request.path).rename(columns={request.target: "class"})
    elif name in GENERATORS:
        held = 3000 if request.test_rows is None else held
        parts = [
            GENERATORS[name](rows, generator(request.seed, name, request.draw, part))
            for part, rows in (("train", request.rows or 300), ("test", held))
        ]
        frame = pd.DataFrame(np.vstack([x for x, _ in parts])).rename(columns=lambda j: f"x{j + 1}")
        frame["class"] = np.concatenate([y for _, y in parts]) + 1
    elif name in SCIKIT_LEARN:
        from sklearn import datasets

        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame.rename(columns={"target": "class"})
    else:
        frame = pd.read_parquet(Path(__file__).parent / "tables" / f"{name}.parquet")
        frame = frame.drop(columns=["Id", "speaker"], errors="ignore")
    y, classes = frame.pop("class").to_numpy(), ()
    if y.dtype.kind != "f":
        labels, y = np.unique(y.astype(str), return_inverse=True)
        classes = tuple(map(str, labels))
    x, columns = np.empty(frame.shape, order="F"), []
    for j, (column, values) in enumerate(frame.items()):
        if pd.api.types.is_numeric_dtype(values):
            x[:, j] = values
            columns.append(Column(str(column)))
        else:
            codes, levels = pd.factorize(values, sort=True)
            x[:, j] = np.where(codes < 0, np.nan, codes)
            columns.append(Column(str(column), tuple(levels)))
    counts = np.bincount(y[: len(y) - held]).tolist() if classes else []
    return Table(x, y, tuple(columns), classes, held_out=held), Summary(
        task="classification" if classes else "regression",
        target="class",
        rows=len(y) - held,
        test_rows=held,
        features=tuple(column.name for column in columns),
        classes=classes,
        class_counts=tuple(counts),
        positive=classes[int(np.argmin(counts))] if len(classes) == 2 else None,
    )
