"""Fitting one learner on splits, and recording what it predicts."""

import json
from collections.abc import Iterable
from time import perf_counter

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model, check_probabilities, labels_of
from foldwise.records.predictions import Predictions
from foldwise.records.sample import Sample, Split
from foldwise.records.seeds import Seed, derive
from foldwise.records.table import Table
from foldwise.resampling.units import study_rows


def fit_seed(seed: Seed, split: Split) -> Seed:
    """Every model gets this seed on this split, so a member predicts the same alone or nested."""
    return derive(seed, "fit", split.repeat, split.fold)


def final_seed(seed: Seed) -> Seed:
    """Of a model to take home: that of a first split, so that `fixed` has tested this very fit."""
    return derive(seed, "fit", 0, 0)


def final_sample(table: Table) -> Sample:
    """What a model to take home is fitted on: all but the outside test rows."""
    return Sample.of(study_rows(table)).with_case_weights(table)


def fit_splits(
    learner: Learner, table: Table, splits: Iterable[Split], seed: Seed, with_losses: bool = False
) -> Predictions:
    """Fit on each training sample and predict its test rows; `with_losses` also scores the training rows."""
    return Predictions.joined([_fit_split(learner, table, split, seed, with_losses) for split in splits])


def _fit_split(learner: Learner, table: Table, split: Split, seed: Seed, with_losses: bool) -> Predictions:
    started = perf_counter()
    model = learner.fit(table, split.train, fit_seed(seed, split))
    fitted = perf_counter()
    prior = split.train.prior(table)
    scores, labels = _predict(model, table, split.test, prior)
    observed = {
        "fit_seconds": fitted - started,
        "predict_seconds": perf_counter() - fitted,
        "repeat": split.repeat,
        "fold": split.fold,
        "inner": split.inner,
        "n_train": float(split.train.size),
        "prior": prior,
        "calibrated": model.calibrated,
        "has_threshold": model.has_threshold,
        "size": float(model.size),
        "n_members": float(model.n_members),
        "chosen": json.dumps(model.chosen, sort_keys=True),
        "selected": json.dumps(model.selected),
    }
    if with_losses:
        own = split.train.rows
        own_losses = _losses(table, own, *_predict(model, table, own, prior))
        omitted = ~np.isin(split.test, own)
        losses = np.append(own_losses, _losses(table, split.test, scores, labels)[omitted])
        observed["sample_loss"] = np.average(own_losses, weights=split.train.mass)
        observed["table_loss"] = np.average(losses, weights=table.weights_of(np.append(own, split.test[omitted])))
    if model.labels_only:
        scores = np.full_like(scores, np.nan)
    per_split = {name: [value] for name, value in observed.items()}
    return Predictions.of(split.test, scores, labels, np.array([len(split.test)]), **per_split)


def _predict(model: Model, table: Table, rows: Ints, prior: Floats) -> tuple[Floats, Ints]:
    scores = np.asarray(model.predict(table, rows), np.float64)
    if scores.shape != (len(rows), table.outputs):
        raise ValueError(f"the model predicted an array of shape {scores.shape}, not {(len(rows), table.outputs)}")
    if not np.isfinite(scores).all():
        raise ValueError("the model predicted a value that is not a finite number")
    if table.classes and model.calibrated:
        check_probabilities(scores)
    return scores, labels_of(model, table, rows, scores, prior)


def _losses(table: Table, rows: Ints, scores: Floats, labels: Ints) -> Floats:
    return table.task.losses(table.task.answers(scores, labels), table.y[rows])
