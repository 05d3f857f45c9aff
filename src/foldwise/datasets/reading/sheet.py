"""A file's columns, before they are typed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from foldwise.datasets.reading.cells import Cells
from foldwise.errors import StudyError
from foldwise.records.arrays import Bools
from foldwise.settings import limits
from foldwise.settings.datasets import Finding


@dataclass
class Sheet:
    file: str
    """The file's base name, for messages."""
    format: str
    columns: dict[str, Cells]
    """In the file's order. A column that the format declares categorical is dictionary-encoded."""
    has_header: bool = True
    target: str | None = None
    """The column that the format itself marks as the target."""
    weights: str | None = None
    """The column that the format itself marks as case weights."""
    row_names: str | None = None
    """The column that is known to name the rows."""
    positives: dict[str, str] = field(default_factory=dict)
    """For each column of 0 and 1 that has value labels, the label of 1."""
    labelled: dict[str, bool] = field(default_factory=dict)
    """For each column that has value labels, whether they stand in place of its codes."""
    separator: str | None = None
    findings: list[Finding] = field(default_factory=list)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def where(self, rows: Bools) -> "Sheet":
        """The sheet of these rows. The columns move to it one by one, so that no second table is held."""
        if rows.all():
            return self
        return replace(self, columns={name: self.columns.pop(name).filter(rows) for name in list(self.columns)})


@dataclass(frozen=True)
class Hints:
    """What the user said of a file, beyond what its content tells."""

    target: str | None = None
    """The target's name, which helps to find the header and the sheet."""
    sheet: str | None = None
    besides: str | None = None
    """The test sheet, which is not the one to read."""
    encoding: str | None = None
    catalog: Path | None = None
    transposed: bool = False
    header: bool = True
    """Whether to expect one. If not, only names above numbers are taken for it."""
    labelled: Mapping[str, bool] = field(default_factory=dict)
    """As in the training sheet, whose rows may hold other codes."""


def note(message: str) -> Finding:
    return Finding(level="note", message=message)


def warning(message: str) -> Finding:
    return Finding(level="warning", message=message)


def check_size(file: str, rows: int, columns: int) -> None:
    if columns > limits.COLUMNS:
        raise StudyError(
            f"{file} has {columns:,} columns, and the limit is {limits.COLUMNS:,}. Save fewer columns in another file."
        )
    if rows * columns > limits.VALUES:
        raise StudyError(
            f"{file} has at least {rows:,} rows of {columns:,} columns, and the limit is {limits.VALUES:,} values. "
            "Use a sample of the rows, or fewer columns."
        )
