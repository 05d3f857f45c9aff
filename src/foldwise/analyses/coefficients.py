"""A linear model's formula, in the columns' own units."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from foldwise.analyses.losses import Rows
from foldwise.learners.delegate import Delegate
from foldwise.learners.encoding import Encoding
from foldwise.learners.linear import LinearFunction
from foldwise.learners.posteriors import LinearClassifier
from foldwise.models.fitting import final_sample, final_seed
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.steps.calibrate import Sigmoid
from foldwise.steps.validated import Calibrated

MISSING = "(missing)"
MOST_CLASSES = 30
"""The formula of more classes is too long to read, and would be most of the report."""


def coefficients(learner: Learner, table: Table, splits: Sequence[Split], seed: Seed, positive: str | None) -> Rows:
    """Of the model that `fit` saves. Two classes get the positive one's log odds, and more each one's to their mean."""
    if table.outputs > MOST_CLASSES:
        return {}
    sample = final_sample(table)
    model = learner.fit(table, sample, final_seed(seed))
    curves: Sequence[Any] = ()
    while isinstance(model, Delegate):
        curves = model.calibration.curves if isinstance(model, Calibrated) else curves
        table, model = model.seen(table), model.model
    if isinstance(model, LinearFunction):
        formulas = {"": np.append(model.slopes[:, 0], model.intercept)}
    elif isinstance(model, LinearClassifier):
        weights, names = np.column_stack([model.slopes, model.intercepts]), [table.classes[k] for k in model.present]
        formulas = dict(zip(names, weights - weights.mean(axis=0), strict=True))
        if len(names) == 2:
            odds = weights[1] - weights[0]
            if curves and isinstance(curve := curves[0], Sigmoid):  # which is a straight line in the log odds
                odds = np.append(curve.slope * odds[:-1], curve.slope * odds[-1] + curve.intercept)
            formulas = {names[0]: -odds} if positive == names[0] else {names[1]: odds}
    else:
        return {}
    terms = (
        {"class": name} | term
        for name, own in formulas.items()
        for term in _terms(own, model.encoding, table, sample.rows)
    )
    return {"coefficients": list(terms)}


def _terms(weights: Floats, encoding: Encoding, table: Table, rows: Ints) -> Iterator[dict[str, Any]]:
    """From the weights of the encoded columns, and then the intercept. A category is set against its first level."""
    terms: dict[Any, list[tuple[float, str, float | None]]] = {}
    intercept = weights[-1]
    for j, weight, centre, factor in zip(encoding.numeric, weights, encoding.centre, encoding.factor, strict=False):
        terms[j] = [(weight * factor, "", float(weight))]
        intercept -= weight * factor * centre
    for j, lookup, first in zip(encoding.levels.columns, encoding.levels.lookups, encoding.edges, strict=False):
        names = (*(table.columns[j].levels or ()), MISSING)
        seen = np.unique(np.fmin(table.x[rows, j], len(names) - 1).astype(np.int64))
        own = np.where(lookup[seen] < 0, 0.0, weights[first + lookup[seen]])
        terms[j] = [(weight - own[0], names[level], None) for level, weight in zip(seen, own, strict=True)]
        intercept += own[0]
    yield {"feature": "", "value": float(intercept), "level": "", "per_sd": None}
    for j in sorted(terms):
        for value, level, per_sd in terms[j]:
            yield {"feature": table.columns[j].name, "value": float(value), "level": level, "per_sd": per_sd}
