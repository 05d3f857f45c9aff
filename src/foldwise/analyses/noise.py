"""Robustness: error as training labels are flipped."""

from collections.abc import Sequence

import numpy as np

from foldwise.analyses.losses import Rows, measured, pooled, refit_loss
from foldwise.records.learner import Learner
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table


def noise(learner: Learner, table: Table, splits: Sequence[Split], seed: Seed, levels: Sequence[float]) -> Rows:
    rows = []
    for level in sorted(set(levels)):
        totals = [refit_loss(learner, flipped(table, split, level, seed), split, seed) for split in splits]
        rows.append({"noise": level} | measured(table, pooled(table, splits, totals)))
    return {"noise": rows}


def flipped(table: Table, split: Split, share: float, seed: Seed) -> Table:
    """The table, with this share of the split's training rows moved to another of their classes.

    Every model gets the same flips, and a larger share adds to those of a smaller one.
    """
    random, rows = generator(seed, "noise", split.repeat, split.fold), split.train.rows
    classes, codes = np.unique(table.y[rows], return_inverse=True)
    others = classes[(codes + random.integers(1, max(len(classes), 2), len(rows))) % len(classes)]
    chosen = random.permutation(len(rows))[: round(share * len(rows))]
    y = table.y.copy()
    y[rows[chosen]] = others[chosen]
    return table.with_target(y, table.classes)
