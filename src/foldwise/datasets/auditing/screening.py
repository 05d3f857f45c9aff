"""Which columns of the training sheet the models see."""

from dataclasses import dataclass

import numpy as np

from foldwise.datasets.auditing.copies import first_occurrences, row_hashes
from foldwise.datasets.auditing.identifiers import Role, is_named_as_key, may_name_units, role_of, ways_out
from foldwise.datasets.reading.names import listing, natural_key, position_name, quoted
from foldwise.datasets.reading.sheet import Sheet, note, warning
from foldwise.datasets.reading.threads import map_columns
from foldwise.datasets.roles import Roles
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.errors import StudyError
from foldwise.records.arrays import Ints
from foldwise.settings.datasets import Finding

CONSTANT = "it has one value"
EMPTY = "it is empty"


@dataclass(frozen=True)
class Features:
    variables: list[Variable]
    """In natural order of their names, so that the file's order of columns changes no result."""
    left_out: dict[str, str]
    likely_group: Variable | None
    distinct_rows: Ints
    findings: list[Finding]


def choose_features(sheet: Sheet, roles: Roles, parser: ColumnParser) -> Features:
    """Type the sheet's columns, which it gives up one by one, and leave out those that are no features."""
    rows, first = len(sheet), next(iter(sheet.columns))
    names = sorted(sheet.columns.keys() - roles.left_out.keys() - {roles.target}, key=natural_key)

    def typed(name: str) -> Variable:
        read = parser.category if name in roles.categorical else parser.infer
        return read(name, sheet.columns.pop(name))

    variables = map_columns(typed, names, rows)
    distinct_rows = first_occurrences(row_hashes(variables, rows))
    left_out: dict[str, str] = {}
    units: dict[Variable, Role] = {}
    for variable in variables:
        name = variable.name
        if name in roles.keep:
            continue
        if reason := _lacks_information(variable):
            left_out[name] = reason
        elif role := role_of(
            variable, distinct_rows, first=name == first, unnamed=name == position_name(0), has_header=sheet.has_header
        ):
            if role in (Role.UNIT, Role.LIKELY_UNIT):
                units[variable] = role
            elif name in roles.categorical or (
                len(names) == 1 and variable.is_whole() and not is_named_as_key(variable)
            ):
                continue
            left_out[name] = role.value
    kept = [variable for variable in variables if variable.name not in left_out]
    likely_group = None if roles.group or roles.split_freely else _likely_group(units, sheet.file)
    if not kept:
        reasons = "".join(f" {quoted(name)}: {why}." for name, why in list((roles.left_out | left_out).items())[:5])
        raise StudyError(
            f"{sheet.file} has no column to predict {quoted(roles.target)} from.{reasons} Check the file's separator, "
            "or restore a column with `keep` (--keep)."
        )
    findings = [finding for variable in kept for finding in variable.findings] + _left_out_findings(left_out)
    if not (roles.group or roles.split_freely or likely_group):
        findings += _key_findings([variable.name for variable in kept if may_name_units(variable)], roles)
    return Features(kept, left_out, likely_group, distinct_rows, findings)


def _lacks_information(variable: Variable) -> str | None:
    values = variable.values
    if np.isnan(values).all():
        return EMPTY
    return CONSTANT if (values == values[0]).all() else None


def _likely_group(units: dict[Variable, Role], file: str) -> Variable | None:
    """The coarsest repeating ID. If its name says what it is, the user must say what to do with it."""
    counts = {variable: len(np.unique(variable.present())) for variable in units}
    unit = min(units, key=lambda variable: (units[variable] != Role.UNIT, counts[variable]), default=None)
    if unit is not None and units[unit] == Role.UNIT:
        raise StudyError(
            f"{file}: {quoted(unit.name)} looks like an ID, and it repeats ({counts[unit]:,} values in "
            f"{len(unit.values):,} rows). {ways_out(unit.name)}"
        )
    return unit


def _left_out_findings(left_out: dict[str, str]) -> list[Finding]:
    findings = []
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name in left_out if left_out[name] == reason]
        way_back = "" if reason in (CONSTANT, EMPTY) else " `keep` (--keep) restores it."
        findings.append(note(f"Left out {listing(names, 10)}: {reason}.{way_back}"))
    return findings


def _key_findings(names: list[str], roles: Roles) -> list[Finding]:
    names = [name for name in names if name not in roles.keep | roles.categorical]
    message = f"Used {listing(names)} as a feature. If the models are meant for new values of it, make it the `group`."
    return [warning(message)] if names else []
