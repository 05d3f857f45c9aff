from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from xgboost import XGBClassifier, XGBRegressor

from foldwise.errors import StudyError
from foldwise.learners.xgboost import XGBoost, check
from foldwise.settings.models import recipe
from tests.made_tables import blobs, halves, predicted, table_of


@pytest.mark.parametrize("classes", [1, 2, 4])
@pytest.mark.parametrize("more", [{}, {"reg_lambda": 9, "max_bin": 8, "subsample": 0.5, "random_state": 3}])
def test_it_matches_the_scikit_learn_interface_on_native_categories(classes, more):
    x, y = blobs(200, max(classes, 2))
    x[:, 0], x[::9, 1] = (y + np.arange(200) % 3) % 6, np.nan
    y = y + x[:, 2] if classes == 1 else y
    frame = pd.DataFrame(x).astype({0: int}).astype({0: "category"})
    params = {"n_estimators": 8, "max_depth": 2, "learning_rate": 0.2} | more
    peer = (XGBRegressor if classes == 1 else XGBClassifier)(**params, enable_categorical=True, n_jobs=1)
    peer.fit(frame[:100], y[:100])
    expected = peer.predict(frame[100:])[:, None] if classes == 1 else peer.predict_proba(frame[100:])
    table = table_of(x, y, {0: 6})
    table = table.with_features(x, tuple(replace(each, name="a<b [y]") for each in table.columns))
    model = XGBoost(params).fit(table, halves(table).train, 0)
    np.testing.assert_allclose(model.predict(table, halves(table).test), expected, atol=1e-5)
    assert model.size == len(peer.get_booster().trees_to_dataframe())


@pytest.mark.parametrize(
    "params",
    [
        {"gamma": 300, "reg_alpha": 20, "max_delta_step": 8, "base_score": 90},
        {"objective": "reg:pseudohubererror", "huber_slope": 30, "base_score": 100},
        {"objective": "reg:absoluteerror"},
        {"objective": "reg:quantileerror", "quantile_alpha": 0.8},
        {"objective": "reg:gamma"},
        {"objective": "count:poisson"},
    ],
)
def test_params_and_objectives_keep_their_meaning_in_the_targets_own_unit(params):
    x, _ = blobs(400)
    y, params = 100 + 10 * x[:, 0] + 5 * x[:, 1] ** 2, params | {"n_estimators": 3, "max_depth": 2}
    check(params)
    expected = XGBRegressor(**params, n_jobs=1).fit(x[:200], y[:200]).predict(x[200:])
    np.testing.assert_allclose(predicted(recipe("xgboost", params=params), table_of(x, y))[:, 0], expected, rtol=1e-5)


def test_a_stage_is_a_shorter_fit():
    table = table_of(*blobs())
    split = halves(table)
    staged = XGBoost({"n_estimators": 6}).fit(table, split.train, 1).staged_predictions(table, split.test, [2])
    np.testing.assert_allclose(staged[0], predicted(recipe("xgboost", params={"n_estimators": 2}), table))


@pytest.mark.parametrize("params", [{"booster": "gblinear"}, {"booster": "dart"}, {"tree_method": "exact"}])
def test_other_boosters_learn(params):
    table = table_of(*blobs(gap=3))
    check(params)
    scores = predicted(recipe("xgboost", params=params | {"n_estimators": 5}), table)
    assert np.mean(scores.argmax(axis=1) == table.y[75:]) > 0.8


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"max_dept": 3}, "Did you mean 'max_depth'"),
        ({"eta": 0.1}, "Call it 'learning_rate'"),
        ({"n_estimators": 0}, "whole number"),
        ({"subsample": 2}, "refuses.*subsample"),
    ],
)
def test_bad_params_are_errors(params, message):
    with pytest.raises(StudyError, match=message):
        check(params)
