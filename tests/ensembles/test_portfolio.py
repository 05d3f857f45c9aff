import numpy as np
import pytest

from foldwise.ensembles.portfolio import Auto
from foldwise.learners.few_values import FewValuesAsLevels, few_valued
from foldwise.learners.linear import Linear
from foldwise.records.sample import Sample
from foldwise.settings.models import recipe
from tests.made_tables import halves, predicted, table_of

X = np.random.default_rng(0).uniform(-2, 2, (400, 4))
SHAPES = {
    "linear": X @ [1, 2, 0, -1],
    "gaussian_process": 3 * np.sin(X[:, 0] * X[:, 1]),
    "gradient_boosting": 3.0 * (X[:, 0] > 0.3) - 2 * (np.abs(X[:, 1]) > 1),
}


@pytest.mark.parametrize("specialist", SHAPES)
def test_it_is_near_the_model_that_suits_each_shape(specialist):
    table = table_of(X, SHAPES[specialist] + np.random.default_rng(1).normal(size=400) / 2)
    auto, suited = (
        np.std(predicted(made, table)[:, 0] - table.y[halves(table).test])
        for made in (recipe("auto", size=100, folds=3), recipe(specialist))
    )
    assert auto < 1.1 * suited


def test_the_portfolio_follows_the_tables_shape():
    def kinds(rows, columns, classes):
        table = table_of(np.random.default_rng(0).normal(size=(rows, columns)), np.arange(rows) % classes)
        return [type(each).__name__ for each in Auto().members(table, Sample.of(np.arange(rows)))]

    assert "ElasticNet" in kinds(50, 200, 2) and "ElasticNet" not in kinds(500, 5, 2)
    assert [kinds(600, 5, classes).count("GradientBoosting") for classes in (2, 20, 300)] == [3, 1, 0]


def test_codes_become_levels_and_a_new_value_goes_to_the_nearest():
    table = table_of(np.array([[1, 2, 7, 1, 2, 7, 2.2, 90]]).T, np.array([5.0, 0, 3, 5, 0, 3, 0, 0]))
    sample = Sample.of(np.arange(6))
    model = FewValuesAsLevels(Linear(), few_valued(table, sample)).fit(table, sample, 0)
    np.testing.assert_allclose(model.predict(table, np.array([0, 6, 7]))[:, 0], [5, 0, 3], atol=1e-9)
