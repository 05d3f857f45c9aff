"""Fits whose predictions are no test results: the inner fits of `nested`, and the fit on all rows.

They have columns of their own beside the test predictions, so that a script which scores every line is not misled.
On a line of fold k, `inner<j>_` is the fit without the folds k and j, and `full_` is the fit on all rows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from foldwise.datasets.predictions.outputs import Output
from foldwise.records.arrays import Ints
from foldwise.records.predictions import Predictions
from foldwise.records.sample import FULL_FIT

FULL = "full_"
PREFIX = r"(full|inner[0-9]+)_(predicted|p_.+)"


@dataclass(frozen=True, eq=False)
class Places:
    """The split and row of each of a model's lines."""

    repeat: Ints
    fold: Ints
    row: Ints


def side_entries(stored: Predictions, places: Places) -> Iterator[tuple[str, Ints]]:
    """Each set of columns, with the entry of `stored` that goes on each line; -1 for none."""
    split = np.repeat(np.arange(len(stored.n_test)), stored.n_test)
    if len(full := np.flatnonzero(stored.repeat[split] == FULL_FIT)):
        yield FULL, full[np.searchsorted(stored.rows[full], places.row)]
    if len(inner := np.flatnonzero(stored.inner[split])):
        line_at = np.zeros((places.repeat.max() + 1, places.row.max() + 1), np.int64)
        line_at[places.repeat, places.row] = np.arange(len(places.row))
        line = line_at[stored.repeat[split[inner]], stored.rows[inner]]
        # An inner fit tests two folds, so the one that a row is not in is their sum less its own.
        own, starts = places.fold[line], np.flatnonzero(np.diff(split[inner], prepend=-1))
        both = np.minimum.reduceat(own, starts) + np.maximum.reduceat(own, starts)
        other = both.repeat(stored.n_test[stored.inner]) - own
        for j in np.unique(other):
            entries = np.full(len(places.row), -1)
            entries[line[other == j]] = inner[other == j]
            yield f"inner{j}_", entries


Read = Callable[[str, Ints], Output | None]
"""What the columns with a prefix hold at these positions among a model's lines; None where they are absent."""


def full_fit(places: Places, read: Read) -> Predictions | None:
    rows, positions = np.unique(places.row, return_index=True)
    if (output := read(FULL, positions)) is None:
        return None
    return Predictions.of(rows, output.scores, output.labels, np.array([len(rows)]), repeat=[FULL_FIT], fold=[FULL_FIT])


def inner_fits(places: Places, read: Read) -> Predictions | None:
    folds = int(places.fold.max()) + 1
    pair = np.zeros((folds, folds), np.int64)
    for index, (j, k) in enumerate(combinations(range(folds), 2)):
        pair[j, k] = pair[k, j] = folds + index
    positions = [np.flatnonzero(places.fold != j) for j in range(folds)]
    outputs = [output for j in range(folds) if (output := read(f"inner{j}_", positions[j]))]
    if len(outputs) < folds:
        return None
    fold = np.concatenate([pair[j, places.fold[own]] for j, own in enumerate(positions)])
    repeat, row = (np.concatenate([codes[own] for own in positions]) for codes in (places.repeat, places.row))
    order = np.lexsort((row, fold, repeat))
    splits, n_test = np.unique(np.column_stack([repeat, fold]), axis=0, return_counts=True)
    scores, labels = (np.concatenate([getattr(each, name) for each in outputs])[order] for name in ("scores", "labels"))
    fits = Predictions.of(row[order], scores, labels, n_test, repeat=splits[:, 0], fold=splits[:, 1])
    return replace(fits, inner=np.ones(len(n_test), bool))
