"""LightGBM (Ke et al. 2017), through its native interface."""

from collections.abc import Iterator, Mapping, Sequence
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

ROUNDS = 100
SCIKIT_LEARN_NAMES = (
    *("n_estimators", "boosting_type", "subsample_for_bin", "min_split_gain", "min_child_weight", "min_child_samples"),
    *("subsample", "subsample_freq", "colsample_bytree", "reg_alpha", "reg_lambda", "random_state", "n_jobs"),
)
OVERRULED = {"n_jobs": 1, "verbosity": -1, "deterministic": True, "force_col_wise": True, "force_row_wise": False}
REFUSED = {
    "early_stopping_round": "Use `tune: auto`, or tune `n_estimators`.",
    "categorical_feature": "List them under the dataset's `categorical`.",
    "class_weight": "Use `balance: weights`.",
    "num_class": "Leave it out.",
}
CLASS_OBJECTIVES = ("binary", "multiclass")


def check(params: Mapping[str, Any]) -> None:
    """Raise a `StudyError` for a name that LightGBM would ignore, or a value that it would refuse."""
    learner, lightgbm = LightGBM(params), library("lightgbm")
    given = learner.given(0)
    if given.get("objective") in CLASS_OBJECTIVES:
        del given["objective"]
    try:
        lightgbm.Booster(given, lightgbm.Dataset(np.eye(2), [0.5, 1], params=given))
    except lightgbm.basic.LightGBMError as error:
        raise StudyError(f"LightGBM refuses these params: {str(error).partition(' at /')[0].strip()}") from None


def check_names(params: Mapping[str, Any]) -> None:
    spellings: dict[str, str] = {}
    for main, names in library("lightgbm").basic._ConfigAliases._get_all_param_aliases().items():
        spellings |= dict.fromkeys(names, next((name for name in names if name in SCIKIT_LEARN_NAMES), main))
    check_params("lightgbm", params, spellings | {"verbose": "verbose"}, REFUSED, "n_estimators")


@dataclass(frozen=True)
class LightGBM:
    params: Mapping[str, Any] = field(default_factory=dict)
    """In the spelling of LightGBM's scikit-learn interface."""

    def __post_init__(self) -> None:
        check_names(self.params)

    def given(self, seed: Seed) -> dict[str, Any]:
        params = {name: value for name, value in self.params.items() if value is not None}
        # Without a frequency, the library ignores `subsample`.
        defaults = {"random_state": seed % 2**31, "subsample_freq": int("subsample" in params)}
        return defaults | {name: params[name] for name in params.keys() - {"n_estimators", "verbose"}} | OVERRULED

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        return next(self.grow(table, sample, seed, [self.params.get("n_estimators") or ROUNDS]))

    def grow(self, table: Table, sample: Sample, seed: Seed, sizes: Sequence[int]) -> Iterator[Model]:
        import lightgbm

        params = self.given(seed)
        target, y = Target.learn(table, sample, standardise=params.get("objective", "regression") == "regression")
        if not table.is_regression:
            if params.get("objective") not in (None, *CLASS_OBJECTIVES):
                raise StudyError(f"lightgbm's objective '{params['objective']}' gives no probabilities. Leave it out.")
            classes = len(target.present)
            params |= {"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}
        # The library always puts the edge of a bin at 0, so a column's origin would else move its splits.
        matrix = Matrix.learn(table, sample, centred=True)
        if not np.ptp(y) or len(y) * min(params.get("subsample", 1), 1) < 2:
            yield from (Prior().fit(table, sample, seed) for _ in sizes)
            return
        x, categories = matrix(table, sample.rows), matrix.levels.columns.tolist()
        data = lightgbm.Dataset(x, y, weight=sample.mass, categorical_feature=categories, params=params)
        booster, done = lightgbm.Booster(params, data), 0
        for size in sizes:
            for _ in range(done, size):
                booster.update()
            done = size
            yield LightGBMModel(booster.free_dataset() if size == sizes[-1] else booster, matrix, target)


@dataclass(frozen=True, eq=False)
class LightGBMModel(Model):
    booster: Any
    matrix: Matrix
    target: Target

    def predict(self, table: Table, rows: Ints) -> Floats:
        return self.staged_predictions(table, rows, np.array([self.n_members]))[0]

    def staged_predictions(self, table: Table, rows: Ints, sizes: Ints) -> Floats:
        x = self.matrix(table, rows)
        return np.array([self.target(self.booster.predict(x, 0, int(size), num_threads=1)) for size in sizes])

    @property
    def n_members(self) -> int:
        return self.booster.current_iteration()

    @property
    def size(self) -> float:
        return float(2 * self.booster.feature_importance("split").sum() + self.booster.num_trees())
