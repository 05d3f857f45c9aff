"""The part that the settings give to each column."""

import re
from dataclasses import dataclass

from foldwise.datasets.reading.column_names import find, quoted, require, select
from foldwise.datasets.reading.sheet import Sheet
from foldwise.errors import StudyError
from foldwise.settings.datasets import Request

PART = re.compile(r"(.+) \((?:month|weekday|hour|filled)\)")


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
    weights: str | None = None
    site: str | None = None
    subgroups: tuple[str, ...] = ()


def assign_roles(sheet: Sheet, target: str, request: Request) -> Roles:
    names, file = list(sheet.columns), sheet.file
    split_freely = request.group is not None and request.group.lower() == "none"
    group = None if request.group is None or split_freely else require(request.group, names, file, "group")
    time = None if request.time is None else require(request.time, names, file, "time")
    scores, folds = (
        {wanted: name for wanted in columns if (name := find(wanted, names))}
        for columns in (request.score_columns, request.fold_columns)
    )
    parts = [name for name in (*request.keep, *request.drop) if (found := PART.fullmatch(name)) and found[1] in names]
    keep = select(request.keep, [*names, *parts], file, "keep")
    dropped = select(request.drop, [*names, *parts], file, "drop") - keep - {target}
    left_out = dict.fromkeys(dropped, "it is under `drop`")
    weights = None if sheet.weights in dropped else sheet.weights
    weights = weights if request.weights is None else require(request.weights, names, file, "weights")
    site = None if request.site is None else require(request.site, names, file, "site")
    subgroups = tuple(dict.fromkeys(require(name, names, file, "subgroups") for name in request.subgroups))
    if target in subgroups:
        raise StudyError(f"{file}: results cannot be broken down by the target, {quoted(target)}. Change `subgroups`.")
    reasons: dict[str, set[str | None]] = {
        "it is the `time`": {time} - keep,
        "it is the `group`": {group} - keep,
        "it holds the `weights`": {weights, sheet.weights},
        "it is the `site`": {site},
        "it names the folds": set(folds.values()),
        "it is a score to compare with": set(scores.values()),
    }
    left_out |= {name: reason for reason, columns in reasons.items() for name in columns if name}
    if target in left_out:
        raise StudyError(
            f"{file}: {quoted(target)} cannot be the target, since {left_out[target]}. Change one of them."
        )
    categorical = select(request.categorical, names, file, "categorical")
    subgroups = tuple(name for name in subgroups if name != site)
    return Roles(
        target, group, split_freely, time, scores, folds, keep, categorical, left_out, weights, site, subgroups
    )
