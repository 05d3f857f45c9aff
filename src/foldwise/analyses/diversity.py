"""The kappa–error diagram (Margineantu and Dietterich 1997)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from foldwise.analyses.losses import Rows
from foldwise.models.fitting import fit_seed
from foldwise.records.arrays import Ints
from foldwise.records.learner import Learner
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

MEMBERS = 25
"""So many members, evenly spaced, stand for a larger ensemble: 300 pairs."""


def diversity(learner: Learner, table: Table, splits: Sequence[Split], seed: Seed) -> Rows:
    """For each pair of members, numbered from 1, their agreement and mean error on the splits that have both."""
    calls: list[tuple[Ints, Ints]] = []
    for split in splits:
        model = learner.fit(table, split.train, fit_seed(seed, split))
        if (labels := model.member_labels(table, split.test, split.train.prior(table))) is not None:
            calls.append((labels, table.y[split.test]))
    most = max((len(labels) for labels, _ in calls), default=0)
    rows = []
    for a, b in combinations(np.linspace(0, most - 1, min(most, MEMBERS)).round().astype(int).tolist(), 2):
        first, second, y = np.hstack([[labels[a], labels[b], truth] for labels, truth in calls if b < len(labels)])
        error = (np.mean(first != y) + np.mean(second != y)) / 2
        rows.append({"member_a": a + 1, "member_b": b + 1, "kappa": kappa(first, second), "error": float(error)})
    return {"diversity": rows}


def kappa(first: Ints, second: Ints) -> float:
    """Cohen's kappa; 1 for two members that only ever say the same one class."""
    classes = max(first.max(), second.max()) + 1
    by_chance = np.bincount(first, minlength=classes) @ np.bincount(second, minlength=classes) / len(first) ** 2
    return 1.0 if by_chance == 1 else float((np.mean(first == second) - by_chance) / (1 - by_chance))
