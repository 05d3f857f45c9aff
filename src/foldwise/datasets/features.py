"""How a dataset's features were typed: a plain record, by which any new rows are read as its own were."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal
from zlib import crc32

import numpy as np
import pyarrow as pa
from pydantic import TypeAdapter

from foldwise.datasets.reading.cells import Cells, as_text, from_values, is_among, is_number
from foldwise.datasets.reading.column_names import find, listing, quoted
from foldwise.datasets.reading.sheet import Sheet, warning
from foldwise.datasets.typing.calendar import Cycle, place_in
from foldwise.datasets.typing.categories import Categories
from foldwise.datasets.typing.dates import Order
from foldwise.datasets.typing.numbers import parse_numbers
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.errors import StudyError
from foldwise.records.arrays import Bools, Floats, Ints
from foldwise.records.table import Column, Table
from foldwise.settings.datasets import Finding, Source

if TYPE_CHECKING:
    import pandas as pd

ENOUGH_ROWS = 20
"""Where new levels are to be expected, it takes so many rows without a known one to tell that a column was recoded."""
_NO_VALUES = np.empty(0)


@dataclass(frozen=True, slots=True)
class Feature:
    """A `Variable` without its values."""

    name: str
    kind: Literal["number", "date", "time", "duration", "category"] = "number"
    categories: Categories | None = None
    order: Order | None = None
    unit: str | None = None
    source: str | None = None
    part: Cycle | Literal["filled"] | None = None
    strays: tuple[str, ...] = ()
    """What counted as missing in the training rows too, as checksums, since such a cell may be a private remark."""
    expects_new_levels: bool = False
    """Whether some level was seen only once, which suggests that there are more (Good 1953)."""
    position: int | None = None
    dtype: str | None = None
    """These two are those of its `Column`."""

    @classmethod
    def of(cls, variable: Variable, position: int | None = None, stored_as: pa.DataType | None = None) -> "Feature":
        is_date_part = variable.part not in (None, "filled")
        rare = variable.categories is not None and 1 in np.bincount(variable.present().astype(np.int64))
        return cls(
            **{name: getattr(variable, name) for name in _TYPING},
            strays=tuple(sorted(map(_checksum, variable.strays))),
            expects_new_levels=rare,
            position=None if is_date_part else position,
            dtype=None if variable.part else _dtype(variable, stored_as or pa.string()),
        )

    @property
    def column(self) -> str:
        """The column of a file that it is read from."""
        return self.source or self.name

    def read(self, cells: Cells, parser: ColumnParser) -> tuple[Floats, list[Finding]]:
        """Its values in new rows. A few unknown ones count as missing, but a recoded column is refused."""
        if self.part is not None and self.part != "filled":
            days, findings = Feature(self.column, "date", order=self.order, strays=self.strays).read(cells, parser)
            return place_in(self.part, days), findings
        cells, known = self._as_typed(cells), set(self.strays)
        found = parser.like(Variable(values=_NO_VALUES, **{name: getattr(self, name) for name in _TYPING}), cells)
        if not (strays := [each for each in found.strays if _checksum(each) not in known]):
            return found.values, []
        usual = listing(self.categories.levels) if self.categories else f"{found.kind}s"
        finding = f"{quoted(self.column)} holds {listing(strays)}, where the training rows hold {usual}."
        if self._is_recoded(found.present(), int(is_among(as_text(cells), strays).sum())):
            raise StudyError(f"{parser.file}: {finding} Write its values as they were, or leave new ones empty.")
        return found.values, [warning(f"{finding} These count as missing.")]

    def _is_recoded(self, known: Floats, unknown: int) -> bool:
        if self.expects_new_levels:
            return not len(known) and unknown >= ENOUGH_ROWS
        is_pair = self.categories is not None and len(self.categories.levels) == 2
        return unknown > len(known) or (is_pair and len(np.unique(known)) < 2)

    def _as_typed(self, cells: Cells) -> Cells:
        """Undo what a program such as pandas does to codes: it reads `01` as 1, and may write `True` as 1."""
        if self.part:
            return cells
        if pa.types.is_boolean(cells.type) and (self.categories is None or "True" not in self.categories.levels):
            cells = cells.cast(pa.int8())
        if self.categories is None or not is_number(cells):
            return cells
        levels = self.categories.levels
        numbers = parse_numbers(from_values([{"true": "1", "false": "0"}.get(each.lower(), each) for each in levels]))
        by_number = dict(zip(numbers.tolist(), levels, strict=True))
        if len(by_number) < len(levels):
            return cells
        distinct, first, index = np.unique(parse_numbers(cells), return_index=True, return_inverse=True)
        texts = zip(distinct.tolist(), as_text(cells.take(first)).to_pylist(), strict=True)
        return from_values([by_number.get(number, text) for number, text in texts]).take(index)


_TYPING = ("name", "kind", "categories", "order", "unit", "source", "part")


def _checksum(cell: str) -> str:
    return f"{crc32(cell.encode()):08x}"


def _dtype(variable: Variable, stored_as: pa.DataType) -> str | None:
    if variable.categories is None:
        return "date" if variable.kind == "date" else "integer" if pa.types.is_integer(stored_as) else None
    if pa.types.is_boolean(stored_as):
        return "boolean"
    return "text" if pa.types.is_string(stored_as) or pa.types.is_large_string(stored_as) else "category"


@dataclass(frozen=True)
class Features:
    """Columns are found by name, in any order, and others are ignored."""

    features: tuple[Feature, ...]
    scores: tuple[Feature, ...] = ()
    """The columns that `column` references read, each under the name that the study uses."""
    missing: tuple[str, ...] = ()
    decimal: str | None = None
    """The training rows' decimal mark, for new rows that leave theirs open."""

    def to_json(self) -> Any:
        return TypeAdapter(Features).dump_python(self, mode="json", exclude_defaults=True)

    @classmethod
    def from_json(cls, plain: Any) -> "Features":
        return TypeAdapter(cls).validate_python(plain)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(
            Column(each.name, each.categories.levels if each.categories else None, each.position, each.dtype)
            for each in self.features
        )

    @cached_property
    def needed(self) -> tuple[str, ...]:
        """The column that each feature, and then each score, is read from."""
        return tuple(each.column for each in (*self.features, *self.scores))

    def with_scores(self, names: Collection[str]) -> "Features":
        """With only these scores, so that new rows need no others."""
        return replace(self, scores=tuple(each for each in self.scores if each.name in names)) if self.scores else self

    def reading_only(self, names: Collection[str]) -> "Features":
        """With the other features as bare names, which keep their places but tell nothing of their values."""
        return replace(
            self, features=tuple(each if each.name in names else Feature(each.name) for each in self.features)
        )

    def of_sheet(self, sheet: Sheet, classes: tuple[str, ...]) -> tuple[Table, list[Finding]]:
        """A table of the sheet's rows, whose target is unknown, and warnings about values that count as missing."""
        names = list(sheet.columns)
        cells = {j: sheet.columns[names[place]] for j, place in enumerate(self.places(names, sheet.file))}
        return self._table(np.empty((len(sheet), len(cells)), order="F"), cells, sheet, classes)

    def of_frame(self, frame: "pd.DataFrame", at: Ints, classes: tuple[str, ...]) -> tuple[Table, list[Finding]]:
        """The same for a DataFrame, with the `needed` columns `at` these places. Plain numbers go all at once.

        The table may share the frame's memory, and so not be column-major: `Table.with_features` makes it so.
        """
        from foldwise.datasets.reading.dataframes import plain_numbers, required_cells

        ready = plain_numbers(frame)[at] & self._are_numbers
        is_whole = ready.all() and np.array_equal(at, np.arange(frame.shape[1]))
        x = (frame if is_whole else frame.take(at[ready], axis=1)).to_numpy(np.float64, na_value=np.nan)
        if (infinite := np.isinf(x)).any():
            x = np.where(infinite, np.nan, x)
        if not ready.all():
            numbers, x = x, np.empty((len(frame), len(at)), order="F")
            x[:, ready] = numbers
        cells = {j: required_cells(frame.iloc[:, at[j]], self.needed[j]) for j in np.flatnonzero(~ready).tolist()}
        sheet = Sheet("X", "DataFrame", {self.needed[j]: each for j, each in cells.items()})
        return self._table(x, cells, sheet, classes)

    def places(self, names: Sequence[str], file: str) -> Ints:
        """Where the `needed` columns are among these."""
        if tuple(names) == self.needed:
            return np.arange(len(names))
        index = {name: place for place, name in enumerate(names)}
        if unplaced := [name for name in dict.fromkeys(self.needed) if name not in index]:
            spare = sorted(index.keys() - set(self.needed))
            index |= {name: index[alike] for name in unplaced[: len(spare)] if (alike := find(name, spare))}
        if absent := [name for name in unplaced if name not in index]:
            raise StudyError(f"{file} lacks {listing(absent, 20)}, which the model reads. Add what is missing.")
        return np.array([index[name] for name in self.needed], np.int64)

    @cached_property
    def _are_numbers(self) -> Bools:
        plain = [each.kind == "number" and not each.part for each in (*self.features, *self.scores)]
        return np.array(plain, bool) & (not self.missing)

    def _table(
        self, x: Floats, cells: Mapping[int, Cells], sheet: Sheet, classes: tuple[str, ...]
    ) -> tuple[Table, list[Finding]]:
        """Fill in the columns of `x` that have `cells`."""
        findings, width = list[Finding](), len(self.features)
        if cells:
            parser, every = ColumnParser(sheet, Source(missing=self.missing), self.decimal), self.features + self.scores
            for j, own in cells.items():
                x[:, j], found = every[j].read(own, parser)
                findings += [each for each in found if each not in findings]
        aside = {score.name: x[:, width + j] for j, score in enumerate(self.scores)}
        y = np.zeros(len(x), np.int64 if classes else np.float64)
        return Table(x[:, :width], y, self.columns, classes, aside=aside), findings
