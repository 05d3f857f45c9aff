import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor

from foldwise.learners.mlp import Mlp
from tests.made_tables import blobs, everything, halves, table_of


@pytest.mark.parametrize("classes", [1, 2, 3])
def test_it_takes_the_steps_that_scikit_learn_takes(classes):
    x, y = blobs(128, max(classes, 2))
    table, scores = table_of(x, y if classes > 1 else 5.0 * y + 3), (x - x.mean(axis=0)) / x.std(axis=0)
    found = Mlp((7, 5), epochs=3, patience=None).fit(table, everything(table), 4).predict(table, np.arange(128))
    peer = (MLPClassifier if classes > 1 else MLPRegressor)(
        hidden_layer_sizes=(7, 5), alpha=1 / 8, batch_size=16, learning_rate_init=0.005
    ).set_params(random_state=np.random.RandomState(4))
    for _ in range(3):
        peer.partial_fit(
            scores, y if classes > 1 else 2.0 * y - 1, **({"classes": range(classes)} if classes > 1 else {})
        )
    expected = peer.predict_proba(scores) if classes > 1 else 5.5 + 2.5 * peer.predict(scores)[:, None]
    np.testing.assert_allclose(found, expected, atol=1e-8)


def test_it_stops_before_it_has_learnt_noise_by_heart():
    table = table_of(*blobs(200, 2, 30, gap=0))
    split = halves(table)
    stopped, full = (Mlp(epochs=60, patience=each).fit(table, split.train, 0) for each in (10, None))
    assert stopped.predict(table, split.test)[:, 0].std() < 0.6 * full.predict(table, split.test)[:, 0].std()
