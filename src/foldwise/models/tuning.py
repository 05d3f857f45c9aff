"""Choosing a model's settings inside each training sample: by a grid, a random search or successive halving."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.learners.chosen import Chosen
from foldwise.learners.encoding import all_sharing
from foldwise.measures.score import score
from foldwise.models.build import build
from foldwise.models.candidates import Candidate, candidates, starters
from foldwise.models.halving import rungs_of
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model, labels_of
from foldwise.records.sample import Sample, Split
from foldwise.records.seeds import Seed, derive, generator
from foldwise.records.table import Table
from foldwise.resampling.inner import inner_splits
from foldwise.settings.measures import as_loss, default_measure
from foldwise.settings.models import Recipe
from foldwise.settings.tuning import Tuning
from foldwise.steps.decided import decided

DIGITS = 12
"""Losses that agree to so many digits are tied, and the earlier candidate wins."""
PATIENCE = 2
"""Under halving, an ensemble stops growing after so many sizes without a gain."""
GAIN = 5e-3


@dataclass(frozen=True)
class Tuned:
    recipe: Recipe

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        recipe, tuning, random = self.recipe, self.recipe.tuning or Tuning(), generator(seed, "candidates")
        if tuning.halving:
            tried = starters(recipe.tune, recipe.kind.size_setting, tuning.trials, random)
        else:
            tried = candidates(recipe.tune, tuning.trials, random)
        splits = inner_splits(table, sample, tuning.folds, derive(seed, "tuning")) if len(tried) > 1 else []
        search = _Search(recipe, tuning, tried, table, sample, seed)
        best = tried[0 if not splits else search.halving(splits) if tuning.halving else search.full(splits)]
        return Chosen(build(recipe.with_values(best)).fit(table, sample, seed), best)


@dataclass(frozen=True)
class _Family:
    """Candidates that differ only in their size, and so need one fit between them."""

    places: list[int]
    sizes: list[int]
    recipes: list[Recipe]

    def within(self, reach: float) -> "_Family":
        """With the same places, but only the sizes up to this share of the largest."""
        count = max(bisect_right(self.sizes, reach * self.sizes[-1]), 1)
        return _Family(self.places, self.sizes[:count], self.recipes[:count])


class _Search:
    def __init__(
        self, recipe: Recipe, tuning: Tuning, tried: list[Candidate], table: Table, sample: Sample, seed: Seed
    ) -> None:
        are_tuned = any(key.startswith(("calibrate", "threshold")) for key in recipe.tune)
        if tuning.halving and recipe.steps.validates and not are_tuned:
            # These two multiply the cost of a fit, and only amend its scores: the winner alone gets them.
            steps = recipe.steps.model_copy(update={"calibrate": None, "threshold": None})
            recipe = recipe.model_copy(update={"steps": steps})
        self.recipe, self.tried, self.table, self.sample, self.seed = recipe, tried, table, sample, seed
        self.halves = tuning.halving
        self.measure = tuning.measure or default_measure([] if table.is_regression else sample.prior(table).tolist())
        self.positive = table.place_of(recipe.positive)

    def full(self, splits: Sequence[Split]) -> int:
        families = self._families()
        losses = np.stack([self._losses(families, split)[:, 0] for split in splits], axis=1)
        return int(_ranking(losses, np.array([len(split.test) for split in splits]))[0])

    def halving(self, splits: list[Split]) -> int:
        """Successive halving (Jamieson and Talwalkar 2016). Squared error breaks ties, which few rows make common."""
        families, losses, sizes = self._families(), list[Floats](), list[int]()
        for rung in rungs_of(splits, len(families), generator(self.seed, "rungs")):
            if rung.afresh:
                losses, sizes = [], []
            families = families[: rung.candidates]
            losses.append(self._losses([family.within(rung.reach) for family in families], rung.split))
            sizes.append(len(rung.split.test))
            family_of = {place: index for index, family in enumerate(families) for place in family.places}
            alive, both = np.array(sorted(family_of)), np.stack(losses, axis=1)
            alive = alive[_ranking(both[alive, :, 1], np.array(sizes))]
            alive = alive[_ranking(both[alive, :, 0], np.array(sizes))]
            families = [families[index] for index in dict.fromkeys(family_of[place] for place in alive)]
        return int(alive[0])

    def _families(self) -> list[_Family]:
        recipes = [self.recipe.with_values(candidate) for candidate in self.tried]
        related: dict[Any, list[tuple[int, int]]] = {}
        for place, (candidate, recipe) in enumerate(zip(self.tried, recipes, strict=True)):
            key = recipe.kind.size_setting
            size = candidate.get(key) if key and not recipe.steps.validates else None
            # The first members of a larger fit are near enough for halving. A full search reads only exact ones.
            if isinstance(size, int) and (self.halves or hasattr(build(recipe), "grow")):
                related.setdefault(repr(candidate | {str(key): None}), []).append((size, place))
            else:
                related[place] = [(0, place)]
        ordered = [sorted(members) for members in related.values()]
        return [
            _Family([place for _, place in each], [size for size, _ in each], [recipes[place] for _, place in each])
            for each in ordered
        ]

    def _losses(self, families: list[_Family], split: Split) -> Floats:
        """Candidates × (the measure's loss, squared error) on one split; NaN for those of other families."""
        table, losses = self.table, np.full((len(self.tried), 2), np.nan)
        mass = self.sample.mass[np.searchsorted(self.sample.rows, split.test)]
        rows, mass = split.test[mass > 0], mass[mass > 0]
        if not len(rows):
            return losses
        y = table.y[rows]
        truth = table.task.truth(y)
        learners = all_sharing([build(family.recipes[-1]) for family in families], table, split.train)
        # Grids tend to ascend, and the neighbours found for the largest k serve the rest.
        for family, learner in reversed(list(zip(families, learners, strict=True))):
            least, gained = np.full(2, np.finfo(float).max / 2), 0
            for step, (scores, labels) in enumerate(self._predictions(family, learner, split.train, rows)):
                loss = as_loss(self.measure, self._score(y, scores, labels, mass))
                # Larger sizes, if they are never reached, count as no better than this one.
                losses[family.places[step:]] = now = np.array([loss, mass @ ((scores - truth) ** 2).sum(axis=1)])
                if (now < least - GAIN * np.abs(least)).any():
                    least, gained = np.fmin(least, now), step
                if self.halves and step >= gained + PATIENCE:
                    break
        return losses

    def _score(self, y: Any, scores: Floats, labels: Ints, mass: Floats) -> float:
        decision = self.recipe.decision
        of_costs = {name: np.array(values) for name in ("costs", "priors") if (values := getattr(decision, name))}
        return score(self.measure, y, scores, labels, self.positive, mass, labels_are_final=True, **of_costs)

    def _predictions(
        self, family: _Family, learner: Learner, train: Sample, rows: Ints
    ) -> Iterator[tuple[Floats, Ints]]:
        """At each size, the scores and the labels that the report would judge. `grow` works only when asked."""
        table, prior, grow = self.table, train.prior(self.table), getattr(learner, "grow", None)
        several = len(family.sizes) > 1
        grown = grow(table, train, self.seed, family.sizes) if several and grow else None
        for fitted in grown or [learner.fit(table, train, self.seed)]:
            model = decided(fitted, table, prior, self.recipe.decision, self.recipe.positive, self.measure)
            staged = model.staged_predictions(table, rows, np.array(family.sizes)) if several and not grow else None
            for scores in [model.predict(table, rows)] if staged is None else staged:
                yield scores, labels_of(model, table, rows, scores, prior)


def _ranking(losses: Floats, sizes: Ints) -> Ints:
    """The order of candidates × splits. Where only some candidates have no value, as with PPV, they count as worst."""
    judged = ~np.isnan(losses).all(axis=0)
    losses = losses[:, judged]
    means = np.where(np.isnan(losses), np.nanmax(losses, axis=0), losses) @ sizes[judged]
    means[np.isclose(means, means.min(), rtol=10.0**-DIGITS, atol=0)] = means.min()
    return np.lexsort((np.isnan(losses).sum(axis=1), means))
