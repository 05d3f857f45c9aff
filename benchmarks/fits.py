"""Tree ensembles against scikit-learn, oneDAL, XGBoost and LightGBM: fit plus predict, on one core.

    python -m benchmarks.fits [--data FOLDER] [--only NAME ...]

Each peer gets the input that it is quickest on, made ahead of the clock: scikit-learn and oneDAL get imputed float32
numbers, with a category as its code; XGBoost and LightGBM get native categories and missing values.
Each row goes to the standard error as it is measured, and the whole table to the standard output.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import ensemble, tree
from sklearn.impute import SimpleImputer

from benchmarks.timing import Case, Timing, compared, folder_requests, main, picker, time_ours, time_peer
from foldwise.records.table import Column, Table
from foldwise.settings.models import Recipe, recipe

BUNDLED = ("sonar", "diabetes", "soybean", "vehicle", "german_credit", "segment", "spambase", "letter")
SMALL = 5_000
"""Tables of up to so many rows have the first of two targets, and all others the second."""
HUGE = 100_000
"""From so many rows on, the models that scikit-learn runs get a fifth of their members, so that it ends in minutes."""


class Contest(NamedTuple):
    ours: Recipe
    peers: dict[str, Callable[[int], Any]]
    targets: dict[str, tuple[int, int]]
    """The ratio to reach on a small and on a large table, against the quickest peer whose name is in the key."""


def contests(case: Case) -> dict[str, Contest]:
    kind = "Regressor" if case.table.is_regression else "Classifier"
    trees, members = (20, 10) if len(case.table) >= HUGE else (100, 50)

    def peer(module: Any, name: str, *args: Any, **settings: Any) -> Callable[[int], Any]:
        return lambda seed: getattr(module, name + kind)(*args, random_state=seed, **settings)

    def adaboost(depth: int) -> Contest:
        # scikit-learn reweights for classes, and resamples for values.
        sampling = "resample" if case.table.is_regression else "reweight"
        ours = recipe("adaboost", recipe("tree", max_depth=depth), size=members, sampling=sampling)
        theirs = peer(ensemble, "AdaBoost", peer(tree, "DecisionTree", max_depth=depth)(0), n_estimators=members)
        return Contest(ours, {"scikit-learn": theirs}, {"scikit-learn": (20, 15)})

    def boosting(depth: int) -> Contest:
        settings = {"n_estimators": 100, "max_depth": depth, "learning_rate": 0.1, "n_jobs": 1}
        leaves = {"num_leaves": 2**depth, "min_child_samples": 1, "min_child_weight": 1, "reg_lambda": 1}
        peers = {
            "XGBoost": peer(xgboost, "XGB", enable_categorical=True, **settings),
            "LightGBM": peer(lightgbm, "LGBM", verbose=-1, **settings, **leaves),
        }
        return Contest(recipe("gradient_boosting", max_depth=depth), peers, {"XGBoost LightGBM": (2, 2)})

    settings = {"n_estimators": trees, "max_features": "sqrt", "n_jobs": 1}
    forests = {"scikit-learn": peer(ensemble, "RandomForest", **settings)}
    if find_spec("sklearnex"):
        import sklearnex.ensemble

        forests["oneDAL"] = peer(sklearnex.ensemble, "RandomForest", **settings)
    bags = {"scikit-learn": peer(ensemble, "Bagging", n_estimators=members)}
    return {
        "forest": Contest(recipe("forest", size=trees), forests, {"scikit-learn": (15, 10), "oneDAL": (3, 3)}),
        "bagging": Contest(recipe("bagging", recipe("tree"), size=members), bags, {"scikit-learn": (15, 10)}),
        "adaboost-stump": adaboost(1),
        "adaboost-depth4": adaboost(4),
        "boosting-depth3": boosting(3),
        "boosting-depth6": boosting(6),
    }


def wide(name: str) -> Case:
    """Twonorm's 20 columns among 1,980 of noise."""
    table = Case.load(name, type="twonorm", rows=300, test_rows=0).table
    x = np.hstack([table.x, np.random.default_rng(0).standard_normal((len(table), 1980))])
    return Case.of(name, table.with_features(x, table.columns * 100))


