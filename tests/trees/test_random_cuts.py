import numpy as np
import pytest
from scipy.stats import kstest
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from foldwise.ensembles.bagging import extra_trees
from foldwise.records.sample import Sample
from foldwise.trees.grower import Grower
from tests.made_tables import blobs, everything, halves, table_of
from tests.trees.naive_tree import messy_table


def test_a_threshold_is_uniform_between_the_least_and_the_greatest_value():
    table = table_of([[0], [1], [2], [10]], [0, 1, 0, 1])
    sample = everything(table)
    grower = Grower(table, sample, max_depth=1, random_cuts=True)
    thresholds = [grower.fit(sample.counts, sample.mass, seed).nodes["value"][0] for seed in range(2000)]
    assert kstest(thresholds, "uniform", (0, 10)).pvalue > 0.001


@pytest.mark.parametrize("classes", [0, 2, 5, 40])
def test_rows_reach_the_leaves_that_they_grew_in_however_bins_are_summed(classes):
    table = messy_table(1, 1500, classes, levels=70)
    sample = Sample.of(np.random.default_rng(0).integers(1500, size=1500))
    pooled, plain = (Grower(table, sample, min_leaf=3, many=many, random_cuts=True) for many in (True, False))
    a, b = (trainer.fit(sample.counts, sample.mass, 5) for trainer in (pooled, plain))
    assert np.array_equal(a.nodes, b.nodes) and np.array_equal(pooled.fitted(), pooled.answers(a))
    copies = np.bincount(a.leaves(pooled.inputs), sample.counts)
    assert copies[copies > 0].min() >= 3 and np.count_nonzero(copies) == (len(a.nodes) + 1) // 2


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_many_trees_agree_with_scikit_learns(classes):
    x, y = blobs(120, classes or 2, gap=0.7)
    table = table_of(x, y if classes else y + np.sin(x[:, 0]))
    peer = (ExtraTreesClassifier if classes else ExtraTreesRegressor)(300, max_features=2, random_state=0)
    peer.fit(x[:60], table.y[:60])
    expected = peer.predict_proba(x[60:]) if classes else peer.predict(x[60:])[:, None]
    found = extra_trees(2000, 2).fit(table, halves(table).train, 0).predict(table, halves(table).test)
    assert np.abs(found - expected).mean() < 0.04
