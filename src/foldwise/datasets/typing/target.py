"""The target: its column, its task and its classes."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from foldwise.datasets.reading.cells import Cells, as_text, from_values, is_among
from foldwise.datasets.reading.column_names import find, fold, listing, quoted, require, squash
from foldwise.datasets.reading.sheet import Sheet, note, warning
from foldwise.datasets.typing.counts import FEW_ROWS, Meaning, meaning_of
from foldwise.datasets.typing.quantities import shared_unit
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.errors import StudyError, counted
from foldwise.settings import limits
from foldwise.settings.datasets import Finding

MOST_NUMERIC_CLASSES = 30
ELSEWHERE = (
    "If a second file has the target, name it with `labels` (--labels), and where the samples are columns, add "
    "`transpose` (--transpose)."
)
POSITIVE_WORDS = ("1", "+1", "1.0", "true", "t", "yes", "y", "positive", "pos", "+", "present", "case", "event")
NEGATIVE_WORDS = ("no", "none", "negative", "neg", "absent", "control", "healthy", "normal", "benign")
NEGATIONS = ("no", "non", "not", "without")
NO_LABEL = ("na", "n/a", "nan", "null", "<na>")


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
        if find(text, names) is None and is_among(as_text(sheet.columns[names[0]]), [text]).any():
            raise StudyError(
                f"{sheet.file} has a row '{text}', but no such column. If the samples are the file's columns, say "
                "`transpose: true` (--transpose)."
            )
        if not sheet.has_header and find(text, names) is None:
            raise StudyError(
                f"{sheet.file} has no header row, so no column '{text}'. Give `target` (--target) as a position from "
                f"0 to {len(names) - 1}, or as `last`. {ELSEWHERE}"
            )
        try:
            return require(text, names, sheet.file, "target")
        except StudyError as error:
            raise StudyError(f"{error} {ELSEWHERE}") from None
    if not -len(names) <= int(position) < len(names):
        raise StudyError(f"{sheet.file} has no column at position {text}. `target` counts from 0 to {len(names) - 1}.")
    return names[int(position)]


def read_target(name: str, cells: Cells, parser: ColumnParser, categorical: bool, counts: bool = False) -> Variable:
    """The target as categories, or as numbers for regression. With `counts`, a few whole numbers may be numbers too."""
    place = f"{parser.file}: the target {quoted(name)}"
    if parser.source.task == "regression":
        target = parser.number(name, cells)
        target = parser.number(name, cells, shared_unit(cells) or "") if target.strays else target
    elif parser.source.task == "classification" or categorical:
        target = parser.category(name, cells)
    else:
        target = _by_content(name, cells, parser, counts)
    if absent := _absent_labels(target, parser):
        target = parser.category(name, _without(cells, absent))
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
    typed = parser.category(target.name, cells).levels
    absent = [label for label in typed if fold(label) in NO_LABEL and label not in target.levels]
    test = _checked(parser.category(target.name, _without(cells, absent)), parser.file)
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


def default_positive(classes: tuple[str, ...], counts: list[int], coded_one: str | None = None) -> str | None:
    """Of two classes: the one called `yes` or the like, the one that the other denies, or else the rarer."""
    if len(classes) != 2:
        return None
    pairs = (classes, classes[::-1])
    clues = (
        [label for label in classes if fold(label) in POSITIVE_WORDS],
        [label for label, other in pairs if any(squash(other) == word + squash(label) for word in NEGATIONS)],
        [label for label in classes if label == coded_one],
        [label for label, other in pairs if fold(other) in NEGATIVE_WORDS or re.match(r"no[nt]?[\s_-]", fold(other))],
    )
    return next((named[0] for named in clues if len(named) == 1), classes[0 if counts[0] < counts[1] else 1])


def _absent_labels(target: Variable, parser: ColumnParser) -> list[str]:
    """The labels that mean no label, as R's `NA` does. Among `EU` and `AS` it may be North America."""
    ordinary = parser.entries_for(target.name, parser.source.ordinary)
    absent = [label for label in target.levels if fold(label) in NO_LABEL and label not in ordinary]
    others = [label for label in target.levels if label not in absent]
    if len(others) < 2:
        return []
    if "NA" in absent and all(re.fullmatch("[A-Z]{2}", label) for label in others):
        raise StudyError(
            f"{parser.file}: is 'NA' a class of {quoted(target.name)}, as {listing(others, 3)} are? If so, say "
            "`ordinary: NA` (--ordinary NA). If it means no label, say `missing: NA` (--missing NA)."
        )
    return absent


def _without(cells: Cells, labels: list[str]) -> Cells:
    text = as_text(cells)
    return pc.if_else(is_among(pc.utf8_lower(text), [label.lower() for label in labels]), "", text)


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


def _by_content(name: str, cells: Cells, parser: ColumnParser, counts: bool) -> Variable:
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
    meaning = meaning_of(name, target.present()) if counts and not target.strays else Meaning.CLASSES
    values = f"{count} whole numbers from {target.present().min():g} to {target.present().max():g}"
    if meaning is Meaning.EITHER:
        raise StudyError(
            f"{parser.file}: is the target {quoted(name)} a number, such as a count, or are its {values} codes of "
            "classes? Say `task: regression` (--task regression) or `task: classification` (--task classification)."
        )
    if meaning is Meaning.COUNT:
        task = f"as regression, since its {values} look like a count; `task: classification` takes each as a class"
        return replace(target, findings=(note(f"Took the target {quoted(name)} {task}."),))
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
    if len(target.levels) == 2 and (doubtful := [label for label in target.levels if fold(label) in NO_LABEL]):
        findings.append(warning(f"Took {listing(doubtful)} as a class, since there is only one other."))
    return findings
