"""A saved model's predictions for a file of new rows."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.labels_file import with_labels
from foldwise.datasets.reading.any_format import read_sheet
from foldwise.datasets.reading.cells import as_text
from foldwise.datasets.reading.column_names import POSITION_NAME, require
from foldwise.datasets.reading.sheet import Sheet
from foldwise.errors import StudyError
from foldwise.report.spreadsheet import write_csv
from foldwise.saved.model import SavedModel
from foldwise.store.files import replacing


def predict_file(
    saved: SavedModel, path: Path, ids: tuple[str, ...], labels: Path | None = None, **said: Any
) -> tuple[pd.DataFrame, list[str]]:
    """A line for each row, and what the user should know."""
    about, sheet = saved.about, _new_rows(saved, path, labels, said)
    columns: dict[str, Any] = {"row": np.arange(len(sheet))}
    for wanted in ids or filter(None, [sheet.row_names]):
        name = require(wanted, list(sheet.columns), sheet.file, "--id", "column")
        if name in ("row", "predicted") or name.removeprefix("p_") in about["classes"]:
            raise StudyError(f"--id: the output has a column '{name}' of its own. Rename yours.")
        columns[name] = as_text(sheet.columns[name]).to_pandas()
    scores, picks, remarks = saved.score_sheet(sheet)
    remarks[:0] = [finding.message for finding in sheet.findings]
    if picks is None:
        return pd.DataFrame(columns | {"predicted": scores[:, 0]}), remarks
    if not saved.model.calibrated:
        scores = np.full_like(scores, np.nan)
        remarks.append("The model gives no probabilities, so the p_ columns are empty. `calibrate` would give it some.")
    columns["predicted"] = pd.Categorical.from_codes(picks, about["classes"])
    return pd.DataFrame(
        columns | {f"p_{name}": each for name, each in zip(about["classes"], scores.T, strict=True)}
    ), remarks


def _new_rows(saved: SavedModel, path: Path, labels: Path | None, said: dict[str, Any]) -> Sheet:
    """The file is read as the training file was, unless `said`."""
    reading = saved.about["reading"]
    hints = {key: reading[key] for key in ("header", "labelled", "encoding", "transposed") if key in reading} | said
    # A column's name helps to find the header.
    known = saved.needed[:1] if reading["header"] and not hints.get("transposed") else []
    sheet = read_sheet(path, *known, **hints)
    own = [name for name in sheet.columns if name != sheet.row_names]
    if not (sheet.has_header and any(map(POSITION_NAME.fullmatch, own))):
        names = dict(zip(own, saved.paired(own, sheet.file), strict=True))
        sheet = replace(sheet, columns={names.get(name, name): cells for name, cells in sheet.columns.items()})
    if labels is None:
        return sheet
    more = read_sheet(labels, **{key: hints[key] for key in ("labelled", "encoding") if key in hints})
    return with_labels(sheet, more, saved.about["target"])


def write_predictions(frame: pd.DataFrame, path: Path | None) -> None:
    """To standard output, or as a whole file that takes the place of nothing but earlier predictions."""
    if path is None:
        return write_csv(frame, sys.stdout.buffer)
    if path.exists() and not (path.is_file() and _holds_predictions(path)):
        raise StudyError(f"{path} exists, and holds no predictions. Name another file with --output.")
    with replacing(path) as partial:
        return write_csv(frame, partial)


def _holds_predictions(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.readline(1 << 16).strip().split(b",")
    return header == [b""] or (header[0] == b"row" and b"predicted" in header and b"truth" not in header)
