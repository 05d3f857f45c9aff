"""Simulated studies in which two models are equally good and a third may be better.

Each row has blocks of features. Blocks a and b have the same distribution, and c carries more signal. One learner is
fitted to each block, so its models on a and b have the same expected value of every measure.
"""

from dataclasses import dataclass

import numpy as np

from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.records.panel import Panel
from foldwise.records.seeds import Seed, derive, generator
from foldwise.records.table import Column, Table
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import recipe
from foldwise.settings.outline import Judging, ModelOutline, SchemeOutline
from foldwise.settings.schemes import SCHEMES

FRESH_ROWS, FEATURES = 1000, 5
DESIGNS = {
    "holdout": ("holdout", {}),
    "holdout ×5": ("holdout", {"repeats": 5}),
    "10-fold": ("kfold", {}),
    "10-fold ×5": ("kfold", {"repeats": 5}),
    "5×2": ("five_by_two", {}),
    "forward": ("forward", {}),
}


@dataclass(frozen=True)
class World:
    shifts: dict[str, float]
    """By block: how far the classes lie apart in each feature, in standard deviations."""
    group_size: int = 1
    """A group has one target, and its rows share half of their variance."""
    shares: tuple[float, ...] = (0.5, 0.5)
    """Of the classes, which lie in a line. Regression has none."""
    rows: int = 150
    without: str = ""
    """A design to skip, for time."""

    @property
    def learners(self) -> tuple[str, ...]:
        return ("lda" if self.shares else "linear", "tree", "stump")

    def draw(self, seed: Seed) -> dict[str, Table]:
        """A table for each block, with fresh rows as its outside test set."""
        rng = generator(seed, "rows")
        groups = np.arange(self.rows + FRESH_ROWS) // self.group_size
        count = groups[-1] + 1
        y = (rng.choice(len(self.shares), count, p=self.shares) if self.shares else rng.normal(size=count))[groups]
        tables = {}
        for block, shift in self.shifts.items():
            noise = (rng.normal(size=(count, FEATURES))[groups] + rng.normal(size=(len(y), FEATURES))) / np.sqrt(2)
            tables[block] = Table(
                x=np.asfortranarray(noise + shift * y[:, None] / (1 if self.shares else 2)),
                y=y,
                columns=tuple(Column(f"x{j}") for j in range(FEATURES)),
                classes=tuple(map(str, range(len(self.shares)))),
                groups=groups if self.group_size > 1 else None,
                time=groups.astype(float),
                held_out=FRESH_ROWS,
            )
        return tables


_SIGNAL, _NOISE = {"a": 0.6, "b": 0.6}, {"a": 0.0, "b": 0.0}
WORLDS = {
    "signal": World(_SIGNAL | {"c": 1.1}),
    "noise": World(_NOISE),
    "grouped": World(_SIGNAL, group_size=5),
    "rare": World(_SIGNAL, shares=(0.85, 0.15), without="10-fold ×5"),
    "regression": World(_SIGNAL, shares=(), without="10-fold ×5"),
    "three": World(_SIGNAL, shares=(1 / 3,) * 3, without="10-fold ×5"),
    "large": World(_SIGNAL, rows=1500, without="10-fold ×5"),
    "large-noise": World(_NOISE, rows=1500, without="10-fold ×5"),
}


def run_study(world: World, seed: Seed) -> dict[str, Panel]:
    """A panel for each design, and `fixed`, which gives the true error. Models are named `<learner> <block>`."""
    tables = world.draw(seed)
    first = tables["a"]
    learners = {name: build(recipe(name)) for name in world.learners}
    judging = Judging(measure="error" if world.shares else "rmse", seed=seed)
    panels = {}
    for design, (kind, settings) in (DESIGNS | {"fixed": ("fixed", {})}).items():
        if design == world.without:
            continue
        splits = list(make_splits(SCHEMES[kind](**settings), first, derive(seed, design)))
        predictions = {
            f"{name} {block}": fit_splits(learner, table, splits, derive(seed, block))
            for name, learner in learners.items()
            for block, table in tables.items()
        }
        models = tuple(ModelOutline(name=name, type=name.split()[0]) for name in predictions)
        scheme = SchemeOutline(name=design, type=kind)
        panels[design] = Panel("", scheme, judging, first.y, first.classes, first.groups, models, predictions)
    return panels
