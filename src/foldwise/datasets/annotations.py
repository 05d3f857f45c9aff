"""The columns that describe rows for the judging: their weights, their site and their subgroups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from foldwise.datasets.factors import read_site, read_subgroups
from foldwise.datasets.reading.cells import Cells
from foldwise.datasets.reading.sheet import Sheet
from foldwise.datasets.roles import Roles
from foldwise.datasets.sources import require_columns
from foldwise.datasets.typing.variables import ColumnParser
from foldwise.records.arrays import Floats, Ints
from foldwise.records.table import Table


@dataclass(frozen=True)
class Annotations:
    """Those columns of one sheet, which gives up its own as they are typed."""

    columns: dict[str, Cells]
    parser: ColumnParser

    @classmethod
    def of(cls, sheet: Sheet, roles: Roles, parser: ColumnParser) -> "Annotations":
        """A test file need not have a site or subgroups, and a format that has weights need not give them."""
        if roles.weights and parser.source.weights:
            require_columns(sheet, [roles.weights])
        absent = pa.chunked_array([pa.nulls(len(sheet), pa.string())])
        columns = {name: sheet.columns.get(name, absent) for name in (roles.site, *roles.subgroups) if name}
        if roles.weights:
            columns[roles.weights] = sheet.columns.get(roles.weights, pa.chunked_array([np.ones(len(sheet))]))
        return cls(columns, parser)

    def at(self, rows: Ints) -> "Annotations":
        return replace(self, columns={name: cells.take(rows) for name, cells in self.columns.items()})

    def numbers(self, name: str) -> Floats:
        return self.parser.number(name, self.columns[name]).values


def annotated(table: Table, parts: Sequence[Annotations], roles: Roles) -> Table:
    """`parts` holds the study's rows, and then any outside test rows."""
    parser = parts[0].parser

    def cells(name: str) -> list[Cells]:
        return [part.columns[name] for part in parts]

    return replace(
        table,
        weights=np.concatenate([part.numbers(roles.weights) for part in parts]) if roles.weights else None,
        site=read_site(roles.site, cells(roles.site), parser) if roles.site else None,
        subgroups=tuple(
            read_subgroups(name, cells(name), parser, name in roles.categorical) for name in roles.subgroups
        ),
    )
