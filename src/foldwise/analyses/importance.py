"""Permutation importance on held-out rows."""

from collections.abc import Sequence

import numpy as np

from foldwise.analyses.losses import Rows, measured, pooled, total_loss
from foldwise.learners.excerpt import excerpt
from foldwise.models.fitting import fit_seed
from foldwise.records.arrays import Floats
from foldwise.records.learner import Learner
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table


def importance(learner: Learner, table: Table, splits: Sequence[Split], seed: Seed, repeats: int) -> Rows:
    """The rise in the measure when one feature is shuffled, with its standard deviation over the splits."""
    totals = [_losses(learner, table, split, seed, repeats) for split in splits]
    overall = pooled(table, splits, totals)
    by_split = np.array([pooled(table, [split], [total]) for split, total in zip(splits, totals, strict=True)])
    rises = by_split[:, 1:] - by_split[:, :1]
    spreads = rises.std(axis=0, ddof=1).tolist() if len(splits) > 1 else [None] * len(table.columns)
    return {
        "importance": [
            {"feature": column.name} | measured(table, shuffled - overall[0]) | {"spread": spread}
            for column, shuffled, spread in zip(table.columns, overall[1:], spreads, strict=True)
        ]
    }


def _losses(learner: Learner, table: Table, split: Split, seed: Seed, repeats: int) -> Floats:
    """The total loss with the test rows as they are, and then with each feature shuffled.

    The shuffle runs over the training rows too, or it would do nothing to a test set of one row or one group.
    """
    model = learner.fit(table, split.train, fit_seed(seed, split))
    x, rows = np.asfortranarray(table.x[split.test]), np.arange(len(split.test))
    tested = excerpt(table, split.test, x, table.columns)

    def loss() -> Floats:
        # A new table over a new view, so that nothing derived from the earlier values is reused.
        return total_loss(table, split, model.predict(tested.with_features(x.view(), table.columns), rows))

    random, pool = generator(seed, "importance", split.repeat, split.fold), np.union1d(split.train.rows, split.test)
    totals = np.zeros(len(table.columns) + 1)
    totals[0] = intact = loss()
    for j in range(len(table.columns)):
        rise = 0.0
        for _ in range(repeats):
            x[:, j] = table.x[random.choice(pool, len(rows), replace=False), j]
            rise += float(loss() - intact)
        x[:, j] = table.x[split.test, j]
        totals[j + 1] = intact + rise / repeats
    return totals
