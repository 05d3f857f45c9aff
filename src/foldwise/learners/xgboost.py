"""XGBoost, through its native interface. The library takes seconds to import, so that waits until it is needed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np

from foldwise.errors import StudyError, suggest
from foldwise.learners.encoding import Levels, values_of
from foldwise.learners.posteriors import widened
from foldwise.learners.prior import Prior
from foldwise.learners.xgboost_units import TargetUnit, column_units
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

ROUNDS = 100
PARAMS = (
    *("n_estimators", "learning_rate", "max_depth", "max_leaves", "max_bin", "grow_policy", "booster", "tree_method"),
    *("gamma", "min_child_weight", "max_delta_step", "reg_alpha", "reg_lambda", "scale_pos_weight", "base_score"),
    *("subsample", "sampling_method", "colsample_bytree", "colsample_bylevel", "colsample_bynode"),
    *("num_parallel_tree", "max_cat_to_onehot", "max_cat_threshold", "multi_strategy", "random_state"),
    *("objective", "eval_metric", "huber_slope", "quantile_alpha", "tweedie_variance_power"),
    *("rate_drop", "skip_drop", "one_drop", "sample_type", "normalize_type"),
)
OVERRULED = ("n_jobs", "nthread", "verbosity", "enable_categorical")
"""Accepted, so that settings can be pasted in, but set by foldwise."""
SPELLINGS = {
    "eta": "learning_rate",
    "lambda": "reg_lambda",
    "alpha": "reg_alpha",
    "min_split_loss": "gamma",
    "seed": "random_state",
    "num_boost_round": "n_estimators",
    "nrounds": "n_estimators",
    "size": "n_estimators",
    "rate": "learning_rate",
}
CLASS_OBJECTIVES = ("binary:logistic", "multi:softprob", "multi:softmax")
LARGEST = float(np.finfo(np.float32).max)


def check(params: Mapping[str, Any]) -> None:
    """Raise a `StudyError` for a name that XGBoost would ignore, or a value that it would refuse."""
    check_names(params)
    if given := {name: value for name, value in params.items() if name not in ("n_estimators", *OVERRULED)}:
        import xgboost

        if given.get("objective") in CLASS_OBJECTIVES:
            del given["objective"]
        try:
            data = xgboost.DMatrix(np.eye(2), [0.5, 1], nthread=1)  # targets that every objective takes
            xgboost.train(given | {"nthread": 1, "verbosity": 0}, data, 1)
        except xgboost.core.XGBoostError as error:
            reason = re.sub(r"^\[.*?\] \S+: ", "", str(error)).splitlines()[0]
            raise StudyError(f"XGBoost refuses these params: {reason}") from None


def check_names(params: Mapping[str, Any]) -> None:
    for name in params:
        if name not in (*PARAMS, *OVERRULED):
            advice = f"Call it '{SPELLINGS[name]}'." if name in SPELLINGS else suggest(name, PARAMS)
            raise StudyError(f"xgboost takes no param '{name}'. {advice}")
    rounds = params.get("n_estimators")
    if rounds is not None and (type(rounds) is not int or rounds < 1):
        raise StudyError(f"xgboost's n_estimators is {rounds!r}, but it should be a whole number from 1.")


@dataclass(frozen=True)
class XGBoost:
    params: Mapping[str, Any] = field(default_factory=dict)
    """In the spelling of XGBoost's scikit-learn interface."""

    def __post_init__(self) -> None:
        check_names(self.params)
        import_module("xgboost")  # now, so that it counts as no fit's time

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        import xgboost

        params = {name: value for name, value in self.params.items() if name in PARAMS and value is not None}
        rounds = params.pop("n_estimators", ROUNDS)
        y, present = table.y[sample.rows], np.zeros(1, np.int64)
        target = TargetUnit()
        if table.is_regression:
            objective = params.get("objective", "reg:squarederror")
            target = TargetUnit.learn(y, sample.mass, objective)
            y, params = (y - target.origin) / target.unit, target.params(params, objective)
        else:
            present, y = np.unique(y, return_inverse=True)
            if len(present) == 1:
                return Prior().fit(table, sample, seed)
            if params.get("objective") not in (None, *CLASS_OBJECTIVES):
                raise StudyError(f"xgboost's objective '{params['objective']}' gives no probabilities. Leave it out.")
            two = len(present) == 2
            params |= (
                {"objective": "binary:logistic"} if two else {"objective": "multi:softprob", "num_class": len(present)}
            )

        matrix = Matrix.learn(table, sample)
        linear = params.get("booster") == "gblinear"
        binned = params.get("tree_method", "hist") in ("hist", "auto") and not linear
        data = (xgboost.QuantileDMatrix if binned else xgboost.DMatrix)(
            matrix(table, sample.rows),
            y,
            weight=None if (sample.mass == 1).all() else sample.mass,
            feature_types=_types(table),
            enable_categorical=True,
            nthread=1,
            **({"max_bin": params.get("max_bin")} if binned else {}),
        )
        booster = xgboost.Booster({"random_state": seed % 2**31} | params | {"nthread": 1, "verbosity": 0}, [data])
        for iteration in range(rounds):
            booster.update(data, iteration)
        return XGBoostModel(booster.reset(), matrix, target, present, table.outputs, linear)


