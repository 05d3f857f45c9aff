import numpy as np
import pytest
from sklearn import linear_model

from foldwise.learners.elastic_net import ElasticNet
from foldwise.learners.encoding import Encoding
from foldwise.records.sample import Sample
from tests.made_tables import blobs, everything, table_of


@pytest.mark.parametrize(("rows", "columns"), [(120, 6), (25, 40)])
@pytest.mark.parametrize("l1", [0.0, 0.4, 1.0])
@pytest.mark.parametrize("classes", [1, 2, 3])
def test_a_given_penalty_gives_scikit_learns_fit_with_copies_and_weights(classes, l1, rows, columns):
    (x, y), random = blobs(rows, max(classes, 2), columns, gap=0.4), np.random.default_rng(0)
    table = table_of(x, y if classes > 1 else 50 * (y + x[:, 0]) + 7)
    sample = Sample.of(random.integers(rows, size=2 * rows))
    sample = sample.reweighted(random.uniform(0.5, 2, len(sample)))
    x, y, mass = Encoding(table, sample)(table, sample.rows), table.y[sample.rows], sample.mass
    found = ElasticNet(l1, 3.0).fit(table, sample, 0).predict(table, sample.rows)
    if classes == 1:
        spread = np.sqrt(np.cov(y, aweights=mass, ddof=0))
        peer = linear_model.ElasticNet(3 / mass.sum(), l1_ratio=l1, tol=1e-10) if l1 else linear_model.Ridge(3.0)
        np.testing.assert_allclose(found[:, 0] / spread, peer.fit(x, y / spread, mass).predict(x), atol=1e-3)
    else:
        peer = linear_model.LogisticRegression(C=1 / 3, l1_ratio=l1, solver="saga", tol=1e-7, max_iter=50_000)
        if peer.get_params().get("penalty") == "l2":  # Before version 1.8, `l1_ratio` needs this.
            peer.set_params(penalty="elasticnet")
        copies = np.repeat(np.arange(len(x)), sample.counts)  # Its solver diverges under large weights.
        peer.fit(x[copies], y[copies], sample.weights[copies])
        np.testing.assert_allclose(found, peer.predict_proba(x), atol=1e-3)


@pytest.mark.parametrize("classifies", [False, True])
def test_the_lasso_finds_three_columns_among_500(classifies):
    random = np.random.default_rng(1)
    x = random.normal(size=(150, 500))
    y = x[:, :3].sum(axis=1) + 0.3 * random.normal(size=150)
    table = table_of(x, (y > 0).astype(int) if classifies else y)
    model = ElasticNet(l1=1).fit(table, everything(table), 0)
    slopes = np.abs(model.model.slopes.reshape(-1, 500)[-1])
    assert set(np.argsort(-slopes)[:3]) == {0, 1, 2} and np.count_nonzero(slopes) < 100
    again = ElasticNet(1, model.chosen["penalty"]).fit(table, everything(table), 0)
    np.testing.assert_array_equal(again.slopes, model.model.slopes)


def test_on_noise_the_chosen_penalty_leaves_little_but_the_mean():
    random = np.random.default_rng(2)
    table = table_of(random.normal(size=(200, 60)), random.normal(size=200))
    assert ElasticNet().fit(table, Sample.of(np.arange(100)), 0).predict(table, np.arange(100, 200)).std() < 0.25
