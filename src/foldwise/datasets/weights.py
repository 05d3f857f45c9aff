"""Case weights, such as a survey's."""

import numpy as np

from foldwise.datasets.reading.column_names import listing, quoted
from foldwise.datasets.reading.sheet import Sheet
from foldwise.datasets.typing.variables import ColumnParser
from foldwise.errors import StudyError, counted
from foldwise.records.arrays import Bools, Floats


def read_weights(name: str, sheet: Sheet, parser: ColumnParser, used: Bools) -> Floats:
    """Each row's weight. Every `used` row must have one of 0 or more, and some must have more."""
    weights = parser.number(name, sheet.columns[name])
    place = f"{sheet.file}: the `weights` column {quoted(name)}"
    if len(bad := np.flatnonzero(used & ~(weights.values >= 0))):
        such_as = f", with cells such as {listing(weights.strays)}" if weights.strays else ""
        raise StudyError(
            f"{place} is empty, negative or no number in {counted(len(bad), 'row')}{such_as}. The first is data row "
            f"{bad[0]}, counted from 0. Give every row a weight, which is 0 for a row to leave out."
        )
    if (weights.values[used] > 0).sum() < min(2, int(used.sum())):
        raise StudyError(f"{place} is 0 in all rows, or all but one. Name another column (--weights).")
    return weights.values
