"""A dataset's training sheet and its outside test sheet, with the same names for the same columns."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from foldwise.datasets.bundled import load_named
from foldwise.datasets.labels_file import with_labels
from foldwise.datasets.openml import load_openml
from foldwise.datasets.reading.any_format import read_sheet
from foldwise.datasets.reading.cells import Cells, from_values
from foldwise.datasets.reading.column_names import find, fold, listing, squash
from foldwise.datasets.reading.sheet import Sheet, check_size
from foldwise.datasets.typing.target import target_column
from foldwise.errors import StudyError
from foldwise.settings.datasets import Request


@dataclass(frozen=True)
class Sources:
    request: Request
    target: str
    training: Sheet
    test: Sheet | None = None
    first_test_row: int = 0
    """Its number in its file."""
    credit: str | None = None
    unnamed: tuple[str, ...] = ()
    """The columns of a data file that has no header."""

    @property
    def reading(self) -> dict[str, Any]:
        """What it takes to read other rows as the training rows were read, as JSON values."""
        return {
            "header": self.training.has_header,
            "unnamed": self.unnamed,
            "labelled": dict(sorted(self.training.labelled.items())),
            "transposed": self.request.transpose,
            **self.request.model_dump(include={"encoding", "dates"}),
        }


def read_sources(request: Request) -> Sources:
    test_file = Path(request.test) if request.test and Path(request.test).is_absolute() else None
    test_sheet = None if test_file else request.test
    if request.test and request.test_rows:
        raise StudyError("`test` and `test_rows` both name an outside test set. Remove one of them.")
    hint = None if request.target in (None, "first", "last") else str(request.target)
    catalog = Path(request.catalog) if request.catalog else None
    said: dict[str, Any] = {"encoding": request.encoding, "catalog": catalog, "transposed": request.transpose}
    if request.path:
        training, credit = read_sheet(Path(request.path), hint, sheet=request.sheet, besides=test_sheet, **said), None
    elif test_sheet:
        raise StudyError(f"`test` names '{test_sheet}', which is no file. Correct the path.")
    else:
        named = load_openml(request) if request.openml else load_named(request)
        training, request, credit = named.sheet, named.request, named.credit
    labels = read_sheet(Path(request.labels), hint, encoding=request.encoding) if request.labels else None
    unnamed = () if training.has_header else tuple(name for name in training.columns if name != training.row_names)
    training = with_labels(training, labels, hint) if labels else training
    sources = Sources(request, target_column(training, request.target), training, credit=credit, unnamed=unnamed)
    if request.test_rows:
        return _hold_out(sources, request.test_rows)
    if not request.test:
        return sources
    path = test_file or Path(str(request.path))
    if request.path and path.resolve() == Path(request.path).resolve() and test_sheet in (None, request.sheet):
        raise StudyError(f"`test` names the training rows of {path.name} themselves. Name another file or sheet.")
    said["labelled"] = training.labelled
    test = read_sheet(path, sources.target if training.has_header else None, sheet=test_sheet, **said)
    if labels and find(sources.target, list(test.columns)) is None:
        test = with_labels(test, labels, hint)
    test.file += f" (sheet '{test_sheet}')" if test_sheet else ""
    check_size(f"{training.file} with {test.file}", len(training) + len(test), len(training.columns))
    return replace(sources, test=replace(test, columns=_aligned(test, training)))


def require_columns(test: Sheet, names: list[str]) -> None:
    if absent := [name for name in dict.fromkeys(names) if name not in test.columns]:
        raise StudyError(
            f"{test.file} lacks {listing(absent, 20)}, which the training rows have. Add what is missing, or leave a "
            "feature out of both with `drop` (--drop)."
        )


def _hold_out(sources: Sources, test_rows: int) -> Sources:
    sheet = sources.training
    rows = len(sheet) - test_rows
    if rows < 2:
        raise StudyError(f"{sheet.file} has {len(sheet):,} rows, so `test_rows: {test_rows}` leaves too few. Lower it.")
    training = replace(sheet, columns={name: cells[:rows] for name, cells in sheet.columns.items()})
    test = replace(sheet, columns={name: cells[rows:] for name, cells in sheet.columns.items()}, findings=[])
    return replace(sources, training=training, test=test, first_test_row=rows)


def _aligned(test: Sheet, training: Sheet) -> dict[str, Cells]:
    """The test sheet's columns under the training sheet's names: by name, or by position where one has no header."""
    if not (test.has_header and training.has_header):
        if len(test.columns) != len(training.columns):
            raise StudyError(
                f"{test.file} has {len(test.columns)} columns and {training.file} has {len(training.columns)}. Without "
                "a header, columns are paired by position. Give both files the same columns, or a header."
            )
        return dict(zip(training.columns, test.columns.values(), strict=True))
    aligned, unpaired = {}, dict(test.columns)
    for form in (str, fold, squash):
        by_form = {form(name): name for name in unpaired}
        for name in training.columns:
            if name not in aligned and form(name) in by_form:
                aligned[name] = unpaired.pop(by_form.pop(form(name)))
    if test.format == training.format == "LIBSVM":  # It does not write zeros.
        aligned |= {name: from_values(np.zeros(len(test))) for name in training.columns if name not in aligned}
    return aligned
