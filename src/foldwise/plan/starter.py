"""The study for one table: the default models, with as many repeats as the table's size affords."""

import json
from typing import Any

from foldwise.plan.cells import shape_of
from foldwise.plan.survey import Dataset
from foldwise.settings import defaults
from foldwise.settings.catalogue import Catalogue, NotApplicable

FOLDS_AND_REPEATS = ((10, 10), (10, 5), (10, 3), (10, 2), (10, 1), (5, 1))
AFFORDABLE_FITS = 20
"""A model whose one fit takes more than this share of the budget is left out, but for the forest."""

COMMENTS = {
    "datasets": "Also: positive, group, time, test, drop, keep, categorical, missing, threshold, costs, priors.",
    "learners": "Also any scikit-learn estimator:  svm: {type: sklearn.svm.SVC, tune: {C: [0.1, 1, 10]}}",
    "ensembles": "Also: subspace, arcing, gradient_boosting, experts, vote, sum, product, stacking, fusion.",
    "references": "Also a score that is already in the table:  old_score: {column: NAME}",
    "resampling": "The first scheme gives the headline. Also: holdout, five_by_two, loo, bootstrap, forward, given.",
}
SUGGESTIONS = """\
# measure: auc       # the headline measure
# margin: 0.01       # call two models equivalent within this
# analyses: [noise, size, learning_curve, importance, diversity]
# figures: {width: single}
"""


def starter_sections(catalogue: Catalogue, dataset: Dataset) -> dict[str, Any]:
    """The model and resampling sections. `catalogue` holds the default models."""
    summary = dataset.facts.summary
    budget = _budget_seconds(summary.rows)
    seconds = {}
    for name in catalogue.models:
        try:
            seconds[name] = catalogue.recipe(name, summary.task).seconds(shape_of(dataset))
        except NotApplicable:
            continue
    kept = {name for name in seconds if seconds[name] * AFFORDABLE_FITS <= budget} | {"tree", "stump", "forest"}
    ensembles: dict[str, Any] = {}
    for name, settings in defaults.SECTIONS["ensembles"].items():
        if settings is None:
            ensembles[name] = None
        elif over := [member for member in settings["over"] if {member, f"{name}-{member}"} <= kept]:
            ensembles[name] = {"over": over}
    return {
        "learners": [name for name in defaults.SECTIONS["learners"] if name in kept],
        "ensembles": ensembles,
        "references": [name for name in defaults.SECTIONS["references"] if name in kept],
        "resampling": _resampling(dataset, budget / sum(seconds[name] for name in kept)),
    }


def starter_text(document: dict[str, Any]) -> str:
    """The study as a commented file. Every value is written as JSON, which is YAML too."""
    lines = ["# Run this with `foldwise run`; `foldwise check` audits the data and lists the cells.", ""]
    for key, value in document.items():
        if key in COMMENTS:
            lines += ["", f"# {COMMENTS[key]}"]
        if isinstance(value, dict):
            lines += [f"{key}:", *(f"  {_flow(name)}: {_flow(each)}".rstrip() for name, each in value.items())]
        else:
            lines.append(f"{key}: {_flow(value)}")
    return "\n".join([*lines, "", SUGGESTIONS])


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and value.isidentifier() and value.lower() not in ("true", "false", "null"):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _budget_seconds(rows: int) -> float:
    """Estimated seconds of fitting: about 60 at 1,000 rows, and 600 at 100,000."""
    return max(60 * (rows / 1000) ** 0.5, 20)


def _resampling(dataset: Dataset, affordable_splits: float) -> dict[str, Any]:
    summary = dataset.facts.summary
    if dataset.facts.moments > 2:
        return {"forward": {"folds": min(5, dataset.facts.moments - 1)}}
    for folds, repeats in FOLDS_AND_REPEATS:
        if folds * repeats <= affordable_splits:
            units = summary.groups or summary.rows
            # With a fold for each group, every repeat would be the same.
            return {
                "cv": {"type": "kfold", "folds": max(min(folds, units), 2), "repeats": repeats if units > folds else 1}
            }
    return {"holdout": None}
