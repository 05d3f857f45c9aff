"""The boosting libraries' models, each in the library's own lasting format, which holds no code."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from foldwise.learners.boosters import library


class Native(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[[bytes], Any]


def _read_xgboost(stored: bytes) -> Any:
    return library("xgboost").Booster({"nthread": 1, "verbosity": 0}, model_file=bytearray(stored))


def _read_lightgbm(stored: bytes) -> Any:
    return library("lightgbm").Booster(model_str=stored.decode())


def _write_catboost(booster: Any) -> bytes:
    with TemporaryDirectory() as scratch:
        booster.save_model(str(path := Path(scratch, "model.cbm")))
        return path.read_bytes()


def _read_catboost(name: str, stored: bytes) -> Any:
    return getattr(library("catboost"), name)().load_model(blob=stored)


BOOSTERS = {
    "xgboost.Booster": Native(lambda booster: booster.save_raw("ubj"), _read_xgboost),
    "lightgbm.Booster": Native(lambda booster: booster.model_to_string().encode(), _read_lightgbm),
    "catboost.CatBoostClassifier": Native(_write_catboost, partial(_read_catboost, "CatBoostClassifier")),
    "catboost.CatBoostRegressor": Native(_write_catboost, partial(_read_catboost, "CatBoostRegressor")),
}
