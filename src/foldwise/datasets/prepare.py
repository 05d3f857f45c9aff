"""From a dataset's settings to its table and the summary of its audit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foldwise.datasets.annotations import Annotations, annotated
from foldwise.datasets.auditing.groups import Groups, with_test_rows
from foldwise.datasets.auditing.leaks import leak_findings
from foldwise.datasets.features import Feature, Features
from foldwise.datasets.held_out import read_outside
from foldwise.datasets.reading.column_names import listing, natural_key
from foldwise.datasets.reading.sheet import note
from foldwise.datasets.roles import Roles, assign_roles
from foldwise.datasets.sources import Sources, read_sources
from foldwise.datasets.study_rows import TypedRows, read_training
from foldwise.datasets.typing.missing_codes import ask_about_missing_codes
from foldwise.datasets.typing.target import default_positive
from foldwise.datasets.typing.variables import ColumnParser, Variable, calendar_parts
from foldwise.records.arrays import Floats
from foldwise.records.table import Column, Table
from foldwise.settings.datasets import Finding, Request, Summary

MOST_FINDINGS = 40


@dataclass(frozen=True, eq=False)
class Prepared:
    table: Table
    summary: Summary
    features: Features
    """Reads new rows as the table's were read."""
    columns: tuple[str, ...]
    """All of the file's, in its order."""
    reading: dict[str, Any]


def prepare(request: Request) -> tuple[Table, Summary]:
    prepared = read_dataset(request)
    return prepared.table, prepared.summary


def read_dataset(request: Request) -> Prepared:
    """Read, type and audit a dataset. A file that cannot be used, or that needs an answer, raises `StudyError`."""
    sources = read_sources(request)
    sheet, request = sources.training, sources.request
    details = {
        "format": sheet.format,
        "rows": len(sheet) + (len(sources.test) if sources.test and request.test_rows else 0),
        "columns": len(sheet.columns),
        "header": sheet.has_header,
    }
    types = {name: cells.type for name, cells in sheet.columns.items()}
    roles = assign_roles(sheet, sources.target, request)
    parser = ColumnParser(sheet, request)
    annotations = [Annotations.of(sheet, roles, parser)]
    training, groups, left_out = read_training(sheet, roles, parser)
    if training.left_out:
        details["rows_left_out"] = training.left_out
    training.findings.extend(ask_about_missing_codes(training.target, training.features, parser))
    training = _with_calendar_parts(training, roles, left_out)
    if dates := [each.name for each in training.features if each.kind == "date"]:
        details["dates"] = dates
    if request.without_suspects:
        left_out |= {name: f"it is a suspected leak: {reason}" for name, reason in training.suspects.items()}
        kept = [each for each in training.features if each.name not in training.suspects]
        training = replace(training, features=kept, suspects={})
    training.findings[:0] = leak_findings(training.suspects, training.features)
    features = _features(training, types, roles, parser)
    parts = [training]
    if sources.test is not None:
        test_parser = ColumnParser(sources.test, request, parser.decimal)
        annotations.append(Annotations.of(sources.test, roles, test_parser))
        test = read_outside(sources.test, training, roles, test_parser)
        annotations[1] = annotations[1].at(test.file_rows)
        test.file_rows[:] += sources.first_test_row
        groups = with_test_rows(groups, test.group, len(test.file_rows))
        parts.append(test)
    annotations[0] = annotations[0].at(training.file_rows)
    table = annotated(_table(parts, groups, features.columns), annotations, roles)
    summary = _summary(table, parts, left_out, details, sources, roles)
    return Prepared(table, summary, features, tuple(types), sources.reading)


def _features(training: TypedRows, types: dict[str, Any], roles: Roles, parser: ColumnParser) -> Features:
    places = {name: place for place, name in enumerate(name for name in types if name != roles.target)}
    features = [Feature.of(each, places[each.column], types[each.column]) for each in training.features]
    scores = [replace(Feature.of(training.aside[name]), name=name, source=own) for name, own in roles.scores.items()]
    return Features(tuple(features), tuple(scores), parser.source.missing, parser.decimal)


