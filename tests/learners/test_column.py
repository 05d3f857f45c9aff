import numpy as np
import pytest

from foldwise.learners.column import ScoreColumn
from foldwise.records.sample import Sample
from tests.made_tables import table_of


def scored(scores, y, positive="class 1"):
    table = table_of(np.zeros((len(y), 1)), y, aside={"s": np.array(scores, float)})
    model = ScoreColumn("s", positive).fit(table, Sample.of(np.arange(4)), 0)
    return model, model.predict(table, np.arange(len(y)))


@pytest.mark.parametrize("positive", [0, 1])
def test_a_probability_goes_to_the_positive_class_and_a_missing_one_is_the_prior(positive):
    model, scores = scored([0.1, 0.7, 0.2, 0.4, np.nan], [0, 1, 0, 0, 1], f"class {positive}")
    np.testing.assert_allclose(scores[:, positive], [0.1, 0.7, 0.2, 0.4, [0.75, 0.25][positive]])
    assert model.calibrated


def test_any_other_score_keeps_its_order_where_the_training_rows_show_no_direction():
    values = [10, 20, 30, 40, 5000, 6000, -7]
    model, scores = scored(values, [1, 0, 0, 0, 0, 0, 1])
    assert scores[:, 1].argsort().tolist() == np.argsort(values).tolist()
    assert (scores[:, 1] > 0.5).tolist() == [value > 35 for value in values]
    assert not model.calibrated


@pytest.mark.parametrize("scale", [1, 100])
def test_a_marker_that_is_low_in_the_positive_class_is_turned_round_and_says_so(scale):
    y = np.arange(60) % 3 == 0
    marker = scale * (np.random.default_rng(0).uniform(0.4, 1, 60) - 0.3 * y)
    table = table_of(np.zeros((60, 1)), y * 1, aside={"s": marker})
    model = ScoreColumn("s", "class 1").fit(table, Sample.of(np.arange(40)), 0)
    assert model.predict(table, np.arange(60))[:, 1].argsort().tolist() == (-marker).argsort().tolist()
    assert model.chosen == {"direction": "low is positive"}


def test_a_predicted_value_is_taken_as_it_is():
    assert scored([9, 8, 7, 6, np.nan], [1.0, 2, 3, 4, 5])[1][:, 0].tolist() == [9, 8, 7, 6, 2.5]
