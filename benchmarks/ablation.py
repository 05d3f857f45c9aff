"""How often a contrast over several pairs of fitted models is wrong: an effect of `vary`, or bagging against boosting.

python -m benchmarks.ablation [--studies 300] [--seed 1]

Each of four learners is fitted on two sets of features, which are equally good or, for the power, unequal. The contrast
is the mean over the learners, on one dataset and on three.
"""

import argparse

import numpy as np
import pandas as pd

from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.records.panel import Panel
from foldwise.records.table import Column, Table
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import recipe
from foldwise.settings.outline import Judging, ModelOutline, SchemeOutline
from foldwise.statistics.comparisons import compare
from foldwise.statistics.design import Design
from foldwise.statistics.frames import frame
from foldwise.statistics.measured import measure_all
from foldwise.statistics.pooled import Pooled
from foldwise.statistics.replicates import Replicates
from foldwise.statistics.resample_result import ResampleResult

ROWS = 150
LEARNERS = ("lda", "knn", "tree", "stump")
SCHEME = SchemeOutline(name="cv", type="nested", settings={"repeats": 2})
WORLDS = {"equal": (0.7, 0.7), "noise": (0.0, 0.0), "unequal": (0.7, 0.35)}
"""How far the classes lie apart on each of the three features of either set."""


def evaluated(world: str, seed: int) -> tuple[dict[str, float], pd.DataFrame]:
    """One dataset's errors, and its rows of `standard_errors`."""
    rng = np.random.default_rng([list(WORLDS).index(world), seed])
    y = rng.integers(2, size=ROWS)
    x = rng.normal(size=(ROWS, 6)) + np.outer(y, np.repeat(WORLDS[world], 3))
    table = Table(np.asfortranarray(x), y, tuple(map(Column, "abcdef")), ("no", "yes"))
    splits = list(make_splits(SCHEME.declared, table, seed))
    stored = {
        f"{learner} {side}": fit_splits(build(recipe(learner)), table.with_columns(columns), splits, seed)
        for learner in LEARNERS
        for side, columns in (("a", [0, 1, 2]), ("b", [3, 4, 5]))
    }
    models = tuple(ModelOutline(name=name, type="outside") for name in stored)
    panel = Panel(str(seed), SCHEME, Judging(measure="error"), y, table.classes, None, models, stored)
    design = Design.of(panel)
    replicates = Replicates.of(design, seed)
    measured = {
        name: measure_all(ResampleResult(name, panel, design, replicates), ["error"])["error"] for name in stored
    }
    errors = compare("error", measured, None, design, panel.judging).errors()
    values = {name: own.value for name, own in measured.items()}
    return values, frame("standard_errors", [errors], dataset=str(seed), scheme="cv")


def rates(world: str, studies: int, seed: int) -> dict[str, float]:
    """The share of verdicts at 0.05, and the standard error against the true spread."""
    values, errors = zip(*(evaluated(world, seed * studies + study) for study in range(studies)), strict=True)
    names, found = [own["dataset"][0] for own in errors], {}
    for size in (1, 3):
        tests = []
        for some in (slice(start, start + size) for start in range(0, studies - size + 1, size)):
            by_draw = pd.DataFrame(values[some], names[some])
            pooled = Pooled("error", by_draw, {name: name for name in names}, pd.concat(errors[some]))
            tests.append(pooled.mean_differences([[(f"{learner} a", f"{learner} b") for learner in LEARNERS]]))
        found[f"verdicts on {size}"] = np.mean([test.p < 0.05 for test in tests])
        found[f"width on {size}"] = np.mean([test.error for test in tests]) / np.std([t.difference for t in tests])
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    options = vars(parser.parse_args())
    print(pd.DataFrame({world: rates(world, **options) for world in WORLDS}).T.round(3).to_string())
