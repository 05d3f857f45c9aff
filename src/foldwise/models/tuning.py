"""Choosing a model's settings inside each training sample, by a grid or a random search."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.learners.delegate import Delegate
from foldwise.learners.encoding import all_sharing
from foldwise.measures.score import score
from foldwise.models.build import build
from foldwise.records.learner import Learner, Model, labels_of
from foldwise.records.sample import Sample, Split
from foldwise.records.seeds import Seed, derive, generator
from foldwise.records.table import Table
from foldwise.resampling.inner import inner_splits
from foldwise.settings.measures import as_loss, default_measure
from foldwise.settings.models import Range, Recipe, Tuning

TRIALS = 20
DIGITS = 12
"""Losses that agree to so many digits are tied, and the earlier candidate wins."""

Candidate = dict[str, Any]


@dataclass(frozen=True)
class Tuned:
    recipe: Recipe

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        tuning = self.recipe.tuning or Tuning()
        tried = candidates(self.recipe.tune, tuning.trials, generator(seed, "candidates"))
        splits = inner_splits(table, sample, tuning.folds, derive(seed, "tuning")) if len(tried) > 1 else []
        losses = np.full((len(tried), len(splits)), np.nan)
        measure = tuning.measure or default_measure([] if table.is_regression else sample.prior(table).tolist())
        learners = [build(self.recipe.with_values(candidate)) for candidate in tried]
        for j, split in enumerate(splits):
            # Grids tend to ascend, and the neighbours found for the largest k serve the rest.
            for i, learner in reversed(list(enumerate(all_sharing(learners, table, split.train)))):
                losses[i, j] = self._loss(measure, learner, table, sample, split, seed)
        best = _winner(losses, np.array([len(split.test) for split in splits]))
        return TunedModel(learners[best].fit(table, sample, seed), tried[best])

    def _loss(self, measure: str, learner: Learner, table: Table, sample: Sample, split: Split, seed: Seed) -> float:
        mass = sample.mass[np.searchsorted(sample.rows, split.test)]
        rows = split.test[mass > 0]
        if not len(rows):
            return np.nan
        model = learner.fit(table, split.train, seed)
        scores = model.predict(table, rows)
        labels = None if table.is_regression else labels_of(model, table, rows, scores, split.train.prior(table))
        positive = table.classes.index(self.recipe.positive) if self.recipe.positive in table.classes else None
        return as_loss(measure, score(measure, table.y[rows], scores, labels, positive, mass[mass > 0]))


def _winner(losses: np.ndarray, sizes: np.ndarray) -> int:
    """Of candidates × splits. Where only some candidates have no value, as with PPV, they count as the worst."""
    judged = ~np.isnan(losses).all(axis=0)
    if not judged.any():
        return 0
    losses = losses[:, judged]
    means = np.where(np.isnan(losses), np.nanmax(losses, axis=0), losses) @ sizes[judged]
    best = np.isclose(means, means.min(), rtol=10.0**-DIGITS, atol=0)
    return int(np.where(best, np.isnan(losses).sum(axis=1), np.inf).argmin())


def candidates(
    space: Mapping[str, Sequence[Any] | Range], trials: int | None, random: np.random.Generator
) -> list[Candidate]:
    """The whole grid in its order, or so many distinct random points. The order of the keys does not matter."""
    keys = sorted(space)
    axes = [space[key] for key in keys]
    lists = [axis for axis in axes if not isinstance(axis, Range)]
    if len(lists) == len(axes) and (trials is None or trials >= math.prod(map(len, lists))):
        return [dict(zip(keys, point, strict=True)) for point in itertools.product(*lists)]
    wanted = trials or TRIALS
    points: dict[str, Candidate] = {}
    # A range of whole numbers may hold fewer points than are wanted.
    for _ in range(20 * wanted):
        point = {key: _draw(axis, random) for key, axis in zip(keys, axes, strict=True)}
        points[repr(point)] = point
        if len(points) == wanted:
            break
    return list(points.values())


def _draw(axis: Sequence[Any] | Range, random: np.random.Generator) -> Any:
    if not isinstance(axis, Range):
        return axis[int(random.integers(len(axis)))]
    whole = isinstance(axis.low, int) and isinstance(axis.high, int)
    low, high = axis.low, axis.high + whole
    value = math.exp(random.uniform(math.log(low), math.log(high))) if axis.log else random.uniform(low, high)
    return min(max(math.floor(value) if whole else value, axis.low), axis.high)


@dataclass(frozen=True, eq=False)
class TunedModel(Delegate):
    candidate: Candidate

    @property
    def chosen(self) -> dict[str, Any]:
        return self.model.chosen | self.candidate
