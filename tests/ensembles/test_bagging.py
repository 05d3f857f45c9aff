from itertools import islice

import numpy as np
import pytest

from foldwise.ensembles.bagging import bagging, forest, subspace
from foldwise.ensembles.draws import bootstraps, resample
from foldwise.learners.lda import Lda
from foldwise.records.learner import decide
from foldwise.records.sample import Sample
from foldwise.trees.tree import Tree, count_features
from tests.made_tables import blobs, everything, table_of

ROWS = np.arange(150)


def test_a_bootstrap_draws_each_copy_with_the_same_chance():
    sample = Sample.of([0, 0, 0, 5, 9])
    bags = np.array(list(islice(bootstraps(sample, np.random.default_rng(0)), 4000)))
    assert (bags.sum(axis=1) == 5).all() and np.allclose(bags.mean(axis=0), [3, 1, 1], atol=0.06)
    assert np.mean(bags[:, 1] == 0) == pytest.approx(0.8**5, abs=0.03)


def test_resampling_follows_the_shares():
    counts = resample(np.array([0, 6.0, 3, 0, 1, 0]), 20_000, np.random.default_rng(0))
    assert counts.sum() == 20_000 and not counts[[0, 3, 5]].any()
    assert np.allclose(counts / 20_000, [0, 0.6, 0.3, 0, 0.1, 0], atol=0.01)


@pytest.mark.parametrize("learner", [Tree(2), Lda()])
def test_the_rules_are_the_mean_posterior_and_the_vote(learner):
    table = table_of(*blobs())
    mean, vote = (bagging(learner, 9, rule).fit(table, everything(table), 0) for rule in ("mean", "vote"))
    members = mean.member_predictions(table, ROWS)
    assert np.allclose(mean.predict(table, ROWS), members.mean(axis=0))
    assert np.allclose(vote.predict(table, ROWS), np.eye(3)[decide(members, np.ones(3))].mean(axis=0))
    assert not np.allclose(members[0], members[1])


@pytest.mark.parametrize("common", [0, 1])
def test_a_tied_leaf_votes_for_the_largest_prior(common):
    table = table_of([[0], [0], [1], [1]], [0, 1, common, common])
    model = subspace(Tree(), 3, "vote").fit(table, everything(table), 0)
    assert model.predict(table, np.arange(1))[0, common] == 1


@pytest.mark.parametrize("learner", [Tree(), Lda()])
def test_a_subspace_member_sees_only_its_share_of_the_columns(learner):
    x, y = blobs(columns=6)
    table = table_of(x, y)
    model = subspace(learner, 12).fit(table, everything(table), 0)
    before = model.member_predictions(table, ROWS)
    moved = [model.member_predictions(table_of(x + 9 * np.eye(6)[j], y), ROWS) != before for j in range(6)]
    used = np.array(moved).any(axis=(2, 3))
    assert (used.sum(axis=0) == 3).all() and used.any(axis=1).all()


@pytest.mark.parametrize(
    ("features", "count"), [("sqrt", 7), ("log2", 6), ("all", 60), (0.5, 30), (0.001, 1), (1, 1), (9, 9), (99, 60)]
)
def test_features_are_counted(features, count):
    assert count_features(features, 60) == count


def test_a_forest_draws_its_columns_at_each_split_and_beats_one_tree():
    table, train, test = table_of(*blobs(1200, 2, columns=16, gap=0.4)), Sample.of(np.arange(400)), np.arange(400, 1200)
    many, one = forest(features=1).fit(table, train, 0), Tree().fit(table, train, 0)
    assert len({tree.nodes["test"][0] >> 3 for tree in many.members}) == 16
    assert len(set(many.members[0].nodes["test"] >> 3)) > 10
    errors = [np.mean(model.predict(table, test).argmax(axis=1) != table.y[test]) for model in (many, one)]
    assert errors[0] < errors[1] - 0.05
