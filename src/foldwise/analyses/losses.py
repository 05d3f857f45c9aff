"""How the analyses judge predictions: by `error`, or `rmse` for regression, with the rows' case weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from foldwise.models.fitting import fit_seed
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, decide, labels_of
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

Rows = dict[str, list[dict[str, Any]]]
"""An analysis's result: rows, by the name of their table."""


def total_loss(table: Table, split: Split, scores: Floats, labels: Ints | None = None) -> Floats:
    """The 0/1 or squared loss, summed over the split's test rows. `scores` may have leading axes."""
    answers = table.task.answers(scores, decide(scores, split.train.prior(table)) if labels is None else labels)
    return table.task.losses(answers, table.y[split.test]) @ table.weights_of(split.test)


def refit_loss(learner: Learner, table: Table, split: Split, seed: Seed) -> Floats:
    model = learner.fit(table, split.train, fit_seed(seed, split))
    scores = model.predict(table, split.test)
    return total_loss(table, split, scores, labels_of(model, table, split.test, scores, split.train.prior(table)))


def pooled(table: Table, splits: Sequence[Split], totals: Any) -> Floats:
    """The measure, from each split's total loss along the first axis."""
    mean = np.sum(totals, axis=0) / sum(table.weights_of(split.test).sum() for split in splits)
    return table.task.pooled(mean)


def measured(table: Table, value: Any) -> dict[str, Any]:
    return {"measure": table.task.measure, "value": float(value)}
