"""Timing a fit plus a prediction, ours and a peer's, on one core and on the same split."""

import argparse
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from foldwise.datasets.prepare import prepare
from foldwise.models.build import build
from foldwise.records.learner import decide
from foldwise.records.sample import Sample
from foldwise.records.table import Table
from foldwise.settings.datasets import Request
from foldwise.settings.models import Recipe

TEST_SHARE = 0.25
SECONDS = 0.5
"""Work is repeated, with a new seed each time, until it has taken this long."""
MOST_RUNS = 20


class Timing(NamedTuple):
    seconds: float
    """CPU seconds of the quickest run."""
    error: float
    """The mean over the runs of the test error in percent, or of the RMSE."""


@dataclass(frozen=True)
class Case:
    """A table with one random split."""

    name: str
    table: Table
    train: np.ndarray
    test: np.ndarray

    @classmethod
    def of(cls, name: str, table: Table) -> "Case":
        rows, n_test = np.random.default_rng(0).permutation(len(table)), round(TEST_SHARE * len(table))
        return cls(name, table, np.sort(rows[n_test:]), np.sort(rows[:n_test]))

    @classmethod
    def load(cls, name: str, **request: Any) -> "Case":
        """A bundled set or a generator by its name, or whatever the settings of a `Request` give."""
        return cls.of(name, prepare(Request(**({"group": "none"} | (request or {"type": name}))))[0])

    @property
    def shape(self) -> dict[str, Any]:
        table = self.table
        return {"table": self.name, "rows": len(table), "columns": len(table.columns), "classes": len(table.classes)}

    def error(self, predicted: np.ndarray) -> float:
        truth = self.table.y[self.test]
        if self.table.is_regression:
            return float(np.sqrt(np.mean((predicted - truth) ** 2)))
        return 100 * float(np.mean(predicted != truth))


def folder_requests(folder: Path | None) -> dict[str, dict[str, Any]]:
    """What `Case.load` needs for each CSV file in a folder, by name. The target is `class`."""
    files = sorted(folder.glob("*.csv*")) if folder else []
    return {file.name.split(".")[0]: {"path": str(file.resolve()), "target": "class"} for file in files}


def time_runs(case: Case, run: Callable[[int], np.ndarray]) -> Timing:
    """`run(seed)` fits, and gives the classes or values that it predicts for the test rows."""
    seconds: list[float] = []
    errors = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        while sum(seconds) < SECONDS and len(seconds) < MOST_RUNS:
            started = time.process_time()
            predicted = run(len(seconds))
            seconds.append(time.process_time() - started)
            errors.append(case.error(predicted))
    return Timing(min(seconds), float(np.mean(errors)))


def time_ours(case: Case, recipe: Recipe) -> Timing:
    """Every run starts from a table that has cached nothing, so it pays for all of its sorting and binning."""
    learner = build(recipe)

    def run(seed: int) -> np.ndarray:
        table, sample = replace(case.table, _derived={}), Sample.of(case.train)
        scores = learner.fit(table, sample, seed).predict(table, case.test)
        return scores[:, 0] if table.is_regression else decide(scores, sample.prior(table))

    return time_runs(case, run)


def time_peer(case: Case, make: Callable[[int], Any], x: np.ndarray | pd.DataFrame) -> Timing:
    """`make(seed)` gives a scikit-learn estimator for `x`, the table's features. Cutting out the rows is not timed."""
    x_train, x_test, y = x.take(case.train, axis=0), x.take(case.test, axis=0), case.table.y[case.train]
    if case.table.is_regression:
        return time_runs(case, lambda seed: make(seed).fit(x_train, y).predict(x_test))
    classes, codes = np.unique(y, return_inverse=True)
    return time_runs(case, lambda seed: classes[make(seed).fit(x_train, codes).predict(x_test)])


def compared(case: Case, model: str, ours: Timing, peer: str, theirs: Timing) -> dict[str, Any]:
    """One row of a benchmark. A `ratio` above 1 says that ours is faster."""
    return case.shape | {
        "model": model,
        "peer": peer,
        "seconds": ours.seconds,
        "peer_seconds": theirs.seconds,
        "ratio": theirs.seconds / ours.seconds,
        "error": ours.error,
        "peer_error": theirs.error,
    }


def picker(only: list[str] | None, tables: list[str]) -> Callable[[str, str], bool]:
    """Whether to run a table and a model. `only` may name tables, models or both."""
    named_tables, named_models = set(only or ()) & set(tables), set(only or ()) - set(tables)
    return lambda table, model: table in (named_tables or {table}) and model in (named_models or {model})


def main(measure: Callable[..., pd.DataFrame], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="more tables: CSV files with the target `class`")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="run only these tables, or models, or both")
    print(measure(**vars(parser.parse_args())).to_string(index=False, float_format="{:.4g}".format))
