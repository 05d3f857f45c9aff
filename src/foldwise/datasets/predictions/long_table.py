"""Test predictions as the long table that `foldwise compare` reads."""

from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.predictions.details import COLUMN, Breakdown, ModelDetails, Origin, fits_of
from foldwise.datasets.predictions.side_fits import Places, side_entries
from foldwise.records.arrays import Ints
from foldwise.records.panel import Panel
from foldwise.records.predictions import Predictions
from foldwise.records.sample import FULL_FIT
from foldwise.records.table import Table
from foldwise.settings.datasets import Summary
from foldwise.settings.outline import ModelOutline


def export_frame(table: Table, summary: Summary, panel: Panel) -> pd.DataFrame:
    """One line per model, split and test row. `calibrated` is there only where some model's scores merely rank."""
    origin = Origin(
        scheme=panel.scheme,
        splits=int(panel.predictions[panel.models[0].name].scored.sum()),
        judging=panel.judging,
        target=summary.target,
        classes=table.classes,
        group=summary.group,
        weights=None if table.weights is None else "weight",
        site=table.site.name if table.site else None,
        breakdowns=tuple(
            Breakdown(name=each.name, column=f"by_{each.name}", levels=each.levels) for each in table.factors
        ),
        warnings=tuple(finding for finding in summary.findings if finding.level == "warning"),
    )
    parts = [_lines(table, origin, model, panel.predictions[model.name]) for model in panel.models]
    frame = pd.concat(parts, ignore_index=True)
    return frame.drop(columns="calibrated") if table.is_regression or frame["calibrated"].all() else frame


def _lines(table: Table, origin: Origin, model: ModelOutline, stored: Predictions) -> pd.DataFrame:
    split = np.repeat(np.arange(len(stored.n_test)), stored.n_test)
    tested = stored.scored[split]
    # A few bootstrap samples may leave a row untested. It still counts in the error of the fit on all rows.
    untested = (stored.repeat[split] == FULL_FIT) & ~np.isin(stored.rows, stored.rows[tested])
    entries = np.flatnonzero(tested | untested)
    split, rows = split[entries], stored.rows[entries]
    places = Places(stored.repeat[split], stored.fold[split], rows)
    columns = {
        "model": model.name,
        "repeat": places.repeat,
        "fold": places.fold,
        "row": rows if table.file_rows is None else table.file_rows[rows],
        "truth": table.y[rows] if table.is_regression else _named(table.classes, table.y[rows]),
        **_predicted(table, stored, "", entries),
        "n_train": pd.array(stored.n_train, "Int64").take(split),
    }
    if table.groups is not None:
        columns["group"] = _named(table.group_names, table.groups[rows]) if table.group_names else table.groups[rows]
    columns["calibrated"] = stored.calibrated[split]
    if origin.weights:
        columns[origin.weights] = table.weights_of(rows)
    for breakdown, factor in zip(origin.breakdowns, table.factors, strict=True):
        columns[breakdown.column] = _named(factor.levels, factor.codes[rows])
    for prefix, beside in side_entries(stored, places):
        columns |= _predicted(table, stored, prefix, beside)
    return pd.DataFrame(columns | {COLUMN: _details(origin, model, stored, len(rows))})


def _predicted(table: Table, stored: Predictions, prefix: str, entries: Ints) -> dict[str, Any]:
    """A line whose entry is -1 stays empty."""
    scores = np.where(entries[:, None] < 0, np.nan, stored.scores[entries])
    if table.is_regression:
        return {f"{prefix}predicted": scores[:, 0]}
    labels = _named(table.classes, np.where(entries < 0, -1, stored.labels[entries]))
    return {f"{prefix}predicted": labels} | {
        f"{prefix}p_{label}": scores[:, k] for k, label in enumerate(table.classes)
    }


def _named(names: tuple[str, ...], codes: Ints) -> Any:
    return pd.array(names, "str").take(codes, allow_fill=True)


def _details(origin: Origin, model: ModelOutline, stored: Predictions, lines: int) -> Any:
    """The fits are dealt over the splits' first lines, so that no cell grows past what a spreadsheet holds."""
    fits, cells = list(fits_of(stored, with_priors=origin.judging.priors is not None)), np.full(lines, None)
    for j, line in enumerate(stored.offsets[: origin.splits]):
        heading: dict[str, Any] = {} if j else {"origin": origin, "model": model}
        entry = ModelDetails(foldwise=1, fits=tuple(fits[j :: origin.splits]), **heading)
        cells[line] = entry.model_dump_json(exclude_unset=True)
    return pd.array(cells, "str")
