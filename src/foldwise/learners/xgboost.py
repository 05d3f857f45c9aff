"""XGBoost, through its native interface. The library takes seconds to import, so that waits until it is needed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np

from foldwise.errors import StudyError
from foldwise.learners.boosters import Matrix, check_params
from foldwise.learners.prior import Prior
from foldwise.learners.target import Target, TargetScale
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
IN_TARGET_UNITS = {
    "reg:squarederror": {"gamma": 2, "reg_alpha": 1, "max_delta_step": 1},
    "reg:pseudohubererror": {"gamma": 2, "reg_alpha": 1, "max_delta_step": 1, "huber_slope": 1},
    "reg:absoluteerror": {},
    "reg:quantileerror": {},
}
"""The objectives whose fit follows a change of unit or origin, with the power of that unit that each param has."""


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
    check_params("xgboost", params, {name: name for name in (*PARAMS, *OVERRULED)} | SPELLINGS, {}, "n_estimators")


@dataclass(frozen=True)
class XGBoost:
    params: Mapping[str, Any] = field(default_factory=dict)
    """In the spelling of XGBoost's scikit-learn interface."""

    def __post_init__(self) -> None:
        check_names(self.params)
        import_module("xgboost")  # now, so that it counts as no fit's time

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        return next(self.grow(table, sample, seed, [self.params.get("n_estimators") or ROUNDS]))

    def grow(self, table: Table, sample: Sample, seed: Seed, sizes: Sequence[int]) -> Iterator[Model]:
        import xgboost

        params = {name: value for name, value in self.params.items() if name in PARAMS and value is not None}
        params.pop("n_estimators", None)
        objective = params.get("objective", "reg:squarederror")
        # XGBoost computes in single precision, and makes no split that gains under 10⁻⁶.
        target, y = Target.learn(table, sample, standardise=objective in IN_TARGET_UNITS)
        if table.is_regression:
            params = _in_unit(params, objective, target.scale)
        else:
            present = target.present
            if len(present) == 1:
                yield from (Prior().fit(table, sample, seed) for _ in sizes)
                return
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
        for done, size in zip([0, *sizes], sizes, strict=False):
            for iteration in range(done, size):
                booster.update(data, iteration)
            yield XGBoostModel(booster.reset() if size == sizes[-1] else booster, matrix, target, linear)


def _in_unit(given: dict[str, Any], objective: str, scale: TargetScale) -> dict[str, Any]:
    """The params that mean in standard scores what the given ones mean in the user's unit."""
    powers = IN_TARGET_UNITS.get(objective, {})
    params = ({"huber_slope": 1.0} if "huber_slope" in powers else {}) | given
    params |= {name: float(params[name]) / scale.spread**power for name, power in powers.items() if name in params}
    if "base_score" in params:
        params["base_score"] = (float(params["base_score"]) - scale.centre) / scale.spread
    return params


def _types(table: Table) -> list[str] | None:
    types = ["q" if column.levels is None else "c" for column in table.columns]
    return types if "c" in types else None


@dataclass(frozen=True, eq=False)
class XGBoostModel(Model):
    booster: Any
    matrix: Matrix
    target: Target
    linear: bool

    def predict(self, table: Table, rows: Ints) -> Floats:
        return self._after(0, self.matrix(table, rows))

    def staged_predictions(self, table: Table, rows: Ints, sizes: Ints) -> Floats | None:
        x = self.matrix(table, rows)
        return None if self.linear else np.array([self._after(min(size, self.n_members), x) for size in sizes])

    def _after(self, rounds: int, x: np.ndarray) -> Floats:
        """The prediction after so many rounds; after all for 0."""
        import xgboost

        if self.linear:
            raw = self.booster.predict(xgboost.DMatrix(x, nthread=1))
        else:
            raw = self.booster.inplace_predict(x, iteration_range=(0, int(rounds)), validate_features=False)
        return self.target(raw)

    @property
    def n_members(self) -> int:
        return self.booster.num_boosted_rounds()

    @property
    def size(self) -> float:
        if self.linear:
            return float("nan")
        trees = self.n_members * (len(self.target.present) if len(self.target.present) > 2 else 1)
        return 2 * sum(self.booster.get_score(importance_type="weight").values()) + trees
