import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from foldwise.records.sample import Sample
from foldwise.trees.grower import Grower
from foldwise.trees.tree import Tree, stump
from tests.made_tables import blobs, everything, table_of
from tests.trees.naive_tree import check, messy_table


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(2, 70),
    classes=st.sampled_from([0, 2, 3, 7, 30]),
    max_depth=st.sampled_from([None, 1, 3]),
    min_leaf=st.sampled_from([1, 1, 4]),
    weighted=st.booleans(),
)
def test_every_split_is_the_best_that_brute_force_finds(seed, rows, classes, max_depth, min_leaf, weighted):
    table, random = messy_table(seed, rows, classes), np.random.default_rng(seed)
    sample = Sample.of(random.integers(rows, size=rows))
    if weighted:
        sample = sample.reweighted(random.lognormal(size=len(sample)))
    check(Tree(max_depth, min_leaf).fit(table, sample, seed), table, sample, max_depth, min_leaf)


@pytest.mark.parametrize("classes", [0, 2, 5, 40])
@pytest.mark.parametrize("min_leaf", [1, 3])
def test_pooled_histograms_give_the_tree_that_lanes_and_chains_give(classes, min_leaf):
    table = messy_table(1, 3000, classes, levels=70)
    table = table.with_features(table.x.round(1), table.columns)
    sample = Sample.of(np.random.default_rng(0).integers(3000, size=3000))
    pooled, plain = (Grower(table, sample, min_leaf=min_leaf, many=many) for many in (True, False))
    assert len(pooled.pool.entries) > len(plain.pool.entries) == 0
    a, b = (trainer.fit(sample.counts, sample.mass, 5) for trainer in (pooled, plain))
    assert np.array_equal(a.nodes, b.nodes) and np.array_equal(a.lists, b.lists)
    assert np.array_equal(pooled.fitted(), pooled.answers(a))


@pytest.mark.parametrize("classes", [0, 2, 9, 100])
def test_brute_force_agrees_where_codes_are_ranked_by_bits_or_chained(classes):
    table = messy_table(2, 400, classes)
    sample = everything(table).reweighted(np.random.default_rng(0).lognormal(size=400))
    check(Tree(4).fit(table, sample, 0), table, sample, 4)


@pytest.mark.parametrize("classes", [0, 2, 5])
def test_long_columns_stay_out_of_the_pool_and_change_no_tree(classes):
    table = messy_table(1, 3000, classes)
    sample = everything(table)
    pooled, plain = (Grower(table, sample, many=many) for many in (True, False))
    assert np.flatnonzero(np.diff(pooled.pool.first) == 0).tolist() == [0, 7]
    assert np.array_equal(*(trainer.fit(sample.counts, sample.mass, 5).nodes for trainer in (pooled, plain)))


def test_lists_get_more_room_when_they_are_full():
    table = messy_table(0, 300, 30, levels=70)
    sample = everything(table)
    roomy, cramped = (Grower(table, sample, min_leaf=5) for _ in range(2))
    cramped.work = cramped.work._replace(room=1)
    cramped._pin()
    a, b = (grower.fit(sample.counts, sample.mass, 0) for grower in (roomy, cramped))
    assert cramped.work.room > 1 and np.array_equal(a.nodes, b.nodes) and np.array_equal(a.lists, b.lists)


@pytest.mark.parametrize("classes", [0, 2, 3, 20])
def test_a_large_weighted_tree_predicts_as_scikit_learns(classes):
    x, y = blobs(9000, classes or 3, gap=0.7)
    x, weights = x.astype(np.float32), np.random.default_rng(1).lognormal(size=6000)
    table = table_of(x, y if classes else x[:, 0] * x[:, 1].astype(float) + y)
    ours = Tree(max_depth=4).fit(table, Sample.of(np.arange(6000)).reweighted(weights), 0)
    peer = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(max_depth=4)
    peer.fit(x[:6000], table.y[:6000], weights)
    expected = peer.predict_proba(x[6000:]) if classes else peer.predict(x[6000:])[:, None]
    assert np.allclose(ours.predict(table, np.arange(6000, 9000)), expected)


