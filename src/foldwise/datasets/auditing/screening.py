"""Which columns of the training sheet the models see."""

from dataclasses import dataclass

import numpy as np

from foldwise.datasets.auditing.copies import Hashes, first_occurrences, row_hashes
from foldwise.datasets.auditing.identifiers import Role, is_named_as_key, role_of
from foldwise.datasets.reading.cells import Cells, from_values
from foldwise.datasets.reading.column_names import listing, natural_key, position_name, quoted
from foldwise.datasets.reading.sheet import Sheet, note
from foldwise.datasets.reading.threads import map_columns
from foldwise.datasets.roles import Roles
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.errors import StudyError
from foldwise.settings.datasets import Finding

CONSTANT = "it has one value"
EMPTY = "it is empty"


@dataclass(frozen=True)
class Screened:
    features: list[Variable]
    """In natural order of their names, so that the file's order of columns changes no result."""
    hashes: Hashes
    """Of each row's features."""
    ids: dict[Variable, Role]
    """The columns that are left out, but may tell which rows belong together."""
    left_out: dict[str, str]
    findings: list[Finding]


def screen_columns(sheet: Sheet, roles: Roles, parser: ColumnParser) -> Screened:
    """Type the sheet's columns, which it gives up one by one, and leave out those that are no features."""
    rows, first = len(sheet), next(iter(sheet.columns))
    names = sorted(sheet.columns.keys() - roles.left_out.keys() - {roles.target}, key=natural_key)

    with_strays: dict[str, Cells] = {}

    def typed(name: str) -> Variable:
        read = parser.category if name in roles.categorical else parser.infer
        variable = read(name, cells := sheet.columns.pop(name))
        if variable.strays:  # Words among numbers fill their cells too, which the numbers no longer show.
            with_strays[name] = cells
        return variable

    variables = map_columns(typed, names, rows)
    hashes = row_hashes(variables, rows)
    distinct_rows = first_occurrences(hashes)
    features, ids, left_out = [], {}, {}
    taken = {*names, *roles.left_out}
    for variable in variables:
        name, role = variable.name, None
        if name not in roles.keep and (reason := _lacks_information(variable)):
            left_out[name] = reason
            continue
        if name not in roles.keep:
            place = {"first": name == first, "unnamed": name == position_name(0), "has_header": sheet.has_header}
            role = role_of(variable, distinct_rows, tries=len(names), **place)
        is_wanted = name in roles.categorical or (
            len(names) == 1 and variable.is_whole() and not is_named_as_key(variable)
        )
        if role is None or (is_wanted and role not in (Role.UNIT, Role.LIKELY_UNIT)):
            features.append(variable)
            continue
        ids[variable], left_out[name] = role, role.value
        if role is Role.SPARSE:
            filled = parser.filled(name, with_strays[name] if variable.strays else as_cells(variable))
            features += [filled] * (filled.name not in taken)
    if not features:
        reasons = "".join(f" {quoted(name)}: {why}." for name, why in list((roles.left_out | left_out).items())[:5])
        raise StudyError(
            f"{sheet.file} has no column to predict {quoted(roles.target)} from.{reasons} Check the file's separator, "
            "or restore a column with `keep` (--keep)."
        )
    hashes -= row_hashes((each for each in variables if each.name in left_out), rows)
    hashes += row_hashes((each for each in features if each.part), rows)
    findings = [finding for variable in features for finding in variable.findings] + _left_out_findings(left_out)
    return Screened(features, hashes, ids, left_out, findings)


def as_cells(variable: Variable) -> Cells:
    """A column of categories or whole numbers as text again."""
    if variable.kind == "number":
        return from_values(["" if np.isnan(value) else f"{value:.0f}" for value in variable.values])
    return from_values([*variable.levels, ""]).take(
        np.nan_to_num(variable.values, nan=len(variable.levels)).astype(int)
    )


def _lacks_information(variable: Variable) -> str | None:
    values = variable.values
    if np.isnan(values[0]):
        return EMPTY if np.isnan(values).all() else None
    return CONSTANT if (values == values[0]).all() else None


def _left_out_findings(left_out: dict[str, str]) -> list[Finding]:
    findings = []
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name in left_out if left_out[name] == reason]
        way_back = "" if reason in (CONSTANT, EMPTY) else " `keep` (--keep) restores it."
        findings.append(note(f"Left out {listing(names, 10)}: {reason}.{way_back}"))
    return findings
