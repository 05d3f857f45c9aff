import numpy as np
import pytest

from foldwise.settings.models import recipe
from tests.made_tables import blobs, error_of, predicted, table_of

BOUNDARIES = {
    "v": lambda x: x[:, 1] > 2 * np.abs(x[:, 0]) - 1.3,
    "xor": lambda x: x[:, 0] * x[:, 1] > 0,
    "switch": lambda x: np.where(x[:, 0] > 0, x[:, 1] + x[:, 2], -x[:, 1]) > 0,
}


@pytest.mark.parametrize("shape", BOUNDARIES)
@pytest.mark.parametrize("seed", range(3))
def test_experts_beat_one_logistic_model_on_a_piecewise_linear_problem(shape, seed):
    x = np.random.default_rng(seed).normal(size=(1000, 4))
    table = table_of(x, BOUNDARIES[shape](x).astype(int))
    assert error_of(recipe("experts", recipe("logistic")), table) < 0.1 < 0.25 < error_of(recipe("logistic"), table)


def test_one_expert_is_the_learner_itself():
    table = table_of(*blobs())
    alone = predicted(recipe("lda"), table)
    np.testing.assert_allclose(predicted(recipe("experts", recipe("lda"), size=1), table), alone, atol=1e-9)
