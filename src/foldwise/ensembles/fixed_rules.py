"""`vote`, `sum` and `product`, over live members or over their stored predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from foldwise.ensembles.heterogeneous import HeterogeneousEnsemble
from foldwise.ensembles.rules import Rule, ballots, combine
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model, decide
from foldwise.records.predictions import Predictions
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.settings.models import Recipe


@dataclass(frozen=True)
class FixedRule:
    rule: Rule
    members: Sequence[Learner]
    recipes: Sequence[Recipe] = ()
    """The members' recipes, which tell whether they see separate views."""

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        members = tuple(member.fit(table, sample, seed) for member in self.members)
        return Combined(members, self.rule, sample.prior(table), on_separate_views(self.recipes))


vote = partial(FixedRule, "vote")
sum_rule = partial(FixedRule, "sum")
product = partial(FixedRule, "product")


@dataclass(frozen=True, eq=False)
class Combined(HeterogeneousEnsemble):
    rule: Rule
    prior: Floats
    independent: bool

    def predict(self, table: Table, rows: Ints) -> Floats:
        if self.rule == "vote":
            opinions = ballots(self.member_labels(table, rows, self.prior), table.outputs)
        else:
            opinions = self.member_predictions(table, rows)
        return combine(self.rule, opinions, self.prior, self.independent)


def combine_stored(recipe: Recipe, members: Sequence[Predictions]) -> Predictions:
    """What fitting `recipe` on the members' splits would give.

    `sample_loss` and `table_loss` are NaN: they need predictions on training rows, which are not stored.
    """
    first = members[0]
    prior = first.prior.repeat(first.n_test, axis=0)
    # A member that gave labels only is sure of them.
    opinions = [
        np.where(np.isnan(each.scores) | (recipe.type == "vote"), ballots(each.labels, prior.shape[1]), each.scores)
        for each in members
    ]
    scores = combine(cast(Rule, recipe.type), np.array(opinions), prior, on_separate_views(recipe.members))
    unknown = np.full(len(first.n_test), np.nan)
    return replace(
        first,
        scores=scores,
        labels=decide(scores, prior) if prior.shape[1] > 1 else first.labels,
        calibrated=np.all([each.calibrated for each in members], axis=0),
        has_threshold=np.zeros(len(unknown), bool),
        sample_loss=unknown,
        table_loss=unknown,
        fit_seconds=np.sum([each.fit_seconds for each in members], axis=0),
        predict_seconds=np.sum([each.predict_seconds for each in members], axis=0),
        size=np.sum([each.size for each in members], axis=0),
        n_members=np.full(len(unknown), float(len(members))),
        chosen=np.full(len(unknown), "{}"),
        selected=np.full(len(unknown), "null"),
    )


def on_separate_views(recipes: Sequence[Recipe]) -> bool:
    seen: set[str] = set()
    for features in map(_features, recipes):
        if features is None or seen & features:
            return False
        seen |= features
    return bool(seen)


def _features(recipe: Recipe) -> set[str] | None:
    """The features that a model can see; None for all."""
    if recipe.columns is not None:
        return set(recipe.columns)
    parts = [_features(member) for member in recipe.members]
    return {name for part in parts for name in part or ()} if parts and None not in parts else None
