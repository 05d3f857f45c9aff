"""Features that act as IDs, whatever they are called and however many rows share a value."""

from enum import Enum, auto

import numpy as np

from foldwise.datasets.auditing.cases import Cases
from foldwise.datasets.auditing.dependence import NOTABLE, Dependence
from foldwise.datasets.auditing.identifiers import FEWEST_UNITS, KEY, are_serial_codes
from foldwise.datasets.typing.variables import Variable
from foldwise.records.arrays import Ints

FEWEST_VALUES = 8
CONSTANT = 0.8
"""With this share, the target all but belongs to the group, as a diagnosis does to a patient."""
MOSTLY = 0.5
FINGERPRINT = 0.4
"""With this share in the other features, a model can tell the groups apart without the column."""
TRACE = 0.05
FEW_ROWS = 10
UNEVEN = 4


class Acts(Enum):
    AS_ID = auto()
    AS_ID_OR_CATEGORY = auto()


def behaviour(cases: Cases, feature: Variable, ties: Ints | None, tries: int) -> Acts | None:
    """How the rows that share a value depend on each other, where a measurement or a category would not explain it."""
    if feature.kind not in ("number", "category") or 0 < len(feature.levels) < FEWEST_VALUES:
        return None
    rows = cases.sharing(feature)
    found = Dependence(cases, rows, feature.values[rows], ties)
    if found.groups < FEWEST_VALUES or found.repeats < FEWEST_VALUES or not found.is_shown(tries):
        return None
    if found.sizes[(found.sizes > 1) & (found.sizes < len(found.rows) / 4)].sum() < len(found.rows) / 2:
        return None  # A measurement with a few common values, such as 0.
    if found.are_classes() or (feature.kind == "number" and not feature.is_whole() and found.is_a_setting()):
        return None
    many, is_number = found.groups >= FEWEST_UNITS, feature.kind == "number"
    alike = found.features([feature.name], by_jumps=is_number)
    small, large = np.quantile(found.sizes, [0.1, 0.9])
    is_even = large <= UNEVEN * small
    if not (many or is_even):
        return None  # This is more like a finer coding of the target than like a few animals.
    # Groups of like size, most of whose rows have one class, are more likely things that were sampled than kinds.
    belongs = found.target >= (MOSTLY if is_even and cases.target.levels else CONSTANT)
    if (belongs and alike >= TRACE) or (alike >= FINGERPRINT and (many or found.target >= MOSTLY)):
        return Acts.AS_ID
    if not many:
        return None
    if is_number:
        is_rough = found.jump >= max(NOTABLE, found.target / 2) and found.is_rough(tries)
        return Acts.AS_ID_OR_CATEGORY if is_rough else None
    few_rows = len(found.rows) <= FEW_ROWS * found.groups
    serial = are_serial_codes(feature.levels) and found.target < CONSTANT  # Else it is a suspected leak.
    return Acts.AS_ID_OR_CATEGORY if (few_rows or serial) and found.target >= 2 * NOTABLE else None


def is_unit(cases: Cases, feature: Variable, ties: Ints | None, tries: int) -> bool:
    """Whether a feature acts as an ID of things that each have one target, or nearly so."""
    if behaviour(cases, feature, ties, tries) is not Acts.AS_ID:
        return False
    rows = cases.sharing(feature)
    return Dependence(cases, rows, feature.values[rows], ties).target >= MOSTLY


def gives_away(cases: Cases, column: Variable, ties: Ints | None, tries: int) -> float:
    """For an ID that no model sees: its share in the target, if the features let a model recognise it. Else 0."""
    rows = cases.sharing(column)
    found = Dependence(cases, rows, column.values[rows], ties)
    return found.target if found.is_shown(tries, NOTABLE / 2) and found.features() >= TRACE else 0.0


def may_name_units(cases: Cases, feature: Variable, ties: Ints | None) -> bool:
    """Whether a feature bears on the target, and has an ID's name or as few rows for each value as an ID has."""
    levels = len(feature.levels)
    if not (KEY.fullmatch(feature.name) or (levels >= FEWEST_UNITS and len(cases) <= FEW_ROWS * levels)):
        return False
    rows = cases.sharing(feature)
    return Dependence(cases, rows, feature.values[rows], ties).is_shown(1, TRACE)
