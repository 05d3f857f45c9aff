"""Type and audit the training rows. Nothing here sees the outside test rows."""

from dataclasses import dataclass, field, replace

import numpy as np

from foldwise.datasets.auditing.cases import taken
from foldwise.datasets.auditing.groups import Groups
from foldwise.datasets.auditing.independence import audit_rows
from foldwise.datasets.auditing.leaks import suspected_leaks
from foldwise.datasets.auditing.screening import screen_columns
from foldwise.datasets.reading.column_names import listing, quoted
from foldwise.datasets.reading.sheet import Sheet, note
from foldwise.datasets.roles import Roles
from foldwise.datasets.typing.target import read_target
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.datasets.weights import read_weights
from foldwise.errors import StudyError, counted
from foldwise.records.arrays import Ints
from foldwise.settings.datasets import Finding


@dataclass(frozen=True)
class TypedRows:
    """The typed rows of one sheet."""

    file_rows: Ints
    target: Variable
    features: list[Variable]
    group: Variable | None
    time: Variable | None
    aside: dict[str, Variable]
    findings: list[Finding]
    suspects: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=dict)
    """How many of the sheet's rows are not among these, by the reason."""


def read_training(sheet: Sheet, roles: Roles, parser: ColumnParser) -> tuple[TypedRows, Groups, dict[str, str]]:
    """The rows, their groups, and the reason for each column that is left out."""
    categorical = roles.target in roles.categorical
    target = read_target(roles.target, sheet.columns[roles.target], parser, categorical, counts=True)
    in_sheet = len(sheet)
    sheet, file_rows, target = usable_rows(sheet, target, roles.weights, parser, "row")
    findings = [*sheet.findings, *target.findings]
    time = None if roles.time is None else complete(_ordered(roles.time, sheet, parser, "`time`"), sheet, file_rows)
    aside = {wanted: _ordered(name, sheet, parser, "score") for wanted, name in roles.scores.items()}
    for wanted, name in roles.folds.items():
        aside[wanted] = complete(parser.category(name, sheet.columns[name]), sheet, file_rows)
    group = None if roles.group is None else parser.category(roles.group, sheet.columns[roles.group])
    screened = screen_columns(sheet, roles, parser)
    audit = audit_rows(screened, target, group, time, roles, parser)
    left_out = roles.left_out | screened.left_out | audit.left_out
    features = [each for each in audit.cases.features if each.name not in audit.left_out]
    suspects = suspected_leaks(audit.cases, audit.groups.codes, {*roles.keep, *audit.left_out})
    findings += [*audit.findings, *audit.groups.findings, *screened.findings]
    findings += [finding for variable in aside.values() for finding in variable.findings]
    time = time and taken(time, audit.rows)
    aside = {name: taken(variable, audit.rows) for name, variable in aside.items()}
    rows = TypedRows(file_rows[audit.rows], audit.cases.target, features, audit.group, time, aside, findings, suspects)
    dropped = {
        "with no outcome" + " or no weight" * bool(roles.weights): in_sheet - len(file_rows),
        "made by interpolating between others": len(file_rows) - len(rows.file_rows),
    }
    return replace(rows, left_out={why: count for why, count in dropped.items() if count}), audit.groups, left_out


def usable_rows(
    sheet: Sheet, target: Variable, weights: str | None, parser: ColumnParser, noun: str
) -> tuple[Sheet, Ints, Variable]:
    """The rows that have a target and some weight: their sheet, their numbers and their target."""
    used = ~np.isnan(target.values)
    lost = {f"target {quoted(target.name)} is empty": ~used}
    if weights and weights in sheet.columns:
        lost["weight is 0"] = used & (read_weights(weights, sheet, parser, used) == 0)
        used = used & ~lost["weight is 0"]
    notes = [note(f"Left out {counted(rows.sum(), noun)} whose {why}.") for why, rows in lost.items() if rows.any()]
    target = replace(target, values=target.values[used], findings=(*target.findings, *notes))
    return sheet.where(used), np.flatnonzero(used), target


def complete(variable: Variable, sheet: Sheet, file_rows: Ints) -> Variable:
    """A column that places each row, and so may lack no value."""
    if len(gaps := file_rows[np.isnan(variable.values)]):
        such_as = f", with cells such as {listing(variable.strays)}" if variable.strays else ""
        raise StudyError(
            f"{sheet.file}: {quoted(variable.name)} has no usable value in {counted(len(gaps), 'row')}{such_as}. The "
            f"first is data row {gaps[0]}, counted from 0. Fill in those rows, or remove them."
        )
    return variable


def _ordered(name: str, sheet: Sheet, parser: ColumnParser, role: str) -> Variable:
    """The column as dates or numbers."""
    variable = parser.infer(name, sheet.columns[name])
    if variable.kind == "category":
        variable = parser.number(name, sheet.columns[name])
        if variable.strays:
            raise StudyError(
                f"{sheet.file}: the {role} column {quoted(name)} must hold numbers or dates, but holds "
                f"{listing(variable.strays)}. Correct it, or name another column."
            )
    return variable
