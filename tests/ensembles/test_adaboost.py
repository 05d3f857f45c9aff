from dataclasses import dataclass, field

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import log_loss, roc_auc_score

from foldwise.datasets.prepare import prepare
from foldwise.ensembles.adaboost import AdaBoost
from foldwise.ensembles.arcing import Arcing
from foldwise.models.fitting import fit_splits
from foldwise.records.learner import Model
from foldwise.records.sample import Sample
from foldwise.resampling.splits import make_splits
from foldwise.settings.datasets import Request
from foldwise.settings.schemes import KFold
from foldwise.trees.tree import Tree, stump
from tests.made_tables import blobs, everything, table_of


@dataclass
class Answers(Model):
    answers: np.ndarray

    def predict(self, table, rows):
        return self.answers[rows, None] if table.is_regression else np.eye(table.outputs)[self.answers[rows]]


@dataclass
class Scripted:
    """Gives these answers, one list a round, and notes each round's shares of the rows."""

    script: list
    shares: list = field(default_factory=list)

    def fit(self, table, sample, seed):
        self.shares.append(np.bincount(sample.rows, sample.mass, len(table)) / sample.size)
        return Answers(np.array(self.script[len(self.shares) - 1]))


def boosted(y, script, sampling="reweight", rows=None):
    table, learner = table_of(np.zeros((len(y), 1)), y), Scripted(script)
    model = AdaBoost(learner, len(script), sampling).fit(table, Sample.of(np.arange(rows or len(y))), 0)
    return model, learner.shares, model.predict(table, np.arange(len(y)))


@pytest.mark.parametrize("classes", [2, 4])
def test_boosted_stumps_are_scikit_learns(classes):
    x, y = blobs(400, classes)
    table = table_of(x.astype(np.float32), y)
    ours, peer = AdaBoost(stump(), 30).fit(table, everything(table), 0), AdaBoostClassifier(n_estimators=30).fit(x, y)
    assert np.allclose(2 * ours.weights, peer.estimator_weights_)
    assert np.array_equal(ours.predict(table, np.arange(400)).argmax(axis=1), peer.predict(x))


def test_xor_gives_a_usable_model_at_chance():
    table = table_of([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert np.allclose(AdaBoost(stump()).fit(table, everything(table), 0).predict(table, np.arange(4)), 0.5)


@pytest.mark.parametrize("sampling", ["auto", "reweight", "resample"])
@pytest.mark.parametrize("seed", range(5))
def test_boosted_trees_of_depth_two_fit_the_training_rows(sampling, seed):
    table = table_of(np.arange(6.0)[:, None], [0, 1, 0, 0, 0, 1])
    model = AdaBoost(Tree(2), sampling=sampling).fit(table, everything(table), seed)
    assert np.array_equal(model.predict(table, np.arange(6)).argmax(axis=1), table.y)


def test_a_perfect_member_ends_reweighting_and_decides_the_vote():
    y = [0, 0, 0, 1, 1, 1, 1]
    model, _, scores = boosted(y, [[1, 0, 0, 1, 1, 1, 0], [0, 1, 0, 1, 1, 1, 0], y, y], rows=6)
    assert model.n_members == 3 and scores.argmax(axis=1).tolist() == y


def test_a_perfect_member_under_resampling_counts_as_half_a_row_wrong_and_resets_the_weights():
    y = np.arange(1000) % 2
    nearly = np.append(1 - y[:10], y[10:])
    model, shares, _ = boosted(y, [nearly, y, nearly], "resample")
    assert np.allclose(model.weights, np.log([99, 1999, 99]) / 2)
    assert shares[1][:10].sum() == pytest.approx(0.5, abs=0.06) and shares[2][:10].sum() < 0.03


def test_a_member_at_chance_is_dropped_and_resets_the_weights():
    one_wrong = [1, 0, 1, 1]
    model, shares, _ = boosted([0, 0, 1, 1], [one_wrong] * 3)
    assert np.allclose(shares, [[1 / 4] * 4, [1 / 2, 1 / 6, 1 / 6, 1 / 6], [1 / 4] * 4])
    assert np.allclose(model.weights, [np.log(3) / 2] * 2)


def test_samme_counts_the_classes_of_the_sample():
    model, _, _ = boosted([0, 1, 2, 2, 9], [[1, 1, 2, 2, 0]], rows=4)
    assert np.allclose(model.weights, (np.log(3) + np.log(2)) / 2)


def test_regression_follows_druckers_weights_and_takes_the_weighted_median():
    script = [[0.0, 0, 1, 4, 10], [0.0, 2, 0, 0, 30], [1.0, 0, 0, 0, 20]]
    model, shares, scores = boosted([0.0] * 5, script, rows=4)
    weights = (5 / 11) ** (1 - np.array([0, 0, 1 / 4, 1]))
    assert np.allclose(shares[1][:4], weights / weights.sum()) and np.isclose(model.weights[0], np.log(11 / 5) / 2)
    assert scores[4, 0] == 20


def test_on_sonar_boosted_unpruned_trees_beat_one_and_give_usable_scores():
    table, _ = prepare(Request(type="sonar"))
    splits = make_splits(KFold(repeats=2), table, 0)
    one, *many = (
        fit_splits(each, table, splits, 0) for each in (Tree(), AdaBoost(Tree()), AdaBoost(stump()), Arcing(Tree()))
    )
    y = table.y[one.rows]
    for ensemble in many:
        assert np.mean(ensemble.labels != y) < np.mean(one.labels != y) - 0.06
        assert roc_auc_score(y, ensemble.scores[:, 1]) > 0.88 and log_loss(y, ensemble.scores) < 0.45


def test_arcing_draws_by_one_plus_the_fourth_power_of_the_mistakes_and_votes_plainly():
    y = np.zeros(4000, int)
    wrong = (np.arange(4000) < 200).astype(int)
    table, learner = table_of(np.zeros((4000, 1)), y), Scripted([wrong, wrong, y])
    scores = Arcing(learner, 3).fit(table, everything(table), 0).predict(table, np.arange(1))
    assert np.allclose([shares[:200].sum() for shares in learner.shares], [1 / 20, 2 / 21, 17 / 36], atol=0.02)
    assert np.allclose(scores, [1 / 3, 2 / 3])
