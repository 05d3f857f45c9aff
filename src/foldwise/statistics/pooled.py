"""One measure's values on several datasets, and contrasts between the models' means over them.

The datasets are taken as given, as in a fixed-effect meta-analysis with equal weights: a mean is unsure only by the
standard errors within the datasets.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from foldwise.records.arrays import Bools, Floats, Ints
from foldwise.settings.measures import MEASURES, as_loss
from foldwise.settings.outline import BASELINE
from foldwise.statistics.paired import Studentized


@dataclass(frozen=True, eq=False)
class Pooled:
    measure: str
    by_draw: pd.DataFrame
    """Datasets × models. The draws of a generator each have a row."""
    counted_as: Mapping[str, str]
    """The dataset that each row counts as."""
    errors: pd.DataFrame
    """The rows of `standard_errors` for this measure."""

    @property
    def models(self) -> list[str]:
        return list(self.by_draw.columns)

    @cached_property
    def values(self) -> pd.DataFrame:
        """Datasets × models, where the draws of a generator are averaged into one dataset."""
        return self.by_draw.groupby(self.counted_as, sort=False).mean()

    def having(self, needed: Sequence[str]) -> "Pooled":
        """The datasets on which all these models have a value, and the models that have one on all of those."""
        return replace(self, by_draw=self.by_draw.dropna(subset=list(needed)).dropna(axis=1))

    def on(self, dataset: str) -> "Pooled":
        return replace(self, by_draw=self.by_draw[self.by_draw.index.map(self.counted_as) == dataset])

    @property
    def is_scaled(self) -> bool:
        return MEASURES[self.measure].has_units and len(self.values) > 1

    @cached_property
    def scale(self) -> pd.Series:
        """By dataset. A measure with units is taken as a share of what no skill would score."""
        size = self.values[BASELINE] if BASELINE in self.values else self.values.mean(axis=1)
        return size.where(self.is_scaled & (size > 0), 1.0)

    @cached_property
    def losses(self) -> pd.DataFrame:
        return as_loss(self.measure, self.values).div(self.scale, axis=0)

    @property
    def sign(self) -> int:
        """What turns a loss, or a difference in loss, back into the measure."""
        return -1 if MEASURES[self.measure].better == "higher" else 1

    @cached_property
    def pairs(self) -> Studentized:
        """Models × models: the row's mean loss less the column's. The error is NaN where the scheme has no test."""
        means = self.losses.to_numpy().mean(axis=0)
        return _summed(means[:, None] - means, self._variances("standard_error"), self._by_pair("df"))

    def mean_differences(self, contrasts: Sequence[Sequence[tuple[str, str]]]) -> Studentized:
        """For each list of pairs of models, the mean over the pairs of the first one's loss less the second's.

        Each pair keeps its own standard error. The pairs are correlated as their differences are between test rows.
        """
        own, rows, df = self._variances("standard_error"), self._variances("row_error"), self._by_pair("df")
        means, found = self.losses.to_numpy().mean(axis=0), []
        for pairs in contrasts:
            a, b = (self.by_draw.columns.get_indexer(side) for side in zip(*pairs, strict=True))
            i, j = a[:, None], b[:, None]
            covariance = (rows[:, i, b] + rows[:, j, a] - rows[:, i, a] - rows[:, j, b]) / 2
            stretch = np.sqrt(own[:, a, b] / np.where(rows[:, a, b] > 0, rows[:, a, b], np.inf))
            parts = np.einsum("di,dij,dj->d", stretch, covariance, stretch)
            # Pairs whose differences cancel between rows still each have their training sets' luck.
            parts = np.maximum(parts, own[:, a, b].sum(axis=1)) / len(pairs) ** 2
            found.append(((means[a] - means[b]).mean(), parts, df[:, a, b].min(axis=1)))
        differences, parts, least_df = (np.array(each).T for each in zip(*found, strict=True))
        return _summed(differences, parts, least_df)

    def _variances(self, column: str) -> Floats:
        """Each draw's part in the variance of a difference between two means."""
        datasets = self.by_draw.index.map(self.counted_as)
        divisor = len(self.values) * (datasets.value_counts() * self.scale)[datasets].to_numpy()
        squares = np.where(self._by_pair("df") > 0, self._by_pair(column) ** 2, np.nan)
        return np.where(np.eye(len(self.models), dtype=bool), 0.0, squares) / divisor[:, None, None] ** 2

    def _by_pair(self, column: str) -> Floats:
        """A column of `errors` as draws × models × models."""
        (draw, a, b), known = self._places
        found = np.full((len(self.by_draw), len(self.models), len(self.models)), np.nan)
        found[draw, a, b] = found[draw, b, a] = self.errors[column].to_numpy(float)[known]
        return found

    @cached_property
    def _places(self) -> tuple[Ints, Bools]:
        """The draw and the two models of those rows of `errors` that have them here, and which rows those are."""
        axes = {"dataset": self.by_draw.index, "model_a": self.by_draw.columns, "model_b": self.by_draw.columns}
        places = np.array([axis.get_indexer(self.errors[column]) for column, axis in axes.items()])
        known = places.min(axis=0) >= 0
        return places[:, known], known


def _summed(estimate: Floats, parts: Floats, df: Floats) -> Studentized:
    """With Satterthwaite's (1946) degrees of freedom."""
    variance = parts.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return Studentized(
            estimate, np.sqrt(variance), np.where(variance > 0, variance**2 / (parts**2 / df).sum(axis=0), np.inf)
        )