def _with_calendar_parts(rows: TypedRows, roles: Roles, left_out: dict[str, str]) -> TypedRows:
    """Add the month, weekday and hour of the dates among the features, and of the `time`."""
    dates = {each.name: each for each in (rows.time, *rows.features) if each and each.name not in rows.suspects}
    taken = {*left_out, *dates, *rows.suspects, roles.target}
    parts = [part for date in dates.values() for part in calendar_parts(date) if part.name not in taken]
    if not parts:
        return rows
    added = note(f"Added {listing([part.name for part in parts], 9)} as features; `drop` leaves one out.")
    features = sorted([*rows.features, *parts], key=lambda variable: natural_key(variable.name))
    return replace(rows, features=features, findings=[*rows.findings, added])


def _joined(variables: Sequence[Variable | None]) -> Floats:
    return np.concatenate([variable.values for variable in variables if variable])


def _table(parts: list[TypedRows], groups: Groups, columns: tuple[Column, ...]) -> Table:
    """Join the training and the test rows. Their features move into the table, so that they are not held twice."""
    training, classes = parts[0], parts[-1].target.levels
    y = _joined([part.target for part in parts])
    x = np.empty((len(y), len(columns)), order="F")
    for j in reversed(range(len(columns))):
        x[:, j] = _joined([part.features.pop() for part in parts])
    file_rows = np.concatenate([part.file_rows for part in parts])
    return Table(
        x,
        y.astype(np.int64) if classes else y,
        columns,
        classes,
        groups=groups.codes,
        group_names=groups.names,
        time=_joined([part.time for part in parts]) if training.time else None,
        held_out=len(y) - len(training.file_rows),
        file_rows=None if np.array_equal(file_rows, np.arange(len(y))) else file_rows,
        aside={name: _joined([part.aside[name] for part in parts]) for name in training.aside},
    )


def _summary(
    table: Table,
    parts: list[TypedRows],
    left_out: dict[str, str],
    details: dict[str, Any],
    sources: Sources,
    roles: Roles,
) -> Summary:
    training, rows = parts[0], len(table) - table.held_out
    y = table.y[:rows]
    counts = np.bincount(y, minlength=len(table.classes)).tolist() if table.classes else []
    groups, varies = None, False
    if table.groups is not None:
        _, firsts, index = np.unique(table.groups[:rows], return_index=True, return_inverse=True)
        groups, varies = len(firsts), bool((y != y[firsts][index]).any())
    return Summary(
        task=table.task.name,
        target=training.target.name,
        rows=rows,
        test_rows=table.held_out,
        features=tuple(column.name for column in table.columns),
        categorical=sum(column.levels is not None for column in table.columns),
        missing_values=int(np.isnan(table.x[:rows]).sum()),
        classes=table.classes,
        class_counts=tuple(counts),
        positive=default_positive(table.classes, counts, sources.training.positives.get(roles.target)),
        group=training.group.name if training.group else None,
        groups=groups,
        label_varies_in_group=varies,
        time=training.time.name if training.time else None,
        weights=roles.weights,
        site=roles.site,
        sites=tuple(table.site.levels[code] for code in np.unique(table.site.codes[:rows])) if table.site else (),
        subgroups=roles.subgroups,
        aside={name: len(np.unique(variable.present())) for name, variable in training.aside.items()},
        left_out={name: left_out[name] for name in sorted(left_out, key=natural_key)},
        suspects=training.suspects,
        findings=_shortlist([finding for part in parts for finding in part.findings]),
        credit=sources.credit,
        details=details,
    )


def _shortlist(findings: list[Finding]) -> tuple[Finding, ...]:
    """Warnings first, and no more than a reader will read."""
    findings = sorted(findings, key=lambda finding: finding.level != "warning")
    more = len(findings) - MOST_FINDINGS
    return (*findings[:MOST_FINDINGS], note(f"{more:,} more findings are not listed.")) if more > 0 else tuple(findings)
