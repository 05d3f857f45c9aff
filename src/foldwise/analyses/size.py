"""Error against the number of members, from one fit per split."""

from collections.abc import Sequence

import numpy as np

from foldwise.analyses.losses import Rows, measured, pooled, total_loss
from foldwise.models.fitting import fit_seed
from foldwise.records.arrays import Ints
from foldwise.records.learner import Learner
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

STEPS = np.unique(np.outer(10 ** np.arange(6), [1, 1.5, 2, 3, 4, 5, 7]).astype(np.int64))


def size(learner: Learner, table: Table, splits: Sequence[Split], seed: Seed) -> Rows:
    """A fit that stopped early keeps its last error at the larger sizes."""
    curves, largest = [], 0
    for split in splits:
        model = learner.fit(table, split.train, fit_seed(seed, split))
        staged = model.staged_predictions(table, split.test, _sizes(model.n_members))
        curves.append([total_loss(model, table, split, each) for each in ([None] if staged is None else staged)])
        largest = max(largest, 0 if staged is None else model.n_members)
    if not largest:
        return {"size": []}
    sizes = _sizes(largest)
    values = pooled(table, splits, [np.pad(curve, (0, len(sizes) - len(curve)), "edge") for curve in curves])
    return {"size": [{"members": int(n)} | measured(table, value) for n, value in zip(sizes, values, strict=True)]}


def _sizes(members: int) -> Ints:
    return np.append(STEPS[members > STEPS], members)
