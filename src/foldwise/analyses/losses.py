"""How the analyses judge predictions: by `error`, or `rmse` for regression, with the rows' case weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from foldwise.models.fitting import fit_seed
from foldwise.records.arrays import Floats
from foldwise.records.learner import Learner, Model, labels_of
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

Rows = dict[str, list[dict[str, Any]]]
"""An analysis's result: rows, by the name of their table."""


def total_loss(model: Model, table: Table, split: Split, scores: Floats | None = None) -> Floats:
    """The 0/1 or squared loss of the model, or of one of its stages' `scores`, summed over the split's test rows."""
    scores = model.predict(table, split.test) if scores is None else scores
    answers = table.task.answers(scores, labels_of(model, table, split.test, scores, split.train.prior(table)))
    return table.task.losses(answers, table.y[split.test]) @ table.weights_of(split.test)


def refit_loss(learner: Learner, table: Table, split: Split, seed: Seed) -> Floats:
    return total_loss(learner.fit(table, split.train, fit_seed(seed, split)), table, split)


def pooled(table: Table, splits: Sequence[Split], totals: Any) -> Floats:
    """The measure, from each split's total loss along the first axis."""
    mean = np.sum(totals, axis=0) / sum(table.weights_of(split.test).sum() for split in splits)
    return table.task.pooled(mean)


def measured(table: Table, value: Any) -> dict[str, Any]:
    return {"measure": table.task.measure, "value": float(value)}