def test_a_threshold_lies_midway_between_training_values_whatever_the_other_rows_hold():
    table = table_of([[0], [10], [1], [4.9], [5.1]], [0, 1, 1, 1, 0])
    tree = stump().fit(table, Sample.of([0, 1]), 0)
    assert tree.predict(table, np.arange(2, 5)).argmax(axis=1).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    "values", [(1.0, np.nextafter(1.0, 2)), (-1.7e308, 1.7e308), (0.0, 5e-324), (1.6e308, 1.7e308)]
)
def test_neighbouring_and_huge_values_are_parted(values):
    table = table_of(np.array(values)[:, None], [0, 1])
    assert np.array_equal(Tree().fit(table, everything(table), 0).predict(table, np.arange(2)), np.eye(2))


@pytest.mark.parametrize(("offset", "unit"), [(1e12, 1.0), (0.0, 1e-200), (0.0, 1e200)])
def test_the_targets_offset_and_unit_do_not_move_a_split(offset, unit):
    x = np.arange(200.0)[:, None]
    table = table_of(x, offset + unit * (x[:, 0] > 60))
    tree = Tree().fit(table, everything(table), 0)
    assert tree.size == 3 and np.array_equal(tree.predict(table, np.arange(200))[:, 0], table.y)


@pytest.mark.parametrize("levels", [4, 500])
@pytest.mark.parametrize("missing", [[], [np.nan] * 2])
def test_an_unseen_category_goes_where_missing_values_go(levels, missing):
    x = [0, 0, 0, 0, 2, *missing, 1, levels - 1, np.nan]
    table = table_of(np.array(x)[:, None], [0, 0, 0, 0, 1, *[1] * len(missing), 0, 0, 0], {0: levels})
    tree = Tree().fit(table, Sample.of(np.arange(len(x) - 3)), 0)
    assert tree.predict(table, np.arange(len(x))[-3:]).argmax(axis=1).tolist() == [1 if missing else 0] * 3


def test_a_stump_parts_thousands_of_categories_in_one_split():
    random = np.random.default_rng(0)
    x = random.integers(5000, size=20_000)
    table = table_of(x[:, None], random.integers(2, size=5000)[x], {0: 5000})
    assert np.array_equal(stump().fit(table, everything(table), 0).predict(table, np.arange(20_000))[:, 1], table.y)


def test_a_tree_fits_a_thousand_classes():
    x, y = blobs(3000, 1000, columns=2)
    table = table_of(np.column_stack([x, y * 7 % 2000]), y, {2: 2000})
    for tree in (Tree(), Tree(prune=True, max_depth=3), Tree(features=1)):
        scores = tree.fit(table, everything(table), 0).predict(table, np.arange(3000))
        assert np.allclose(scores.sum(axis=1), 1)
        assert tree.prune or np.array_equal(scores.argmax(axis=1), y)


@pytest.mark.parametrize("x", [np.full((6, 2), np.nan), np.ones((6, 2)), np.empty((6, 0))])
@pytest.mark.parametrize("prune", [False, True])
def test_columns_that_say_nothing_give_the_prior(x, prune):
    table = table_of(x, [0, 0, 0, 0, 2, 2])
    scores = Tree(prune=prune).fit(table, everything(table), 0).predict(table, np.arange(6))
    assert np.allclose(scores, [2 / 3, 0, 1 / 3])


def test_a_row_of_vanishing_weight_is_still_fitted():
    table = table_of(np.arange(4.0)[:, None], [0, 1, 2, 0])
    sample = everything(table).reweighted(np.array([1, 1e-40, 1, 1e-90]))
    assert Tree().fit(table, sample, 0).predict(table, np.arange(4)).argmax(axis=1).tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize("features", ["all", 2])
def test_equally_good_columns_are_chosen_equally_often(features):
    x, y = blobs(40, 2, columns=1)
    table = table_of(np.tile(x, 4), y)
    trees = [Tree(1, features=features).fit(table, everything(table), seed) for seed in range(400)]
    assert np.bincount([tree.nodes["test"][0] >> 3 for tree in trees], minlength=4).min() > 70


def test_more_columns_are_drawn_where_those_drawn_cannot_split():
    x = np.zeros((10, 30))
    x[:, 17] = np.arange(10)
    table = table_of(x, np.arange(10) % 2)
    assert np.array_equal(
        Tree(features=1).fit(table, everything(table), 0).predict(table, np.arange(10))[:, 1], table.y
    )
