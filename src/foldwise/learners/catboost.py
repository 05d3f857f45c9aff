"""CatBoost (Prokhorenkova et al. 2018), through its native interface."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from foldwise.errors import StudyError
from foldwise.learners.boosters import Matrix, check_params, library
from foldwise.learners.prior import Prior
from foldwise.learners.target import Target
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

SPELLINGS = {
    **dict.fromkeys(("n_estimators", "num_boost_round", "num_trees"), "iterations"),
    "max_depth": "depth",
    "eta": "learning_rate",
    "reg_lambda": "l2_leaf_reg",
    "colsample_bylevel": "rsm",
    "random_state": "random_seed",
    "objective": "loss_function",
}
OVERRULED = {"thread_count": 1, "allow_writing_files": False, "logging_level": "Silent"}
UNHEARD = ("verbose", "silent")
REFUSED = {
    **dict.fromkeys(("early_stopping_rounds", "use_best_model"), "Use `tune: auto`, or tune `iterations`."),
    **dict.fromkeys(("class_weights", "class_names"), "Use `balance: weights`, or `scale_pos_weight`."),
    "cat_features": "List them under the dataset's `categorical`.",
}
CLASS_LOSSES = ("Logloss", "MultiClass")
OF_CLASSES = ("scale_pos_weight", "auto_class_weights")


def check(params: Mapping[str, Any]) -> None:
    """Raise a `StudyError` for a name or a value that CatBoost would refuse."""
    given, catboost = CatBoost(params).given(0), library("catboost")
    if any(name in given for name in OF_CLASSES):
        given.setdefault("loss_function", "Logloss")
    try:
        catboost.CatBoost(given | {"iterations": 1}).fit(np.eye(20), np.arange(20) % 2)
    except catboost.CatBoostError as error:
        reason = re.sub(r"^\S+:\d+: ", "", str(error))
        raise StudyError(f"CatBoost refuses these params: {reason}") from None


def check_names(params: Mapping[str, Any]) -> None:
    known = inspect.signature(library("catboost").CatBoostClassifier).parameters
    check_params("catboost", params, {name: name for name in known} | SPELLINGS, REFUSED, "iterations")


@dataclass(frozen=True)
class CatBoost:
    params: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_names(self.params)

    def given(self, seed: Seed) -> dict[str, Any]:
        params = {name: value for name, value in self.params.items() if value is not None and name not in UNHEARD}
        return {"random_seed": seed % 2**31} | params | OVERRULED

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        import catboost

        params = self.given(seed)
        target, y = Target.learn(table, sample, standardise=params.setdefault("loss_function", "RMSE") == "RMSE")
        if not table.is_regression:
            if (loss := self.params.get("loss_function")) not in (None, *CLASS_LOSSES):
                raise StudyError(f"catboost's loss_function '{loss}' gives no probabilities. Leave it out.")
            params["loss_function"] = CLASS_LOSSES[len(target.present) > 2]
        matrix = Matrix.learn(table, sample)
        x = matrix(table, sample.rows)
        # The library refuses a sample in which nothing varies.
        if not np.ptp(y) or not np.ptp(np.nan_to_num(x, nan=-0.5), axis=0).any():
            return Prior().fit(table, sample, seed)
        weights = None if (sample.mass == 1).all() else sample.mass
        booster = (catboost.CatBoostRegressor if table.is_regression else catboost.CatBoostClassifier)(**params)
        return CatBoostModel(booster.fit(_pool(x, matrix, label=y, weight=weights)), matrix, target)


def _pool(x: np.ndarray, matrix: Matrix, **more: Any) -> Any:
    """Categories go in as whole numbers, and being missing is one of them."""
    import catboost
    import pandas as pd

    categories = matrix.levels.columns.tolist()
    frame = pd.DataFrame(x).fillna(dict.fromkeys(categories, -1)).astype(dict.fromkeys(categories, int))
    return catboost.Pool(frame, cat_features=categories, thread_count=1, **more)


@dataclass(frozen=True, eq=False)
class CatBoostModel(Model):
    booster: Any
    matrix: Matrix
    target: Target

    def predict(self, table: Table, rows: Ints) -> Floats:
        return self.staged_predictions(table, rows, np.array([self.n_members]))[0]

    def staged_predictions(self, table: Table, rows: Ints, sizes: Ints) -> Floats:
        pool = _pool(self.matrix(table, rows), self.matrix)
        predict = self.booster.predict if table.is_regression else self.booster.predict_proba
        ends = np.minimum(sizes, self.n_members).tolist()
        return np.array([self.target(predict(pool, ntree_end=end, thread_count=1)) for end in ends])

    @property
    def n_members(self) -> int:
        return self.booster.tree_count_

    @property
    def size(self) -> float:
        return float((2 * self.booster.get_tree_leaf_counts().astype(np.int64) - 1).sum())
