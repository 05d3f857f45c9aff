"""Which schemes and models make sense on a dataset."""

from foldwise.errors import StudyError
from foldwise.plan.cells import parts_of
from foldwise.plan.records import Facts
from foldwise.settings import limits
from foldwise.settings.catalogue import NotApplicable
from foldwise.settings.datasets import Summary
from foldwise.settings.models import Recipe
from foldwise.settings.schemes import Fixed, Forward, Given, KFold, LeaveOneOut, Scheme


def count_splits(scheme: Scheme, facts: Facts) -> int:
    """The scheme's splits on the dataset. Raises `NotApplicable` where it has none."""
    summary = facts.summary
    units, noun = (summary.rows, "rows") if summary.groups is None else (summary.groups, "groups")
    match scheme:
        case Fixed():
            if not summary.test_rows:
                raise NotApplicable("the dataset has no `test` file")
            return 1
        case Forward() if summary.time is None:
            raise NotApplicable("the dataset has no `time` column")
        case Forward() if facts.moments <= scheme.folds:
            raise NotApplicable(
                f"{scheme.folds} forward folds need {scheme.folds + 1} distinct times, but the {noun} start at "
                f"only {facts.moments}"
            )
        case Given():
            if scheme.column not in summary.aside:
                raise NotApplicable(f"the dataset has no column '{scheme.column}'")
            if fault := facts.fold_faults.get(scheme.column):
                raise StudyError(fault)
            units = summary.aside[scheme.column]
        case KFold() if units < scheme.folds:
            raise NotApplicable(f"{scheme.folds} folds need as many {noun}, but there are {units}; lower `folds`")
    if units < 2:
        raise NotApplicable(f"one of its {noun} cannot be split")
    if isinstance(scheme, LeaveOneOut | Given) and units > limits.LEAVE_ONE_OUT_FITS:
        raise StudyError(
            f"leaving out each of {units:,} {noun} is past the limit of {limits.LEAVE_ONE_OUT_FITS:,} fits. "
            "Use `kfold`, which is as accurate at this size."
        )
    return scheme.count(units)


def check_model(recipe: Recipe, summary: Summary) -> None:
    """Raise `NotApplicable` where the model needs something that the dataset lacks."""
    for part in parts_of(recipe):
        if part.type == "column":
            if part.settings["column"] not in summary.aside:
                raise NotApplicable(f"the dataset has no column '{part.settings['column']}'")
            if len(summary.classes) > 2:
                raise NotApplicable("one score cannot rank more than two classes")
        elif part.type == "fusion":
            if summary.group is None:
                raise NotApplicable("fusion needs the dataset's `group`")
            if part.settings["window"] is not None and summary.time is None:
                raise NotApplicable("a `window` needs the dataset's `time`")
            if part.settings["window"] is None and summary.label_varies_in_group:
                raise NotApplicable("the label varies within a group; give fusion a `window`")
