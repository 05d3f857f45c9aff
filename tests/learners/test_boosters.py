import sys

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor

from foldwise.errors import StudyError
from foldwise.learners import catboost, lightgbm
from foldwise.settings.study import parse_study
from tests.made_tables import blobs, everything, table_of


def made(classes):
    """A category, and numbers with a gap and a median of 0."""
    x, y = blobs(201, max(classes, 2))
    x -= np.median(x, axis=0)
    x[:, 0] = (y + np.arange(201) % 3) % 4
    x[[x[:, 1].argmin(), x[:, 1].argmax()], 1] = np.nan
    y = y + x[:, 2]
    y = (y - y.mean()) / y.std() if classes == 1 else blobs(201, classes)[1]
    return table_of(x, y, {0: int(x[:, 0].max()) + 1}), pd.DataFrame(x.astype(np.float32)).astype({0: int})


def assert_same(learner, peer, table, frame):
    expected = peer.predict(frame)[:, None] if table.is_regression else peer.predict_proba(frame)
    np.testing.assert_allclose(
        learner.fit(table, everything(table), 0).predict(table, np.arange(201)), expected, atol=1e-5
    )


@pytest.mark.parametrize("classes", [1, 2, 3])
def test_lightgbm_matches_its_scikit_learn_interface_on_native_categories(classes):
    (table, frame), params = made(classes), {"n_estimators": 6, "min_data_per_group": 5, "reg_lambda": 2}
    peer = (LGBMRegressor if classes == 1 else LGBMClassifier)(**params, n_jobs=1, verbose=-1)
    frame = frame.astype({0: "category"})
    assert_same(lightgbm.LightGBM(params), peer.fit(frame, table.y), table, frame)


@pytest.mark.parametrize("classes", [1, 2, 3])
def test_catboost_matches_its_own_interface_and_leaves_no_files(classes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (table, frame), params = made(classes), {"iterations": 6, "depth": 3, "random_seed": 5}
    peer = (CatBoostRegressor if classes == 1 else CatBoostClassifier)(**params, **catboost.OVERRULED)
    assert_same(catboost.CatBoost(params), peer.fit(frame, table.y, cat_features=[0]), table, frame)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("module", "params", "message"),
    [
        (lightgbm, {"num_leafs": 3}, "num_leaves"),
        (lightgbm, {"min_data_in_leaf": 3}, "Call it 'min_child_samples'"),
        (lightgbm, {"num_leaves": 1}, "LightGBM refuses.*num_leaves"),
        (lightgbm, {"early_stopping_rounds": 5}, "tune: auto"),
        (catboost, {"n_estimators": 3}, "Call it 'iterations'"),
        (catboost, {"depth": 99}, "CatBoost refuses.*depth"),
        (catboost, {"class_weights": [1, 4]}, "balance: weights"),
    ],
)
def test_a_param_that_would_be_ignored_or_refused_is_named(module, params, message):
    with pytest.raises(StudyError, match=message):
        module.check(params)


def test_an_absent_library_is_named_with_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "catboost", None)
    with pytest.raises(StudyError, match="pip install catboost"):
        catboost.check({})


def test_a_model_that_has_a_kinds_name_and_a_type_of_its_own_keeps_that_type(tmp_path):
    named = {"lightgbm": {"type": "lightgbm.LGBMClassifier"}, "svm": {"type": "sklearn.svm.SVC"}}
    models = parse_study({"learners": named}, tmp_path, "study", "study").models
    assert {name: {"type": models[name].type} for name in named} == named
