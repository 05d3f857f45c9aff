"""Empty cells in a wide table, as when one marker was not measured on every patient."""

import numpy as np

from foldwise.datasets.predictions.layouts import Layout
from foldwise.datasets.reading.cells import as_text, is_absent
from foldwise.datasets.reading.column_names import listing, quoted
from foldwise.datasets.reading.sheet import warning
from foldwise.datasets.typing.variables import Variable
from foldwise.errors import counted
from foldwise.records.arrays import Bools

MOST_LOST = 0.5


def complete_lines(layout: Layout, truth: Variable) -> Bools:
    """The lines with the truth and every model's value. Models are compared only on rows that all of them have."""
    file, lines = layout.file, np.arange(len(layout.file))
    gaps = {truth.name: np.isnan(truth.values)}
    for column in layout.others:
        cells = file.cells(column)
        if (absent := is_absent(as_text(cells))).any() and truth.categories is not None:
            absent &= np.isnan(truth.categories.codes(cells))
        if absent.any() and not absent.all() and not layout.role_of(column, lines[~absent]):
            gaps[column] = absent
    lost = np.logical_or.reduce(list(gaps.values()))
    columns = sorted((column for column in gaps if gaps[column].any()), key=lambda column: -gaps[column].sum())
    if (lost & ~gaps[truth.name]).sum() > MOST_LOST * (~gaps[truth.name]).sum():
        worst = next(column for column in columns if column != truth.name)
        raise file.error(
            f"only {(~lost).sum():,} of its {len(lost):,} rows are complete, as {quoted(worst)} is empty in "
            f"{gaps[worst].sum():,}. Leave that column out with --drop {quoted(worst)}, or remove the other rows."
        )
    if columns:
        message = (
            f"Left out {counted(int(lost.sum()), 'row')} with no value in {listing(columns)}, so all models are "
            f"compared on the same {(~lost).sum():,} rows."
        )
        file.findings.append(warning(message))
    return ~lost