def _types(table: Table) -> list[str] | None:
    types = ["q" if column.levels is None else "c" for column in table.columns]
    return types if "c" in types else None


@dataclass(frozen=True, eq=False)
class Matrix:
    """Gives rows in single precision, with the categories of the training rows numbered from 0."""

    levels: Levels
    origins: Floats
    units: Floats

    @classmethod
    def learn(cls, table: Table, sample: Sample) -> "Matrix":
        values = values_of(table, sample.rows, np.arange(len(table.columns)))
        return cls(Levels.learn(table, sample), *column_units(values))

    def __call__(self, table: Table, rows: Ints) -> np.ndarray:
        values = values_of(table, rows, np.arange(len(table.columns)))
        moved = np.flatnonzero((self.origins != 0) | (self.units != 1))
        with np.errstate(over="ignore"):
            values[moved] = (values[moved] - self.origins[moved, None]) / self.units[moved, None]
        codes = self.levels(table, rows)
        values[self.levels.columns] = np.where(codes < 0, np.nan, codes)
        return np.ascontiguousarray(values.clip(-LARGEST, LARGEST, out=values).T, np.float32)


@dataclass(frozen=True, eq=False)
class XGBoostModel(Model):
    booster: Any
    matrix: Matrix
    target: TargetUnit
    present: Ints
    outputs: int
    linear: bool

    def predict(self, table: Table, rows: Ints) -> Floats:
        return self._after(0, table, self.matrix(table, rows))

    def staged_predictions(self, table: Table, rows: Ints, sizes: Ints) -> Floats | None:
        x = self.matrix(table, rows)
        return None if self.linear else np.array([self._after(min(size, self.n_members), table, x) for size in sizes])

    def _after(self, rounds: int, table: Table, x: np.ndarray) -> Floats:
        """The prediction after so many rounds; after all for 0."""
        import xgboost

        if self.linear:
            raw = self.booster.predict(xgboost.DMatrix(x, nthread=1))
        else:
            raw = self.booster.inplace_predict(x, iteration_range=(0, int(rounds)), validate_features=False)
        scores = raw.astype(np.float64).reshape(len(x), -1)
        if table.is_regression:
            return self.target.origin + self.target.unit * scores
        if len(self.present) == 2:
            scores = np.hstack([1 - scores, scores])
        return widened(scores / scores.sum(axis=1, keepdims=True), self.present, self.outputs)

    @property
    def n_members(self) -> int:
        return self.booster.num_boosted_rounds()

    @property
    def size(self) -> float:
        if self.linear:
            return float("nan")
        trees = self.n_members * (len(self.present) if len(self.present) > 2 else 1)
        return 2 * sum(self.booster.get_score(importance_type="weight").values()) + trees
