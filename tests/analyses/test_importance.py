from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression

from foldwise.analyses import importance as module
from foldwise.models.build import build
from foldwise.resampling.inner import inner_splits
from foldwise.settings.models import recipe
from tests.made_tables import changed, everything, halves, table_of

RNG = np.random.default_rng(0)
X = RNG.normal(size=(1200, 4))
RARE = table_of(X, (X[:, 0] + 0.5 * X[:, 1] + RNG.logistic(size=1200) > 3) * 1)
VALUES = table_of(X[:200], 1.5 * X[:200, 0] + 0.3 * np.sin(np.arange(200)))


def importance(made, table, splits=None, repeats=3, features=None, rows=None, **judging):
    found = module.importance(build(made), table, splits or [halves(table)], 4, repeats, features, rows, judging)
    return pd.DataFrame(found["importance"]).set_index("feature")


@pytest.mark.parametrize(("measure", "scoring"), [("auc", "roc_auc"), ("log_loss", "neg_log_loss")])
def test_importance_by_the_headline_measure_is_scikit_learns(measure, scoring):
    fitted = LogisticRegression().fit(X[:600], RARE.y[:600])
    peer = permutation_importance(fitted, X[600:], RARE.y[600:], scoring=scoring, n_repeats=40, random_state=0)
    found = importance(recipe("logistic"), RARE, repeats=40, measure=measure)
    assert set(found.measure) == {measure}
    assert list(found.value) == pytest.approx(peer.importances_mean, abs=0.015)


def test_the_datasets_threshold_and_costs_reach_the_measure():
    plain = importance(recipe("logistic"), RARE, measure="sensitivity").value["x0"]
    assert importance(recipe("logistic"), RARE, measure="sensitivity", threshold=0.1).value["x0"] > plain + 0.1
    assert importance(recipe("logistic"), RARE, measure="cost", costs=((0, 1), (10, 0))).value["x0"] > 0.1


@pytest.mark.parametrize("made", [recipe("linear"), recipe("bagging", recipe("linear"), size=2), recipe("tree")])
@pytest.mark.parametrize("folds", [3, 200])
def test_importance_finds_the_one_feature_that_matters(made, folds):
    splits = inner_splits(VALUES, everything(VALUES), folds, 0)[:10]
    found = importance(changed(made, columns=("x0", "x1")), VALUES, splits, measure="rmse")
    assert (found.value["x0"] > 1, found.spread["x0"] > 0) == (True, True)
    assert abs(found.value["x1"]) < 0.15
    assert list(found.value[2:]) == pytest.approx([0, 0])


def test_predicting_the_shuffled_copies_together_changes_nothing(monkeypatch):
    table = replace(RARE, groups=np.arange(1200) // 3)
    made = recipe("fusion", recipe("logistic"), rule="product")
    together = importance(made, table, measure="brier")
    monkeypatch.setattr(module, "BATCH_VALUES", 1)
    pd.testing.assert_frame_equal(importance(made, table, measure="brier"), together)


def test_of_many_features_the_most_related_are_shuffled():
    found = importance(recipe("logistic"), RARE, features=2, rows=300, measure="auc")
    assert list(found.index) == ["x0", "x1"]
    assert found.value["x0"] > found.value["x1"] > 0
