"""Panels of made-up predictions on the product's own splits."""

import numpy as np

from foldwise.records.panel import Panel
from foldwise.records.predictions import Predictions
from foldwise.records.table import Column, Table
from foldwise.resampling.splits import make_splits
from foldwise.settings.outline import Judging, ModelOutline, SchemeOutline
from foldwise.settings.schemes import SCHEMES


def table_of(rows=60, classes=2, group_size=None, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) % classes) if classes else rng.normal(size=rows)
    groups = None if group_size is None else rng.permutation(rows) // group_size
    return Table(
        rng.normal(size=(rows, 3)), y, tuple(map(Column, "uvw")), tuple("abcdefghijklmnopqrstuvwxyz"[:classes]), groups
    )


def guesses(table, splits, skill, seed):
    """Noisy scores that lean towards the truth by `skill`."""
    rng = np.random.default_rng(seed)
    rows = np.concatenate([split.test for split in splits])
    noise = rng.normal(size=(len(table), table.outputs))[rows] + 0.3 * rng.normal(size=(len(rows), table.outputs))
    if table.is_regression:
        scores = table.y[rows, None] + noise / skill
    else:
        scores = np.exp(noise + skill * np.eye(table.outputs)[table.y[rows]])
        scores /= scores.sum(axis=1, keepdims=True)
    return Predictions.of(
        rows,
        scores,
        scores.argmax(axis=1),
        np.array([len(split.test) for split in splits]),
        repeat=[split.repeat for split in splits],
        fold=[split.fold for split in splits],
        inner=[split.inner for split in splits],
        n_train=[float(split.train.size) for split in splits],
        sample_loss=rng.uniform(0, 0.1, len(splits)),
        table_loss=rng.uniform(0.1, 0.2, len(splits)),
    )


def panel_of(table, predictions, scheme="holdout", models=None, dataset="data", **judging):
    judging = {"measure": "rmse" if table.is_regression else "error"} | judging
    return Panel(
        dataset=dataset,
        scheme=SchemeOutline(name=scheme, type=scheme),
        judging=Judging(**judging),
        y=table.y,
        classes=table.classes,
        groups=table.groups,
        models=models or tuple(ModelOutline(name=name, type="outside") for name in predictions),
        predictions=predictions,
    )


def guessed_panel(table, scheme, settings=None, skills=(1.0, 1.5, 4.0), **more):
    splits = list(make_splits(SCHEMES[scheme](**(settings or {})), table, 1))
    predictions = {f"m{index}": guesses(table, splits, skill, index) for index, skill in enumerate(skills)}
    return panel_of(table, predictions, scheme, **more)


def one_test_set(y, scores, classes=("no", "yes"), groups=None, **judging):
    """From each model's probabilities of the second class, or of all classes."""
    y = np.asarray(y)
    predictions = {}
    for name, own in scores.items():
        own = np.asarray(own, float)
        own = np.column_stack([1 - own, own]) if own.ndim == 1 else own
        predictions[name] = Predictions.of(np.arange(len(y)), own, own.argmax(axis=1), np.array([len(y)]))
    return panel_of(Table(np.empty((len(y), 0)), y, (), classes, groups), predictions, **judging)


def estimate(tables, model, measure):
    return tables["estimates"].set_index(["model", "measure"]).loc[model, measure]


def comparison(tables, measure, pair=0):
    return tables["comparisons"].query("measure == @measure").iloc[pair]
