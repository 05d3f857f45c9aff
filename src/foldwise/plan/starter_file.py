"""A starter study as a commented file, to edit."""

import json
from typing import Any

COMMENTS = {
    "datasets": "Also: positive, group, time, test, drop, keep, categorical, missing, threshold, costs, priors.",
    "learners": "Also: logistic, linear, lda, naive_bayes, knn, svm, mlp, or any estimator: {type: sklearn.svm.NuSVC}",
    "ensembles": "Also: auto, extra_trees, greedy, stacking, vote, sum, product, subspace, arcing, experts, fusion.",
    "references": "Also: lightgbm, catboost, or a score that is already in the table: old_score: {column: NAME}",
    "tuning": "The Brier score is a steadier guide for tuning than the error rate.",
    "resampling": "The first scheme gives the headline. Also: kfold, holdout, loo, bootstrap, forward, given.",
}
SUGGESTIONS = """\
# measure: auc       # the headline measure
# margin: 0.01       # call two models equivalent within this
# analyses: [noise, size, learning_curve, importance, diversity]
# figures: {width: single}
"""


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
