"""Who is in a dataset: the first table of a clinical paper. Its counts are of rows, whatever their weights."""

from collections.abc import Iterator
from math import nan

import numpy as np
import pandas as pd

from foldwise.records.arrays import Bools, Floats
from foldwise.records.table import Column, Table
from foldwise.statistics.frames import Piece, frame

MOST_FEATURES = 60
"""Of a wider table, only the target, the site and the subgroups are described."""
MOST_LEVELS, MOST_PARTS = 12, 12
OTHER = "(other)"


def participants(table: Table, dataset: str, target: str) -> pd.DataFrame:
    variables = list(_variables(table, target))
    studied = np.arange(len(table)) < len(table) - table.held_out
    pieces = []
    for column, values in variables:
        column, values = _with_few_levels(column, values, studied)
        for by, part, rows in _parts(table, target, studied):
            place = {"by": by, "part": part, "rows": int(rows.sum()), "variable": column.name}
            pieces += [{**place, **piece} for piece in _described(column, values[rows])]
    return frame("participants", pieces, dataset=dataset)


def _variables(table: Table, target: str) -> Iterator[tuple[Column, Floats]]:
    yield Column(target, table.classes or None), table.y.astype(float)
    features = {column.name: j for j, column in enumerate(table.columns)}
    for factor in table.factors:
        if (j := features.pop(factor.name, None)) is None:
            yield Column(factor.name, factor.levels), factor.codes.astype(float)
        else:
            yield table.columns[j], table.x[:, j]
    if len(table.columns) <= MOST_FEATURES:
        yield from ((table.columns[j], table.x[:, j]) for j in features.values())


def _parts(table: Table, target: str, studied: Bools) -> Iterator[tuple[str, str, Bools]]:
    yield "", "all", studied
    splits = [(target, table.classes, table.y)]
    splits += [(table.site.name, table.site.levels, table.site.codes)] if table.site else []
    for by, levels, codes in splits:
        if len(levels) <= MOST_PARTS:
            parts = ((by, level, studied & (codes == code)) for code, level in enumerate(levels))
            yield from (part for part in parts if part[2].any())
    if table.held_out:
        yield "", "test set", ~studied


def _with_few_levels(column: Column, values: Floats, studied: Bools) -> tuple[Column, Floats]:
    """A column of 0 and 1 is counted as a category, and the rarest of many levels are counted together."""
    if column.levels is None:
        is_flag = np.isin(values[~np.isnan(values)], (0, 1)).all()
        return Column(column.name, ("0", "1") if is_flag else None), values
    if len(column.levels) <= MOST_LEVELS:
        return column, values
    counts = np.bincount(values[studied & ~np.isnan(values)].astype(int), minlength=len(column.levels))
    kept = np.sort(np.argsort(-counts, kind="stable")[: MOST_LEVELS - 1])
    codes = np.where(np.isin(values, kept), np.searchsorted(kept, values), len(kept))
    return Column(column.name, (*(column.levels[k] for k in kept), OTHER)), np.where(np.isnan(values), nan, codes)


def _described(column: Column, values: Floats) -> Iterator[Piece]:
    present = values[~np.isnan(values)]
    blank = dict.fromkeys(("share", "median", "low_quartile", "high_quartile"), nan)
    blank |= {"missing": len(values) - len(present)}
    if column.levels is None:
        low, median, high = np.quantile(present, [0.25, 0.5, 0.75]) if len(present) else (nan, nan, nan)
        yield blank | {"level": "", "count": len(present), "median": median, "low_quartile": low, "high_quartile": high}
        return
    for level, count in zip(column.levels, np.bincount(present.astype(int), minlength=len(column.levels)), strict=True):
        yield blank | {"level": level, "count": int(count), "share": count / len(present) if len(present) else nan}
