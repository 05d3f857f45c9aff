from dataclasses import dataclass

import numpy as np
import pytest

from foldwise.ensembles.greedy import Greedy, Library
from foldwise.learners.knn import Knn
from foldwise.learners.prior import Prior
from foldwise.records.learner import Model
from tests.made_tables import blobs, everything, table_of


@dataclass
class Reads(Model):
    """Predicts one of the columns, whatever it is fitted on."""

    column: int

    def fit(self, table, sample, seed):
        return self

    def predict(self, table, rows):
        return table.x[rows, self.column, None]


def test_members_with_independent_errors_are_weighed_by_their_precision():
    random = np.random.default_rng(0)
    y = random.normal(size=3000)
    table = table_of(y[:, None] + random.normal(size=(3000, 3)) * [1, 2, 50], y)
    model = Greedy([Reads(0), Reads(1), Reads(2)]).fit(table, everything(table), 0)
    assert model.weights == pytest.approx([0.8, 0.2], abs=0.03)
    np.testing.assert_allclose(model.predict(table, np.arange(5))[:, 0], table.x[:5, :2] @ model.weights)


def test_weights_of_rows_decide_between_members():
    y, first_half = np.zeros(200), np.arange(200) < 100
    table = table_of(np.column_stack([first_half, ~first_half]), y)
    model = Greedy([Reads(0), Reads(1)]).fit(table, everything(table).reweighted(1 + 3.0 * first_half), 0)
    assert model.weights == pytest.approx([0.2, 0.8], abs=0.03)


def test_a_member_that_only_recognises_a_groups_rows_gets_little_weight():
    x, y = (np.repeat(each, 3, axis=0) for each in blobs(150, 2, gap=0))
    table = table_of(x, y, groups=np.arange(450) // 3)
    assert Greedy([Prior(), Knn(1)]).fit(table, everything(table), 0).weights[0] > 0.8


def test_the_power_undoes_halved_log_odds():
    random = np.random.default_rng(0)
    log_odds = 2 * random.normal(size=5000)
    y, timid = random.random(5000) < 1 / (1 + np.exp(-log_odds)), 1 / (1 + np.exp(-log_odds / 2))
    library = Library([], np.column_stack([1 - timid, timid])[None], np.eye(2)[y.astype(int)], np.ones(5000))
    assert library.power(np.ones(1)) == pytest.approx(2, abs=0.12)
