"""Test predictions as the long table that `foldwise compare` reads."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from foldwise.records.predictions import Predictions
from foldwise.records.table import Table


def export_frame(table: Table, predictions: Mapping[str, Predictions]) -> pd.DataFrame:
    """One line per model, split and test row. `calibrated` is there only where some model's scores merely rank."""
    frame = pd.concat([_lines(table, name, own) for name, own in predictions.items()], ignore_index=True)
    return frame.drop(columns="calibrated") if table.is_regression or frame["calibrated"].all() else frame


def _lines(table: Table, name: str, stored: Predictions) -> pd.DataFrame:
    split = np.repeat(np.arange(len(stored.n_test)), stored.n_test * stored.scored)
    rows, scores, labels = stored.rows[: len(split)], stored.scores[: len(split)], stored.labels[: len(split)]
    columns = {
        "model": name,
        "repeat": stored.repeat[split],
        "fold": stored.fold[split],
        "row": rows if table.file_rows is None else table.file_rows[rows],
    }
    if table.is_regression:
        columns |= {"truth": table.y[rows], "predicted": scores[:, 0]}
    else:
        classes = pd.array(table.classes, "str")
        columns |= {"truth": classes.take(table.y[rows]), "predicted": classes.take(labels)}
        columns |= {f"p_{label}": scores[:, k] for k, label in enumerate(table.classes)}
    columns["n_train"] = pd.array(stored.n_train, "Int64").take(split)
    if table.groups is not None:
        codes = table.groups[rows]
        columns["group"] = pd.array(table.group_names, "str").take(codes) if table.group_names else codes
    return pd.DataFrame(columns | {"calibrated": stored.calibrated[split]})
