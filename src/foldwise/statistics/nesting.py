"""Where the inner fits of `nested` lie among a model's stored predictions."""

from dataclasses import dataclass

import numpy as np

from foldwise.records.arrays import Ints
from foldwise.records.predictions import Predictions


@dataclass(frozen=True, eq=False)
class Nesting:
    """A scored entry has one inner prediction for each other fold of its repeat. These form `folds` − 1 layers, each
    laid out as the scored entries are. A cell is one scored split in one layer."""

    folds: int
    entry: Ints
    """Per entry of the layers: its position among the stored entries."""
    cell: Ints
    """Per entry of the layers."""
    fit: Ints
    """Per cell: the stored split that predicted it."""
    without: Ints
    """Per cell: the scored split whose fold that fit also left out."""

    @classmethod
    def of(cls, stored: Predictions, split: Ints) -> "Nesting | None":
        """None unless every pair of folds has its fit. `split` is that of each scored entry."""
        entries, splits = len(split), int(split[-1]) + 1
        folds = splits // len(np.unique(stored.repeat))
        if not stored.inner.any() or len(stored.rows) != folds * entries:
            return None
        fit = np.repeat(np.arange(len(stored.n_test)), stored.n_test)
        keys = stored.repeat[fit] * (stored.rows.max() + 1) + stored.rows
        order = np.argsort(keys[:entries])
        scored = order[np.searchsorted(keys[:entries], keys[entries:], sorter=order).clip(max=entries - 1)]
        own, starts = split[scored], stored.offsets[splits:-1] - entries
        both = np.minimum.reduceat(own, starts) + np.maximum.reduceat(own, starts)
        other = both[fit[entries:] - splits] - own
        entry = np.full((folds, entries), -1)
        entry[(other - own) % folds, scored] = np.arange(entries, len(keys))
        if (entry[1:] < 0).any():
            return None
        cell = (splits * np.arange(folds - 1)[:, None] + split).ravel()
        first = entry[1:].ravel()[np.flatnonzero(np.diff(cell, prepend=-1))]
        return cls(folds, entry[1:].ravel(), cell, fit[first], other[first - entries])

    @property
    def cells(self) -> int:
        return len(self.fit)

    @property
    def splits(self) -> int:
        return self.cells // (self.folds - 1)

    @property
    def tested(self) -> Ints:
        """Per cell: its scored split."""
        return np.arange(self.cells) % self.splits

    @property
    def mirror(self) -> Ints:
        """Per cell: the other cell that its fit predicted."""
        return (self.folds - 2 - np.arange(self.cells) // self.splits) * self.splits + self.without
