import numpy as np
import pytest
from sklearn.ensemble import StackingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from foldwise.records.sample import Sample, Split
from foldwise.records.seeds import derive
from foldwise.resampling.inner import inner_splits
from foldwise.settings.models import recipe
from tests.made_tables import blobs, changed, halves, predicted, table_of


@pytest.mark.parametrize("twins", ["none", "copies", "groups"])
def test_a_memorising_member_is_not_trusted_on_noise(twins):
    x, y = blobs(600, 2, gap=0)
    rows, groups = np.arange(300), None
    if twins == "copies":
        rows = np.random.default_rng(0).choice(300, 900)
    if twins == "groups":
        groups = np.arange(600) // 3
        x, y = x[groups], y[groups]
    made = changed(recipe("stacking", recipe("knn", k=1)), final=recipe("logistic"))
    scores = predicted(made, table_of(x, y, groups=groups), Split(0, 0, Sample.of(rows), np.arange(300, 600)))
    assert np.abs(scores - 0.5).max() < 0.15


def test_it_matches_scikit_learn_on_the_same_inner_folds():
    x, y = blobs()
    table = table_of(x, y := y + x[:, 0] ** 2)
    folds = [
        (each.train.rows, each.test) for each in inner_splits(table, halves(table).train, 5, derive(1, "stacking"))
    ]
    members = [("knn", make_pipeline(StandardScaler(), KNeighborsRegressor())), ("linear", LinearRegression())]
    expected = StackingRegressor(members, LinearRegression(), cv=folds).fit(x[:75], y[:75]).predict(x[75:])
    made = changed(recipe("stacking", recipe("knn"), recipe("linear")), final=recipe("linear"))
    np.testing.assert_allclose(predicted(made, table)[:, 0], expected, atol=1e-8)
