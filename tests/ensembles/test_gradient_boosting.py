import numpy as np
import pytest
import xgboost

from foldwise.ensembles.gradient_boosting import GradientBoosting
from foldwise.records.sample import Sample
from tests.made_tables import blobs, everything, table_of


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_fit_is_xgboosts(classes):
    x, y = blobs(600, classes or 3, gap=0.5)
    x, weights = x.round(1), np.random.default_rng(0).uniform(0.5, 1.5, 600)
    table = table_of(x, y if classes else np.sin(x[:, 0]) + y)
    sample = everything(table).reweighted(weights)
    prior = sample.prior(table)
    start = np.tile(prior if not classes else np.log(prior[1] / prior[0]) if classes == 2 else np.log(prior), (600, 1))
    peer = (xgboost.XGBClassifier if classes else xgboost.XGBRegressor)(
        n_estimators=20, max_depth=3, learning_rate=0.2, tree_method="exact", n_jobs=1
    ).fit(x, table.y, sample_weight=sample.mass, base_margin=start)
    expected = peer.predict_proba(x, base_margin=start) if classes else peer.predict(x, base_margin=start)[:, None]
    ours = GradientBoosting(20, 3, 0.2).fit(table, sample, 0).predict(table, np.arange(600))
    assert np.allclose(ours, expected, atol=1e-4)


def test_copies_of_a_row_count_as_its_weight():
    x, y = blobs()
    table, rows = table_of(x.round(), y), np.random.default_rng(0).integers(150, size=400)
    repeated = table_of(table.x[rows], table.y[rows])
    a = GradientBoosting(10).fit(table, Sample.of(rows), 0).predict(table, rows)
    assert np.allclose(a, GradientBoosting(10).fit(repeated, everything(repeated), 0).predict(table, rows))


def test_many_full_steps_on_separable_classes_stay_finite():
    table = table_of(*blobs(gap=10))
    scores = GradientBoosting(300, rate=1).fit(table, everything(table), 0).predict(table, np.arange(150))
    assert np.isfinite(scores).all() and np.array_equal(scores.argmax(axis=1), table.y)