def zeros_and_ones(name: str, rows: int, columns: int, classes: int, ones: float) -> Case:
    """About a share `ones` of the values are 1. In a fifth of the columns, that share depends on the class."""
    random = np.random.default_rng(0)
    logits = np.log(ones / (1 - ones)) + random.normal(0, 0.5, columns) + np.zeros((classes, 1))
    logits[:, ::5] += random.standard_normal(logits[:, ::5].shape)
    y = random.integers(classes, size=rows)
    x = np.asfortranarray(random.logistic(size=(rows, columns)) < logits[y], float)
    return Case.of(name, Table(x, y, numbers(columns), tuple(map(str, range(classes)))))


def one_hot(name: str, source: str) -> Case:
    """A bundled set with a 0/1 column for each level of its categories."""
    table = Case.load(source).table
    x = np.column_stack(
        [
            values[:, None] == np.arange(len(column.levels)) if column.levels else values
            for values, column in zip(table.x.T, table.columns, strict=True)
        ]
    )
    return Case.of(name, table.with_features(x.astype(float), numbers(x.shape[1])))


def numbers(count: int) -> tuple[Column, ...]:
    return tuple(Column(f"x{j}") for j in range(count))


def tables(data: Path | None) -> dict[str, Callable[[str], Case]]:
    """What makes each table, given its name."""
    return {
        **dict.fromkeys(BUNDLED, Case.load),
        "wide": wide,
        "zero_one": partial(zeros_and_ones, rows=3_000, columns=180, classes=3, ones=0.25),
        "rare_ones": partial(zeros_and_ones, rows=8_000, columns=70, classes=2, ones=0.08),
        "one_hot": partial(one_hot, source="german_credit"),
        "waveform": partial(Case.load, type="waveform", rows=30_000, test_rows=0),
        "threenorm": partial(Case.load, type="threenorm", rows=200_000, test_rows=0),
        **{name: partial(Case.load, **request) for name, request in folder_requests(data).items()},
    }


def features(case: Case, peer: str) -> np.ndarray | pd.DataFrame:
    table = case.table
    if peer in ("scikit-learn", "oneDAL"):
        imputer = SimpleImputer(strategy="median", keep_empty_features=True).fit(table.x[case.train])
        return np.ascontiguousarray(imputer.transform(table.x), np.float32)
    if not any(column.levels for column in table.columns):
        return np.ascontiguousarray(table.x, np.float32)
    frame = pd.DataFrame(table.x.astype(np.float32)).add_prefix("x")
    for name, column in zip(frame, table.columns, strict=True):
        if column.levels:
            frame[name] = pd.Categorical.from_codes(frame[name].fillna(-1).astype(int), range(len(column.levels)))
    return frame


def results(case: Case, model: str, contest: Contest) -> Iterator[dict[str, Any]]:
    ours = time_ours(case, contest.ours)
    theirs: dict[str, Timing] = {
        name: time_peer(case, make, features(case, name)) for name, make in contest.peers.items()
    }
    for names, targets in contest.targets.items():
        if ran := [name for name in names.split() if name in theirs]:
            quickest = min(ran, key=lambda name: theirs[name].seconds)
            yield compared(case, model, ours, quickest, theirs[quickest]) | {"target": targets[len(case.table) > SMALL]}


def measure(data: Path | None = None, only: list[str] | None = None) -> pd.DataFrame:
    """One row per table, model and peer, with the ratio of their times and the ratio aimed at."""
    makers = tables(data)
    picked, rows = picker(only, list(makers)), []
    models = list(contests(Case.load("iris")))
    for name, make in makers.items():
        if chosen := [model for model in models if picked(name, model)]:
            case = make(name)
            for row in (row for model in chosen for row in results(case, model, contests(case)[model])):
                print(f"{name}, {row['model']}, {row['peer']}: {row['ratio']:.3g}", file=sys.stderr, flush=True)
                rows.append(row)
    return pd.DataFrame(rows)


if __name__ == "__main__":
    main(measure, __doc__)
