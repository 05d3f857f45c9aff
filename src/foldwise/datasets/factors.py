"""The `site` and the `subgroups`: the levels by which results are broken down."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from foldwise.datasets.reading.cells import Cells, as_text
from foldwise.datasets.reading.column_names import quoted
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.errors import StudyError
from foldwise.records.arrays import Floats
from foldwise.records.table import Factor

NO_VALUE = "(missing)"
MOST_NUMBERS = 6
"""A column with more distinct numbers than this is cut at its quartiles."""
MOST_SUBGROUPS, MOST_SITES = 50, 500


def read_site(name: str, parts: Sequence[Cells], parser: ColumnParser) -> Factor:
    """`parts` holds the study's rows, and then any outside test rows."""
    return _factor(_categories(name, parts, parser), "site", MOST_SITES, parser.file)


def read_subgroups(name: str, parts: Sequence[Cells], parser: ColumnParser, categorical: bool) -> Factor:
    """By the column's values, or by the quartiles of the study's rows."""
    first = None if categorical else parser.infer(name, parts[0])
    if first is None or first.categories or len(np.unique(first.present())) <= MOST_NUMBERS:
        return _factor(_categories(name, parts, parser), "subgroups", MOST_SUBGROUPS, parser.file)
    values = np.concatenate([first.values, *(parser.like(first, cells).values for cells in parts[1:])])
    cuts = np.unique(np.quantile(first.present(), [0.25, 0.5, 0.75], method="inverted_cdf"))
    cuts = cuts[cuts < first.present().max()]
    if not len(cuts):  # Over three quarters of the rows have the largest value.
        cuts = np.unique(first.present())[-2:-1]
    codes = np.where(np.isnan(values), np.nan, np.searchsorted(cuts, values))
    ranges = [_range(first, values[codes == code]) for code in range(len(cuts) + 1)]
    return _with_missing(name, tuple(ranges), codes)


def _categories(name: str, parts: Sequence[Cells], parser: ColumnParser) -> Variable:
    chunks = [chunk for cells in parts for chunk in as_text(cells).chunks]
    return parser.category(name, pa.chunked_array(chunks, pa.string()))


def _factor(variable: Variable, key: str, most: int, file: str) -> Factor:
    factor = _with_missing(variable.name, variable.levels, variable.values)
    if not 2 <= len(factor.levels) <= most:
        raise StudyError(
            f"{file}: `{key}` needs a column with 2 to {most} values, but {quoted(variable.name)} has "
            f"{len(factor.levels):,}. Name another column, or merge values. For IDs, use `group` (--group)."
        )
    return factor


def _with_missing(name: str, levels: tuple[str, ...], codes: Floats) -> Factor:
    absent = (NO_VALUE,) if np.isnan(codes).any() else ()
    return Factor(name, levels + absent, np.nan_to_num(codes, nan=len(levels)).astype(np.int64))


def _range(variable: Variable, values: Floats) -> str:
    ends = dict.fromkeys([values.min(), values.max()])
    if variable.kind == "date":
        return " to ".join(str(np.datetime64(int(np.floor(end)), "D")) for end in ends)
    return " to ".join(f"{end:.10g}" if end == round(end) else f"{end:.6g}" for end in ends)
