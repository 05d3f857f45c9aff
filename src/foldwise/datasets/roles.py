"""The part that the settings give to each column."""

from dataclasses import dataclass

from foldwise.datasets.reading.names import find, quoted, require, select
from foldwise.datasets.reading.sheet import Sheet
from foldwise.errors import StudyError
from foldwise.settings.datasets import Request


@dataclass(frozen=True)
class Roles:
    """Columns by their names in the training sheet."""

    target: str
    group: str | None
    split_freely: bool
    time: str | None
    scores: dict[str, str]
    """By the name that the study uses, as are `folds`."""
    folds: dict[str, str]
    keep: set[str]
    categorical: set[str]
    left_out: dict[str, str]


def assign_roles(sheet: Sheet, target: str, request: Request) -> Roles:
    names, file = list(sheet.columns), sheet.file
    split_freely = request.group is not None and request.group.lower() == "none"
    group = None if request.group is None or split_freely else require(request.group, names, file, "group")
    time = None if request.time is None else require(request.time, names, file, "time")
    scores, folds = (
        {wanted: name for wanted in columns if (name := find(wanted, names))}
        for columns in (request.score_columns, request.fold_columns)
    )
    keep = select(request.keep, names, file, "keep")
    left_out = dict.fromkeys(select(request.drop, names, file, "drop") - keep - {target}, "it is under `drop`")
    reasons: dict[str, set[str | None]] = {
        "it is the `time`": {time} - keep,
        "it is the `group`": {group} - keep,
        "it names the folds": set(folds.values()),
        "it is a score to compare with": set(scores.values()),
    }
    left_out |= {name: reason for reason, columns in reasons.items() for name in columns if name}
    if target in left_out:
        raise StudyError(
            f"{file}: {quoted(target)} cannot be the target, since {left_out[target]}. Change one of them."
        )
    categorical = select(request.categorical, names, file, "categorical")
    return Roles(target, group, split_freely, time, scores, folds, keep, categorical, left_out)
