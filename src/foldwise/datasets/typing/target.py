"""The target: its column, its task and its classes."""

import re
from dataclasses import replace

import numpy as np

from foldwise.datasets.reading.cells import Cells, from_values
from foldwise.datasets.reading.names import counted, find, fold, listing, quoted, require
from foldwise.datasets.reading.sheet import Sheet, note, warning
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.errors import StudyError
from foldwise.settings import limits
from foldwise.settings.datasets import Finding

MOST_NUMERIC_CLASSES = 30
FEW_ROWS = 5
POSITIVE_WORDS = ("1", "+1", "1.0", "true", "t", "yes", "y", "positive", "pos", "+", "present", "case", "event")


def target_column(sheet: Sheet, wanted: int | str | None) -> str:
    """The column of that name, or else at that position."""
    names = list(sheet.columns)
    if wanted is None:
        if sheet.target is None:
            raise StudyError(
                f"{sheet.file}: which column is to be predicted? Name it, or say `last`, with `target` (--target). "
                f"The columns are {listing(names, 30)}."
            )
        return sheet.target
    text = str(wanted)
    exact = [name for name in names if fold(name) == fold(text)]
    position = {"first": "0", "last": "-1"}.get(fold(text), text)
    if exact or not re.fullmatch(r"-?[0-9]{1,9}", position):
        if not sheet.has_header and find(text, names) is None:
            raise StudyError(
                f"{sheet.file} has no header row, so no column '{text}'. Give `target` (--target) as a position from "
                f"0 to {len(names) - 1}, or as `last`."
            )
        return require(text, names, sheet.file, "target")
    if not -len(names) <= int(position) < len(names):
        raise StudyError(f"{sheet.file} has no column at position {text}. `target` counts from 0 to {len(names) - 1}.")
    return names[int(position)]


def read_target(name: str, cells: Cells, parser: ColumnParser, categorical: bool) -> Variable:
    """The target as categories, or as numbers for regression."""
    place = f"{parser.file}: the target {quoted(name)}"
    if parser.source.task == "regression":
        target = parser.number(name, cells)
    elif parser.source.task == "classification" or categorical:
        target = parser.category(name, cells)
    else:
        target = _by_content(name, cells, parser)
    present = _checked(target, parser.file).present()
    if present.min() == present.max():
        value = f"one class, {quoted(target.levels[0])}" if target.levels else f"one value, {present[0]:g}"
        raise StudyError(f"{place} has only {value}, and needs two at least. Check `target` (--target).")
    classes = len(target.levels)
    if classes > limits.CLASSES or (
        parser.source.task is None and classes > max(MOST_NUMERIC_CLASSES, len(present) / 2)
    ):
        raise StudyError(
            f"{place} has {classes:,} classes in {len(present):,} rows, such as {listing(target.levels, 3)}; the limit "
            f"is {limits.CLASSES:,}, and half of the rows unless `task` is given. Name another column, merge rare "
            "classes, or for numbers say `task: regression` (--task)."
        )
    return replace(target, findings=(*target.findings, *_class_findings(target)))


def read_test_target(target: Variable, cells: Cells, parser: ColumnParser) -> Variable:
    """The test rows' target, where a class that training lacks comes after the others."""
    if target.categories is None:
        return _checked(parser.like(target, cells), parser.file)
    test = _checked(parser.category(target.name, cells), parser.file)
    known = target.categories.codes(from_values(list(test.levels)))
    labels = np.array(test.levels, dtype=object)
    new = labels[np.isnan(known)].tolist()
    if len(new) == len(labels) or (new and len(target.levels) == 2) or len([*target.levels, *new]) > limits.CLASSES:
        raise StudyError(
            f"{parser.file}: the test labels {listing(new)} do not occur in training, where they are "
            f"{listing(target.levels)}. Spell them alike, or leave their rows out with `missing` (--missing)."
        )
    findings = []
    respelt = [(label, target.levels[int(code)]) for label, code in zip(labels, known, strict=True) if code >= 0]
    if respelt := [pair for pair in respelt if pair[0] != pair[1]]:
        typed, meant = zip(*respelt, strict=True)
        message = (
            f"The test labels {listing(typed)} do not occur in training as typed, and were read as {listing(meant)}."
        )
        findings.append(warning(message))
    if new:
        findings.append(warning(f"The test labels {listing(new)} do not occur in training, so no model predicts them."))
    known[np.isnan(known)] = len(target.levels) + np.arange(len(new))
    values = np.append(known, np.nan)[np.nan_to_num(test.values, nan=-1).astype(int)]
    categories = replace(target.categories, levels=(*target.levels, *new))
    return replace(target, values=values, categories=categories, findings=tuple(findings))


def default_positive(classes: tuple[str, ...], counts: list[int]) -> str | None:
    """Of two classes, the one called `1`, `yes` or the like, or else the rarer."""
    if len(classes) != 2:
        return None
    named = [label for label in classes if fold(label) in POSITIVE_WORDS]
    return named[0] if len(named) == 1 else classes[0 if counts[0] < counts[1] else 1]


def _checked(target: Variable, file: str) -> Variable:
    place = f"{file}: the target {quoted(target.name)}"
    if target.strays:
        raise StudyError(
            f"{place} is to be numbers, but holds {listing(target.strays)}. Correct those cells, leave their rows out "
            "with `missing` (--missing), or say `task: classification` (--task)."
        )
    if not len(target.present()):
        raise StudyError(f"{place} is empty in every row. Fill it in, or name another column with `target` (--target).")
    return target


def _by_content(name: str, cells: Cells, parser: ColumnParser) -> Variable:
    target = parser.infer(name, cells)
    if target.kind == "category":
        return replace(target, findings=parser.category(name, cells).findings)
    count = len(np.unique(target.present()))
    if count > MOST_NUMERIC_CLASSES or not target.is_whole():
        why = f"{count:,} values" if target.is_whole() else "fractions"
        task = f"as regression, since it has {why}; `task: classification` takes each value as a class"
        return replace(target, findings=(note(f"Took the target {quoted(name)} {task}."),))
    if count <= 2:
        return parser.category(name, cells)
    task = f"as classification with {count} classes; `task: regression` takes them as numbers"
    return parser.category(name, cells, note(f"Took the numeric target {quoted(name)} {task}."))


def _class_findings(target: Variable) -> list[Finding]:
    counts = np.bincount(target.present().astype(int)) if target.levels else np.zeros(0, dtype=int)
    findings = []
    if rare := [
        f"{quoted(label)} ({counted(n, 'row')})" for label, n in zip(target.levels, counts, strict=True) if n < FEW_ROWS
    ]:
        listed = ", ".join(rare[:FEW_ROWS]) + (", …" if len(rare) > FEW_ROWS else "")
        findings.append(warning(f"Too few rows to learn or to test these classes well: {listed}."))
    if doubtful := [label for label in target.levels if fold(label) in ("na", "n/a", "nan", "null")]:
        advice = "If it means no label, remove its rows, or list it under a study's `missing`."
        findings.append(warning(f"Took {listing(doubtful)} as a class. {advice}"))
    return findings
