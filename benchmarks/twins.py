"""The models that are no trees, against their scikit-learn twins: `python -m benchmarks.twins`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier, XGBRegressor

from benchmarks.timing import Case, compared, folder_requests, main, picker, time_ours, time_peer
from foldwise.records.table import Column, Table
from foldwise.settings.models import Recipe, recipe
from foldwise.settings.tuning import Tuning

SIZE = 10
ROUNDS = 20
TABLES: dict[str, dict[str, Any]] = {
    **{name: {} for name in ("sonar", "soybean", "spambase", "letter", "diabetes")},
    "wide": {"rows": 200, "columns": 2_000, "regression": False},
    "tall": {"rows": 20_000, "columns": 30, "regression": True},
}
CLASSIFIERS = {
    "logistic": LogisticRegression,
    "lda": LinearDiscriminantAnalysis,
    "naive_bayes": GaussianNB,
    "knn": KNeighborsClassifier,
}
REGRESSORS = {"linear": LinearRegression, "knn": KNeighborsRegressor}
TAKE_NO_WEIGHTS = ("lda", "knn")
"""scikit-learn's AdaBoost for classes refuses these."""

Twin = tuple[str, Recipe, Callable[[int], Any]]


def measure(data: Path | None = None, only: list[str] | None = None) -> pd.DataFrame:
    requests, rows = TABLES | folder_requests(data), []
    wanted = picker(only, list(requests))
    for name, request in requests.items():
        case = Case.of(name, _drawn(**request)) if "columns" in request else Case.load(name, **request)
        for model, ours, twin in _twins(case.table):
            if wanted(name, model):
                peer = "xgboost" if model == "xgboost" else "scikit-learn"
                theirs = time_peer(case, twin, _frame(case.table) if model == "xgboost" else case.table.x)
                rows.append(compared(case, model, time_ours(case, ours), peer, theirs))
    return pd.DataFrame(rows)


def _drawn(rows: int, columns: int, regression: bool) -> Table:
    random = np.random.default_rng(0)
    x = np.asfortranarray(random.normal(size=(rows, columns)))
    y, names = x[:, :5].sum(axis=1) + random.normal(size=rows), tuple(Column(f"x{j}") for j in range(columns))
    return Table(x, y, names) if regression else Table(x, (y > 0).astype(np.int64), names, ("no", "yes"))


def _frame(table: Table) -> pd.DataFrame:
    frame = pd.DataFrame(table.x)
    for j, column in enumerate(table.columns):
        if column.levels is not None:
            frame[j] = pd.Categorical.from_codes(frame[j].fillna(-1).astype(int), range(len(column.levels)))
    return frame


def _twins(table: Table) -> Iterator[Twin]:
    for name, ours, twin in _on_numbers(table.is_regression):
        yield name, ours, lambda seed, twin=twin: make_pipeline(*_preprocessing(table), twin(seed))
    boosted = XGBRegressor if table.is_regression else XGBClassifier
    ours = recipe("xgboost", params={"n_estimators": ROUNDS})
    yield "xgboost", ours, lambda seed: boosted(n_estimators=ROUNDS, enable_categorical=True, n_jobs=1)


def _preprocessing(table: Table) -> list[Any]:
    """No more than the table needs, and once for all the members of an ensemble."""
    scaling = [SimpleImputer()] * bool(np.isnan(table.x).any()) + [StandardScaler()]
    if not (categorical := [j for j, column in enumerate(table.columns) if column.levels is not None]):
        return scaling
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return [make_column_transformer((one_hot, categorical), remainder=make_pipeline(*scaling))]


def _on_numbers(regression: bool) -> Iterator[Twin]:
    singles, suffix = (REGRESSORS, "Regressor") if regression else (CLASSIFIERS, "Classifier")
    for name, single in singles.items():
        yield name, recipe(name), lambda seed, single=single: single()
        for kind, title in (("bagging", "Bagging"), ("adaboost", "AdaBoost")):
            if kind == "bagging" or regression or name not in TAKE_NO_WEIGHTS:
                wrap = getattr(ensemble, title + suffix)
                # The twin resamples for values and reweights for classes.
                same = {"sampling": "resample" if regression else "reweight"} if kind == "adaboost" else {}
                yield (
                    f"{kind}-{name}",
                    recipe(kind, recipe(name), size=SIZE, **same),
                    lambda seed, wrap=wrap, single=single: wrap(single(), n_estimators=SIZE, random_state=seed),
                )

    members, named = [recipe(name) for name in singles], [(name, single()) for name, single in singles.items()]
    soft = {} if regression else {"voting": "soft"}
    yield "sum", recipe("sum", *members), lambda seed: getattr(ensemble, "Voting" + suffix)(named, **soft)
    stacking = recipe("stacking", *members).model_copy(update={"final": members[0]})
    yield "stacking", stacking, lambda seed: getattr(ensemble, "Stacking" + suffix)(named, named[0][1])
    tuned = recipe("knn").model_copy(update={"tune": {"k": [1, 5, 15]}, "tuning": Tuning()})
    yield "tuned-knn", tuned, lambda seed: GridSearchCV(singles["knn"](), {"n_neighbors": [1, 5, 15]})
    if not regression:
        yield "imported", recipe("sklearn.svm.LinearSVC"), lambda seed: LinearSVC(random_state=seed)


if __name__ == "__main__":
    main(measure, __doc__)
