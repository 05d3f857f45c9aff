import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from foldwise.records.sample import Sample
from foldwise.trees.pruning import _Sequence
from foldwise.trees.tree import Tree
from tests.made_tables import everything, table_of
from tests.trees.naive_tree import messy_table


def sequence(table, sample, **settings):
    return _Sequence(Tree(prune=True, **settings).trainer(table, sample).grower, sample.counts, sample.mass, 0, None)


def test_the_costs_at_which_the_tree_shrinks_are_scikit_learns():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 3)).astype(np.float32)
    table = table_of(x, x[:, 0] * x[:, 1] + random.normal(size=400))
    expected = DecisionTreeRegressor().cost_complexity_pruning_path(x, table.y).ccp_alphas
    assert np.allclose(np.unique(sequence(table, everything(table)).costs), expected)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_the_held_out_loss_at_each_cost_is_that_of_the_subtree(classes):
    table, test = messy_table(0, 300, classes), np.arange(200, 300)
    train = Sample.of(np.arange(200))
    subtrees = sequence(table, train)
    costs, expected = np.unique(subtrees.costs), []
    for cost in costs:
        scores = subtrees.subtree(cost).predict(table, test)
        labels = np.where(scores >= scores.max(axis=1, keepdims=True), train.prior(table), -1).argmax(axis=1)
        expected.append(np.sum(labels != table.y[test] if classes else (scores[:, 0] - table.y[test]) ** 2))
    assert np.allclose(subtrees.losses(test, np.ones(100), costs), expected)


def test_pruning_keeps_the_signal_and_drops_the_noise():
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 5))
    table = table_of(x, ((x[:, 0] > 0) ^ (random.random(1000) < 0.15)).astype(int))
    assert Tree(prune=True).fit(table, everything(table), 0).size < 20
    assert Tree().fit(table, everything(table), 0).size > 200


@pytest.mark.parametrize("by", ["copies", "groups"])
def test_copies_and_groups_do_not_make_noise_look_worth_keeping(by):
    random = np.random.default_rng(0)
    unit = np.repeat(np.arange(200), 4)
    table = table_of(random.normal(size=(200, 5))[unit], (random.random(200) < 0.3).astype(int)[unit])
    if by == "groups":
        table = table_of(table.x, table.y, groups=unit)
    sample = everything(table) if by == "groups" else Sample.of(4 * unit)
    assert Tree(prune=True).fit(table, sample, 0).size < Tree().fit(table, sample, 0).size / 3


def test_one_row_is_a_leaf():
    table = table_of([[0], [1]], [1, 0])
    assert Tree(prune=True).fit(table, Sample.of([0]), 0).predict(table, np.arange(2)).tolist() == [[0, 1], [0, 1]]
