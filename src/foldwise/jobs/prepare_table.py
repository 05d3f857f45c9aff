"""Reading a dataset into the cache."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from foldwise.datasets.prepare import prepare
from foldwise.errors import StudyError
from foldwise.plan.records import Facts
from foldwise.records.arrays import Floats
from foldwise.records.table import Table
from foldwise.resampling.forward import start_times
from foldwise.resampling.units import study_rows
from foldwise.settings.datasets import Request
from foldwise.store.columnar import write_table
from foldwise.store.keys import file_digest, key_of

WIDEST_CATEGORY = 100
MOST_BINS, BINNED_ROWS = 256, 2000


def prepare_table(request: Request, digests: Mapping[Path, str], output: Path) -> Facts:
    table, summary = prepare(request)
    for path, digest in digests.items():
        if file_digest(path) != digest:
            raise StudyError(f"{path} changed while it was being read. Run the study again.")
    write_table(output, table)
    rows = study_rows(table)
    inside = _digest(table, slice(len(rows)))
    faults = {name: _fold_fault(table, name) for name in request.fold_columns if name in table.aside}
    return Facts(
        summary=summary,
        study_rows=inside,
        all_rows=key_of(inside, _digest(table, slice(len(rows), None))),
        aside={name: hashlib.sha256(values.tobytes()).hexdigest() for name, values in table.aside.items()},
        sites=hashlib.sha256(table.site.codes[rows].tobytes()).hexdigest() if table.site else "",
        frame=key_of([(each.position, each.dtype) for each in table.columns]),
        width=sum(min(len(column.levels or " "), WIDEST_CATEGORY) for column in table.columns),
        bins=_bins(table.x[rows[:: len(rows) // BINNED_ROWS + 1]]),
        moments=0 if table.time is None else len(np.unique(start_times(table, rows))),
        fold_faults={name: fault for name, fault in faults.items() if fault},
    )


def _bins(x: Floats) -> float:
    distinct = 1 + (np.diff(np.sort(x, axis=0), axis=0) > 0).sum(axis=0)
    return float(distinct.clip(max=MOST_BINS).mean())


def _digest(table: Table, rows: slice) -> str:
    """A hash of what fits can see, so that a file saved another way, or read by newer code, refits nothing."""
    digest = hashlib.sha256()
    for values in (*table.x.T, table.y, table.groups, table.time, table.weights):
        digest.update(b"-" if values is None else np.ascontiguousarray(values[rows]).data)
    columns = [(column.name, column.levels) for column in table.columns]
    return key_of(digest.hexdigest(), columns, table.classes, table.groups is None)


def _fold_fault(table: Table, column: str) -> str | None:
    rows = study_rows(table)
    folds = table.aside[column][rows]
    if empty := int(np.isnan(folds).sum()):
        return f"{empty:,} rows have no fold in column '{column}'. Give every row one."
    if table.groups is not None and table.group_names:
        groups, counts = np.unique(np.unique([table.groups[rows], folds], axis=1)[0], return_counts=True)
        if counts.max() > 1:
            name = table.group_names[int(groups[counts.argmax()])]
            return f"column '{column}' puts group '{name}' in several folds, which leaks. Give each group one fold."
    return None
