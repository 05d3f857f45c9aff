"""Leaving out each row, or group, in turn."""

from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.resampling.lazy import Splits, split_at
from foldwise.resampling.units import Units, study_rows
from foldwise.settings.schemes import LeaveOneOut


def leave_one_out(scheme: LeaveOneOut, table: Table, seed: Seed) -> Splits:
    rows = study_rows(table)
    units = Units.of(table, rows, stratify=False)
    return Splits(range(len(units)), lambda unit: split_at(0, unit, rows, units.of_row == unit))
