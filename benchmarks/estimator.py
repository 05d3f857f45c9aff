"""`foldwise.estimator` on wide tables against scikit-learn: making it, fit and predict, on one core.

    python -m benchmarks.estimator [--only NAME ...]

Both get the same array or DataFrame. scikit-learn's models follow a `StandardScaler`, as foldwise's standardise too.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foldwise
from benchmarks.timing import Case, compared, main, picker, time_peer
from foldwise.records.table import Column, Table
from foldwise.trees.kernels.warm import warm

SHAPES = {"120x5000": (120, 5_000), "400x20000": (400, 20_000)}
PEERS: dict[str, Callable[[int], Any]] = {
    "logistic": lambda seed: make_pipeline(StandardScaler(), LogisticRegression()),
    "knn": lambda seed: make_pipeline(StandardScaler(), KNeighborsClassifier()),
    "forest": lambda seed: RandomForestClassifier(random_state=seed),
}


def wide_case(name: str) -> Case:
    """Two classes that differ in the first 50 of many normal columns."""
    rows, width = SHAPES[name]
    x, y = np.random.default_rng(0).normal(size=(rows, width)), np.arange(rows) % 2
    x[:, :50] += y[:, None]
    return Case.of(name, Table(x, y, tuple(Column(f"gene_{j}") for j in range(width)), ("0", "1")))


def ours(model: str, seed: int) -> Any:
    return foldwise.estimator(model, random_state=seed)


def measure(data: Path | None = None, only: list[str] | None = None) -> pd.DataFrame:
    warm()
    rows, wanted = [], picker(only, list(SHAPES))
    for case in map(wide_case, SHAPES):
        frame = pd.DataFrame(case.table.x, columns=[column.name for column in case.table.columns])
        for model, peer in PEERS.items():
            for given, x in (("array", case.table.x), ("DataFrame", frame)) if wanted(case.name, model) else ():
                timings = time_peer(case, partial(ours, model), x), "scikit-learn", time_peer(case, peer, x)
                rows.append(compared(case, model, *timings) | {"input": given})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    main(measure, __doc__)
