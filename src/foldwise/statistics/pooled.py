"""One measure's values on several datasets, and contrasts between the models' means over them.

The datasets are taken as given, as in a fixed-effect meta-analysis with equal weights: a mean is unsure only by the
standard errors within the datasets.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from foldwise.records.arrays import Floats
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
        return _summed(means[:, None] - means, *self._variances)

    def contrasts(self, weights: Floats) -> Studentized:
        """From contrasts × models, where each row sums to 0."""
        used = np.flatnonzero(weights.any(axis=0))
        variances, df = (each[:, used[:, None], used] for each in self._variances)
        # The variances of all differences fix the covariance up to what contrasts do not see (Gower 1966). They are
        # estimated pair by pair, so they may not quite fit together; a negative direction is taken as 0.
        centring = np.eye(len(used)) - 1 / len(used)
        sizes, axes = np.linalg.eigh(-centring @ np.nan_to_num(variances) @ centring / 2)
        parts = ((weights[:, used] @ axes) ** 2 * sizes.clip(0)[:, None]).sum(axis=-1)
        parts[np.isnan(variances).any(axis=(1, 2))] = np.nan
        return _summed(weights @ self.losses.to_numpy().mean(axis=0), parts, df.min(axis=(1, 2))[:, None])

    @cached_property
    def _variances(self) -> tuple[Floats, Floats]:
        """Draws × models × models: each draw's part in the variance of a mean difference, and the part's df."""
        draws, models = self.by_draw.index, self.by_draw.columns
        places = [
            draws.get_indexer(self.errors["dataset"]),
            *(models.get_indexer(self.errors[f"model_{x}"]) for x in "ab"),
        ]
        known = np.min(places, axis=0) >= 0
        draw, a, b = (each[known] for each in places)
        squares, df = np.full((2, len(draws), len(models), len(models)), np.nan)
        squares[draw, a, b] = squares[draw, b, a] = self.errors["standard_error"].to_numpy(float)[known] ** 2
        df[draw, a, b] = df[draw, b, a] = self.errors["df"].to_numpy(float)[known]
        squares[:, range(len(models)), range(len(models))], df[:, range(len(models)), range(len(models))] = 0, np.inf
        datasets = draws.map(self.counted_as)
        divisor = len(self.values) * (datasets.value_counts() * self.scale)[datasets].to_numpy()
        return np.where(df > 0, squares, np.nan) / divisor[:, None, None] ** 2, df


def _summed(estimate: Floats, parts: Floats, df: Floats) -> Studentized:
    """With Satterthwaite's (1946) degrees of freedom."""
    variance = parts.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return Studentized(
            estimate, np.sqrt(variance), np.where(variance > 0, variance**2 / (parts**2 / df).sum(axis=0), np.inf)
        )
