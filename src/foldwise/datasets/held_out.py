"""Read the outside test rows as the training rows were read."""

from dataclasses import replace

import numpy as np

from foldwise.datasets.auditing.copies import are_copies, row_hashes
from foldwise.datasets.reading.column_names import listing, quoted
from foldwise.datasets.reading.sheet import Sheet, note, warning
from foldwise.datasets.roles import Roles
from foldwise.datasets.sources import require_columns
from foldwise.datasets.study_rows import TypedRows, complete, usable_rows
from foldwise.datasets.typing.target import read_test_target
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.errors import StudyError, counted
from foldwise.settings.datasets import Finding


def read_outside(sheet: Sheet, training: TypedRows, roles: Roles, parser: ColumnParser) -> TypedRows:
    needed = [training.target, *training.features, training.group, training.time]
    require_columns(sheet, [*(variable.column for variable in needed if variable), *roles.scores.values()])
    target = read_test_target(training.target, sheet.columns[roles.target], parser)
    sheet, file_rows, target = usable_rows(sheet, target, roles.weights, parser, "test row")

    def like(model: Variable) -> Variable:
        return parser.like(model, sheet.columns[model.column])

    features = list(map(like, training.features))
    time = training.time and complete(like(training.time), sheet, file_rows)
    aside = {
        wanted: like(model) if wanted in roles.scores else replace(model, values=np.full(len(sheet), np.nan))
        for wanted, model in training.aside.items()
    }
    findings = [
        finding.model_copy(update={"message": f"{sheet.file}: {finding.message}"}) for finding in sheet.findings
    ]
    findings += [*target.findings, *_unread(features, sheet.file), *_copies(training.features, features)]
    group = training.group and parser.category(training.group.name, sheet.columns[training.group.name])
    if training.group and len(shared := np.unique(like(training.group).present())):
        names = listing([training.group.levels[int(code)] for code in shared])
        overlap = f"{quoted(training.group.name)} has {names} in both the training and the test rows"
        if roles.group:
            raise StudyError(f"{sheet.file}: {overlap}. Keep each group on one side, or say `group: none`.")
        findings.append(warning(f"{overlap}, which may flatter the models under `fixed`."))
    return TypedRows(file_rows, target, features, group, time, aside, findings)


def _unread(features: list[Variable], file: str) -> list[Finding]:
    findings = []
    for feature in filter(lambda feature: feature.strays, features):
        name, strays, nothing_read = quoted(feature.name), listing(feature.strays), not len(feature.present())
        if feature.kind == "category":
            level = warning if nothing_read else note
            findings.append(level(f"In {name}, {strays} occur only in the test rows, and count as missing."))
        elif nothing_read:
            raise StudyError(
                f"{file}: {name} holds {strays}, where the training rows hold {feature.kind}s. Correct it."
            )
        else:
            findings.append(
                warning(f"In the test rows of {name}, {strays} are no {feature.kind}s, and count as missing.")
            )
    return findings


def _copies(training: list[Variable], test: list[Variable]) -> list[Finding]:
    seen, hashes = (row_hashes(features, len(features[0].values)) for features in (training, test))
    if not (copied := np.isin(hashes, seen).sum()):
        return []
    joined = [replace(a, values=np.append(a.values, b.values)) for a, b in zip(training, test, strict=True)]
    if not are_copies(joined, np.append(seen, hashes)):
        return []
    return [warning(f"The test set has {counted(copied, 'row')} copied from training, which may flatter the models.")]
