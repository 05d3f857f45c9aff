"""Permutation importance on held-out rows (Breiman 2001)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foldwise.analyses.losses import Rows
from foldwise.learners.excerpt import excerpt
from foldwise.measures.score import compute
from foldwise.measures.tested import Tested
from foldwise.models.fitting import fit_seed
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model, labels_of
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table
from foldwise.settings.measures import MEASURES, as_loss
from foldwise.settings.outline import Judging
from foldwise.steps.decided import decided
from foldwise.steps.select import anova

BATCH_VALUES = 2_000_000
"""Shuffled copies of the test rows are predicted together, up to so many values, as each call has a fixed cost."""


def importance(
    learner: Learner,
    table: Table,
    splits: Sequence[Split],
    seed: Seed,
    repeats: int,
    features: int | None,
    rows: int | None,
    judging: dict[str, Any],
) -> Rows:
    """How much worse the measure gets when one feature is shuffled, with its standard deviation over the splits."""
    judged, rises, weights = Judging.model_validate(judging), [], []
    shuffled = np.zeros(len(table.columns), bool)
    for split in splits:
        model = learner.fit(table, split.train, fit_seed(seed, split))
        if _lacks(model, judged.measure):
            judged = judged.model_copy(update={"measure": "error"})
        random = generator(seed, "importance", split.repeat, split.fold)
        tested = replace(split, test=np.sort(random.permutation(split.test)[:rows]))
        tried = _candidates(model, table, split, features)
        copies = _copies(table, tested, [None, *tried.repeat(repeats)], random)
        losses = np.concatenate([_losses(model, each, tested, table, judged) for each in copies])
        rises.append(np.zeros(len(table.columns)) * losses[0])
        rises[-1][tried] = (losses[1:] - losses[0]).reshape(len(tried), repeats).mean(axis=1)
        shuffled[tried] = True
        weights.append(table.weights_of(split.test).sum())
    # A split on which the measure is undefined, as AUC is on one class, is left out.
    by_split = pd.DataFrame(rises)
    values = by_split.mul(weights, axis=0).sum() / by_split.notna().mul(weights, axis=0).sum()
    found = {"feature": [column.name for column in table.columns], "measure": judged.measure, "value": values}
    known = pd.DataFrame(found | {"spread": by_split.std()})[shuffled].dropna(subset="value")
    return {"importance": known.astype(object).where(known.notna(), None).to_dict("records")}


def _lacks(model: Model, measure: str) -> bool:
    needs = MEASURES[measure].needs
    return (needs in ("scores", "probabilities") and model.labels_only) or (
        needs == "probabilities" and not model.calibrated
    )


def _candidates(model: Model, table: Table, split: Split, most: int | None) -> Ints:
    """All features; or of too many, those that a `select` step kept, and then those most related to the target."""
    if most is None or len(table.columns) <= most:
        return np.arange(len(table.columns))
    left_out = ~np.isin([column.name for column in table.columns], model.selected or ())
    return np.sort(np.lexsort((-anova(table, split.train), left_out))[:most])


def _copies(table: Table, split: Split, shuffles: list[int | None], random: np.random.Generator) -> Iterator[Table]:
    """Tables of the test rows, once for each of `shuffles`, with that feature shuffled.

    The shuffle runs over the training rows too, or it would do nothing to a test set of one row or one group.
    """
    count, pool, own = len(split.test), np.union1d(split.train.rows, split.test), table.x[split.test]
    step = max(BATCH_VALUES // (count * (len(table.columns) + table.outputs)), 1)
    for start in range(0, len(shuffles), step):
        batch = shuffles[start : start + step]
        x = np.tile(own.T, len(batch)).T
        for copy, j in enumerate(batch):
            if j is not None:
                x[copy * count : (copy + 1) * count, j] = table.x[random.choice(pool, count, replace=False), j]
        copies = excerpt(table, np.tile(split.test, len(batch)), x, table.columns)
        if copies.groups is not None:
            # A model may combine a group's rows, which must not reach from one copy into another.
            apart = copies.groups + (copies.groups.max() + 1) * np.arange(len(batch)).repeat(count)
            copies = replace(copies, groups=apart, group_names=())
        yield copies


def _losses(model: Model, copies: Table, split: Split, table: Table, judging: Judging) -> Floats:
    """Of each copy of the test rows, judged as the study judges its predictions."""
    every, prior = np.arange(len(copies)), split.train.prior(table)
    model = decided(model, table, prior, judging, judging.positive, judging.measure)
    scores = np.asarray(model.predict(copies, every), float)
    labels = labels_of(model, copies, every, scores, prior)
    one_split = np.zeros(len(split.test), np.int64)
    shared: dict[str, Any] = {
        "positive": table.place_of(judging.positive),
        "costs": None if judging.costs is None else np.array(judging.costs),
        "priors": None if judging.priors is None else np.array(judging.priors),
        "labels_are_final": True,
    }
    y, weights = table.y[split.test], table.weights_of(split.test)
    parts = every.reshape(-1, len(y))
    tested = (Tested(y, scores[part], labels[part], weights, one_split, one_split, **shared) for part in parts)
    return np.array([as_loss(judging.measure, compute(judging.measure, each)[0]) for each in tested])
