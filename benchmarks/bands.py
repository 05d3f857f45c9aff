"""How often the curves' bands hold the true curve, and how wide they are against the spread between studies.

python -m benchmarks.bands [--studies 300] [--seed 1]
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise.learners.logistic import Logistic
from foldwise.models.fitting import fit_splits
from foldwise.records.panel import Panel
from foldwise.records.table import Column, Table
from foldwise.resampling.splits import make_splits
from foldwise.settings.outline import Judging, ModelOutline, SchemeOutline
from foldwise.settings.schemes import SCHEMES
from foldwise.statistics.evaluate import evaluate

WORLDS = {
    "one test set of 200": (600, 1, -0.5, "holdout", {}),
    "5 folds × 2, 300 rows": (300, 1, 0.0, "kfold", {"folds": 5, "repeats": 2}),
    "5 folds, 800 rows, 12% positive": (800, 1, -2.6, "kfold", {"folds": 5}),
    "5 folds, 60 groups of 8": (480, 8, 0.0, "kfold", {"folds": 5}),
}
"""Rows, rows in a group, the intercept of the true model, and the scheme."""
AT = np.array([0.1, 0.3, 0.5, 0.7])


def observe(world: str, seed: int) -> Iterator[dict]:
    """A logistic model's bands at a few points of each curve."""
    rows, size, intercept, scheme, settings = WORLDS[world]
    rng, groups = np.random.default_rng(seed), np.arange(rows) // size
    x = (rng.normal(size=(rows, 3)) + 2 * rng.normal(size=(rows, 3))[groups]) / np.sqrt(5)
    y = (rng.logistic(size=rows)[groups] < intercept + x @ [1.2, 0.6, 0]).astype(np.int64)
    table = Table(np.asfortranarray(x), y, tuple(map(Column, "uvw")), ("no", "yes"), groups if size > 1 else None)
    stored = fit_splits(Logistic(), table, make_splits(SCHEMES[scheme](**settings), table, seed), seed)
    design, models = SchemeOutline(name=scheme, type=scheme), (ModelOutline(name="m", type="logistic"),)
    panel = Panel("d", design, Judging(measure="auc"), y, table.classes, table.groups, models, {"m": stored})
    for curve, points in evaluate(panel)["curves"].dropna(subset="low").groupby("curve"):
        # The reliability curve has a point for each bin, so those are followed by their order.
        along = np.linspace(0, 1, len(points)) if curve == "reliability" else points["x"]
        for at in np.array([1, 3, 6, 8]) / 9 if curve == "reliability" else AT:
            ends = {name: np.interp(at, along, points[name]) for name in ("y", "low", "high")}
            yield {"world": world, "curve": curve, "at": at} | ends


def coverage(worlds: list[str], studies: int, seed: int) -> pd.DataFrame:
    """The true curve is the mean over the studies."""
    seen = pd.DataFrame(row for world in worlds for study in range(studies) for row in observe(world, seed + study))
    heights = seen.groupby(["world", "curve", "at"])["y"]
    truth = heights.transform("mean")
    seen["covered"] = (seen["low"] <= truth) & (truth <= seen["high"])
    seen["width"] = (seen["high"] - seen["low"]) / (2 * 1.96 * heights.transform("std"))
    by_point = seen.groupby(["world", "curve", "at"])[["covered", "width"]].mean().groupby(["world", "curve"])
    return by_point.agg(covered=("covered", "mean"), least=("covered", "min"), width=("width", "mean"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    print(coverage(list(WORLDS), **vars(parser.parse_args())).round(3).to_string())
