"""Small tables made for the tests of models."""

import numpy as np

from foldwise.models.build import build
from foldwise.records.sample import Sample, Split
from foldwise.records.table import Column, Table


def table_of(x, y, levels=None, **more):
    """Whole-number `y` are classes. `levels` gives the number of levels of each categorical column, by position."""
    x, y, levels = np.asfortranarray(x, float), np.asarray(y), levels or {}
    columns = tuple(
        Column(f"x{j}", tuple(f"level {i}" for i in range(levels[j])) if j in levels else None)
        for j in range(x.shape[1])
    )
    classes = () if y.dtype.kind == "f" else tuple(f"class {k}" for k in range(max(y.max() + 1, 2)))
    return Table(x, y, columns, classes, **more)


def blobs(rows=150, classes=3, columns=4, seed=0, gap=1.0):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(rows) % classes)
    return random.normal(size=(rows, columns)) + gap * random.normal(size=(classes, columns))[y], y


def everything(table):
    return Sample.of(np.arange(len(table)))


def halves(table):
    return Split(0, 0, Sample.of(np.arange(len(table) // 2)), np.arange(len(table) // 2, len(table)))


def predicted(recipe, table, split=None, seed=1):
    split = split or halves(table)
    return build(recipe).fit(table, split.train, seed).predict(table, split.test)


def error_of(recipe, table):
    return np.mean(predicted(recipe, table).argmax(axis=1) != table.y[halves(table).test])


def changed(recipe, **fields):
    return type(recipe)(**(dict(recipe) | fields))
