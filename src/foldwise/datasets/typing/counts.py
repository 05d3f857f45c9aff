"""Whether a target of a few whole numbers counts something, or numbers its classes."""

import re
from enum import Enum, auto

import numpy as np

from foldwise.datasets.reading.column_names import fold
from foldwise.records.arrays import Floats, Ints

FEW_ROWS = 5
FEW_VALUES, MANY_VALUES = 6, 10
DEEP_VALLEY = 2.0
"""In square roots of rows, whose standard deviation is ½ whatever their number."""
CLASS_NAME = re.compile(r"(.*[\s_.-])?(class|label|category|type|code|digit|cluster|species|diagnosis)(e?s)?")
COUNT_NAME = re.compile(r"(.*[\s_.-])?(count|cnt)s?|(n|num|number|no|nr)[\s_.-].+")


class Meaning(Enum):
    COUNT = auto()
    CLASSES = auto()
    EITHER = auto()


def meaning_of(name: str, values: Floats) -> Meaning:
    """A count's values are neighbours, and its rows thin out from one peak. Class codes have no reason to."""
    distinct, rows = np.unique(values, return_counts=True)
    if len(distinct) < 3 or CLASS_NAME.fullmatch(fold(name)):
        return Meaning.CLASSES
    if COUNT_NAME.fullmatch(fold(name)):
        return Meaning.COUNT
    many = len(distinct) > MANY_VALUES
    if many and np.median(rows) < FEW_ROWS:
        return Meaning.COUNT
    end = min(rows[0], rows[-1])
    thins_out = len(distinct) > 3 and end < FEW_ROWS and rows.max() >= max(3 * end, FEW_ROWS)
    if not thins_out or np.median(np.diff(distinct)) > 1:
        return Meaning.CLASSES
    if not _has_one_peak(rows[distinct != 0]):  # Counts often have zeros to spare.
        return Meaning.EITHER if many and (rows == 1).sum() > 1 else Meaning.CLASSES
    # Codes start at 0 or 1, leave no gap, and are often given to the commonest class first.
    as_codes = distinct[0] in (0, 1) and np.ptp(distinct) < len(distinct)
    return Meaning.EITHER if as_codes and (len(distinct) <= FEW_VALUES or rows.argmax() == 0) else Meaning.COUNT


def _has_one_peak(rows: Ints) -> bool:
    roots = np.sqrt(rows)
    walls = np.minimum(np.maximum.accumulate(roots), np.maximum.accumulate(roots[::-1])[::-1])
    return bool((walls - roots).max() <= DEEP_VALLEY)
