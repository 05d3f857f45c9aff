"""Running a study in memory, through the product's own splits, fits and statistics."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import isnan
from typing import Any

import numpy as np

from foldwise.measures.score import score
from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.records.learner import Learner
from foldwise.records.panel import Panel
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed, derive
from foldwise.records.table import Table
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import recipe
from foldwise.settings.outline import BASELINE, Judging, ModelOutline, SchemeOutline
from foldwise.settings.schemes import SCHEMES
from foldwise.statistics.design import Design
from foldwise.statistics.disagreement import Disagreement
from foldwise.statistics.measured import Measured, measure_all
from foldwise.statistics.replicates import Replicates
from foldwise.statistics.resample_result import ResampleResult
from foldwise.statistics.verdicts import Verdicts

ALPHA = 0.05
DESIGNS: dict[str, tuple[str, dict[str, Any]]] = {
    "nested": ("nested", {}),
    "nested 5 × 1": ("nested", {"repeats": 1}),
    "nested 5 × 2": ("nested", {"repeats": 2}),
    "nested 10 × 2": ("nested", {"folds": 10, "repeats": 2}),
    "10 folds × 5": ("kfold", {"repeats": 5}),
    "10 folds": ("kfold", {}),
    "5×2": ("five_by_two", {}),
    "holdout × 5": ("holdout", {"repeats": 5}),
    "holdout": ("holdout", {}),
    "forward": ("forward", {}),
}
Row = dict[str, Any]
"""One observation: `what` was seen, its `value`, and where."""


def learner(name: str, **settings: Any) -> Learner:
    """A kind, or an ensemble over one, as in `bagging-tree`."""
    kind, *members = name.split("-")
    return build(recipe(kind, *map(recipe, members), **settings))


@dataclass(frozen=True, eq=False)
class Study:
    models: Mapping[str, tuple[Learner, Table]]
    """The tables differ in their features alone. Their outside test set holds fresh rows."""
    design: str
    seed: Seed
    measures: tuple[str, ...] | None = None
    """Default: all of the task."""
    margin: float | None = None

    @property
    def table(self) -> Table:
        return next(iter(self.models.values()))[1]

    @cached_property
    def splits(self) -> list[Split]:
        kind, settings = DESIGNS[self.design]
        return list(make_splits(SCHEMES[kind](**settings), self.table, derive(self.seed, self.design)))

    @cached_property
    def panel(self) -> Panel:
        table, (kind, settings) = self.table, DESIGNS[self.design]
        judging = Judging(measure="error" if table.classes else "rmse", alpha=ALPHA, margin=self.margin)
        outlines = tuple(ModelOutline(name=name, type="outside", rank=name != BASELINE) for name in self.models)
        predictions = {
            name: fit_splits(*own, self.splits, derive(self.seed, name)) for name, own in self.models.items()
        }
        scheme = SchemeOutline(name=self.design, type=kind, settings=settings)
        return Panel("", scheme, judging, table.y, table.classes, table.groups, outlines, predictions, table.weights)

    @cached_property
    def results(self) -> dict[str, ResampleResult]:
        design = Design.of(self.panel)
        replicates = Replicates.of(design, self.seed)
        return {name: ResampleResult(name, self.panel, design, replicates) for name in self.models}

    @cached_property
    def measured(self) -> dict[str, dict[str, Measured]]:
        """By model, then measure."""
        return {name: measure_all(result, self.measures) for name, result in self.results.items()}

    def verdicts(self, measure: str, models: Iterable[str] | None = None) -> Verdicts:
        """As if the study had only these models."""
        found = {name: self.measured[name][measure] for name in models or self.models}
        measured = {name: own for name, own in found.items() if not isnan(own.value)}
        design, errors = next(iter(self.results.values())).design, None
        if measure in ("error", "accuracy"):
            tested = {name: self.results[name].tested for name in measured}
            errors = Disagreement.of({name: own.labels != own.y for name, own in tested.items()}, design)
        values = {name: own.value for name, own in measured.items()}
        return Verdicts(measure, values, measured, errors, design, self.panel)

    def on_fresh_rows(self, model: str, measures: Iterable[str], fits: int = 1) -> dict[str, float]:
        """The measures of some fits, spread over the scored splits, on rows that the study never saw."""
        table = self.table
        rows, scored = np.arange(len(table) - table.held_out, len(table)), [s for s in self.splits if s.is_scored]
        chosen = np.random.default_rng(self.seed).permutation(len(scored))[:fits]
        splits = [replace(scored[index], test=rows) for index in chosen]
        fresh = [fit_splits(*self.models[model], [split], derive(self.seed, model)) for split in splits]
        weights = table.weights_of(rows)
        return {
            name: float(np.mean([score(name, table.y[rows], own.scores, own.labels, weights=weights) for own in fresh]))
            for name in measures
        }
