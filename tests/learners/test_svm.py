import numpy as np
import pytest
from sklearn.svm import SVC, SVR

from foldwise.learners.encoding import Encoding
from foldwise.learners.svm import Svm
from foldwise.records.sample import Sample
from tests.made_tables import blobs, everything, halves, table_of


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("classes", [1, 2, 4])
def test_the_copied_machine_has_scikit_learns_margins(classes, kernel):
    x, y = blobs(120, max(classes, 2))
    table = table_of(x, y if classes > 1 else 9 * x[:, 0] + y)
    sample = everything(table).reweighted(np.random.default_rng(0).uniform(0.5, 2, 120))
    x, model = Encoding(table, sample)(table, sample.rows), Svm(2, kernel).fit(table, sample, 0)
    if classes == 1:
        mean, spread = np.average(table.y, weights=sample.mass), np.cov(table.y, aweights=sample.mass, ddof=0) ** 0.5
        peer = SVR(C=2, kernel=kernel, gamma=1 / 4).fit(x, (table.y - mean) / spread, sample.mass)
        np.testing.assert_allclose(model.predict(table, sample.rows)[:, 0], mean + spread * peer.predict(x), atol=0.05)
    else:
        peer = SVC(C=2, kernel=kernel, gamma=1 / 4, decision_function_shape="ovo").fit(x, y, sample.mass)
        expected = -peer.decision_function(x)[:, None] if classes == 2 else peer.decision_function(x)
        np.testing.assert_allclose(model.duels.margins(x)[:, *np.triu_indices(classes, 1)], expected, atol=0.01)


def test_its_probabilities_are_near_the_true_ones():
    random = np.random.default_rng(0)
    x = random.normal(size=(1200, 2))
    truth = 1 / (1 + np.exp(0.7 - 2 * x[:, 0]))
    table = table_of(x, (random.random(1200) < truth).astype(int))
    found = Svm(kernel="linear").fit(table, halves(table).train, 0).predict(table, halves(table).test)
    assert np.abs(found[:, 1] - truth[600:]).mean() < 0.04


def test_twins_in_a_group_do_not_make_it_sure_of_noise():
    x, y = blobs(160, 2, 8, gap=0)
    table = table_of(np.repeat(x, 3, axis=0), np.repeat(y, 3), groups=np.arange(480) // 3)
    found = Svm(c=10).fit(table, Sample.of(np.arange(360)), 0).predict(table, np.arange(360, 480))
    assert np.abs(found - 0.5).mean() < 0.1
