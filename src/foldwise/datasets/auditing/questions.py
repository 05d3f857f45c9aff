"""What the audit asks where the data cannot tell how the rows should be split. One flag answers each question."""

import shlex
from collections.abc import Sequence

import numpy as np

from foldwise.datasets.reading.column_names import listing, quoted
from foldwise.datasets.typing.variables import Variable
from foldwise.errors import StudyError

FLATTERS = "With rows of one ID on both sides of a split, every model looks better than it is."


def say(setting: str, column: str) -> str:
    """An answer, for a study file and for the command line."""
    value = f"[{column}]" if setting in ("keep", "drop") else column
    return f"`{setting}: {value}` (--{setting} {shlex.quote(column)})"


def about_named_id(file: str, unit: Variable, others: Sequence[Variable], is_telling: bool) -> StudyError:
    also = ""
    if others:
        also = f" So {'does' if len(others) == 1 else 'do'} {listing([each.name for each in others])}."
        also += f" It is the rows of one {quoted(unit.name)} that are most alike." * is_telling
    return StudyError(
        f"{file}: {quoted(unit.name)} looks like an ID, and it repeats ({_count(unit):,} values in "
        f"{len(unit.values):,} rows).{also} {_ways_out(unit.name)}"
    )


def about_hidden_id(file: str, feature: Variable, shows_in_features: bool) -> StudyError:
    finding = "agree on the target, and are alike in the other columns" if shows_in_features else "agree on the target"
    contrast = ", unlike rows with neighbouring values" * (feature.kind == "number")
    return StudyError(
        f"{file}: {quoted(feature.name)} acts like an ID: rows with one of its {_count(feature):,} values "
        f"{finding}{contrast}. {_ways_out(feature.name)}"
    )


def about_second_id(file: str, second: Variable, group: str) -> StudyError:
    name = second.name
    return StudyError(
        f"{file}: grouping by {quoted(group)} would split the rows of one {quoted(name)}, which agree on the target. "
        f"{FLATTERS} Are the models meant for a new {quoted(name)}? If so, say {say('group', name)}. If not, say "
        f"{say('keep', name)} to use it as a feature, or {say('drop', name)}."
    )


def about_repeats(file: str, columns: Sequence[Variable], group: str) -> StudyError:
    return StudyError(
        f"{file}: {listing([each.name for each in columns])} repeat together in rows that agree on the target, as "
        f"one patient's would, and grouping by {quoted(group)} would split those rows. If the models are meant for "
        f"new values of these columns, say {say('group', columns[0].name)}. If not, say "
        f"{say('keep', columns[0].name)}."
    )


def about_order(file: str, column: Variable, is_feature: bool) -> StudyError:
    name = column.name
    otherwise = f"If it is an ordinary feature, say {say('keep', name)}." if is_feature else ""
    return StudyError(
        f"{file}: the target follows {quoted(name)}: rows that are close in it agree. Random splits would let a model "
        f"fill in between rows that it has seen. Are the models meant for later rows? If so, say {say('time', name)}, "
        f"and they are tested forward in time. {otherwise or 'If not, say `group: none` (--group none).'}"
    )


def about_interpolation(file: str) -> StudyError:
    return StudyError(
        f"{file}: many rows lie on the line between two others, as after SMOTE, and they are too many to take out. "
        "Every model would look better than it is. Use the table from before the oversampling, with `balance: smote` "
        "on a model. If the rows are real and independent, say `group: none` (--group none)."
    )


def _ways_out(name: str) -> str:
    return (
        f"{FLATTERS} To keep them together, say {say('group', name)}. If it is an ordinary feature, say "
        f"{say('keep', name)}. If the rows are independent, say `group: none` (--group none)."
    )


def _count(column: Variable) -> int:
    return len(np.unique(column.present()))
