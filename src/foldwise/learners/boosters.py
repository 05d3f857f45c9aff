"""What the boosting libraries share: how they are given a table, and how their params are checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from foldwise.errors import StudyError, suggest
from foldwise.learners.encoding import Levels, values_of
from foldwise.records.arrays import Floats, Ints
from foldwise.records.sample import Sample
from foldwise.records.table import Table

LARGEST = float(np.finfo(np.float32).max)
FAR_FROM_ZERO = 64
"""A column that lies so many times its own range from 0 is moved there."""
EXTREME = 2.0**60


def library(name: str) -> Any:
    """An optional library. A learner asks for it when it is made, so that the import counts as no fit's time."""
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise StudyError(f"{name} cannot be imported ({error}). Install it with `pip install {name}`.") from None


def check_params(
    owner: str, params: Mapping[str, Any], spellings: Mapping[str, str], refused: Mapping[str, str], rounds: str
) -> None:
    """`spellings` gives, for each name that the library knows, the one to use. So tuning can tell what is set."""
    for name in params:
        if advice := refused.get(spellings.get(name, name)):
            raise StudyError(f"{owner} takes no param '{name}' here. {advice}")
        if spellings.get(name) != name:
            advice = f"Call it '{spellings[name]}'." if name in spellings else suggest(name, {*spellings.values()})
            raise StudyError(f"{owner} takes no param '{name}'. {advice}")
    size = params.get(rounds)
    if size is not None and (type(size) is not int or size < 1):
        raise StudyError(f"{owner}'s {rounds} is {size!r}, but it should be a whole number from 1.")


@dataclass(frozen=True, eq=False)
class Matrix:
    """Gives rows in single precision, with the categories of the training rows numbered from 0."""

    levels: Levels
    origins: Floats
    units: Floats

    @classmethod
    def learn(cls, table: Table, sample: Sample, centred: bool = False) -> "Matrix":
        """`centred` puts each column's median at 0."""
        values = values_of(table, sample.rows, np.arange(len(table.columns)))
        origins, units = _column_units(values)
        if centred:
            middles = (~np.isnan(values)).sum(axis=1) // 2
            origins = np.nan_to_num(np.sort(values)[np.arange(len(values)), middles])
        return cls(Levels.learn(table, sample), origins, units)

    def __call__(self, table: Table, rows: Ints) -> np.ndarray:
        values = values_of(table, rows, np.arange(len(table.columns)))
        moved = np.flatnonzero((self.origins != 0) | (self.units != 1))
        with np.errstate(over="ignore"):
            values[moved] = (values[moved] - self.origins[moved, None]) / self.units[moved, None]
        codes = self.levels(table, rows)
        values[self.levels.columns] = np.where(codes < 0, np.nan, codes)
        return np.ascontiguousarray(values.clip(-LARGEST, LARGEST, out=values).T, np.float32)


def _column_units(values: Floats) -> tuple[Floats, Floats]:
    """An origin and a unit for each of columns × rows: 0 and 1, unless single precision would merge its values."""
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    nearest, span = np.nan_to_num(np.clip(0, low, high)), high - low
    origins, units = np.where(np.abs(nearest) / FAR_FROM_ZERO > span, nearest, 0), np.ones(len(values))
    for j in np.flatnonzero((span > EXTREME) | ((span > 0) & (span < 1 / EXTREME))):
        sizes = np.abs(values[j] - origins[j])
        units[j] = np.median(sizes[sizes > 0])
    return origins, units
