import numpy as np
import pytest
from scipy.stats import kstest

from foldwise.records.sample import Sample
from foldwise.trees.grower import Grower
from foldwise.trees.tree import Tree
from tests.made_tables import everything, table_of
from tests.trees.naive_tree import check


@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize("features", [6, None])
def test_bits_change_no_tree(classes, features):
    random = np.random.default_rng(classes)
    x = (random.random((600, 70)) < random.uniform(0, 1, 70) ** 3).astype(float)
    x[:, 3], x[:, 66], x[::7, 65] = random.normal(size=600), 1, np.nan
    y = x[:, 60:65] @ random.normal(size=5) + x[:, 3] + np.isnan(x[:, 65])
    table = table_of(x, (2 * y).astype(int) % classes if classes else y, {0: 2})
    sample = Sample.of(random.integers(600, size=600))
    with_bits, plain = (Grower(table, sample, features=features, many=many) for many in (True, False))
    assert (with_bits.bins.n_words, plain.bins.n_words) == (2, 0)
    a, b = (grower.fit(sample.counts, sample.mass, 5) for grower in (with_bits, plain))
    assert np.array_equal(a.nodes, b.nodes) and np.array_equal(a.lists, b.lists)


@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize("min_leaf", [1, 4])
def test_every_split_by_bits_is_the_best_that_brute_force_finds(classes, min_leaf):
    random = np.random.default_rng(classes)
    x = (random.random((100, 70)) < random.uniform(0, 1, 70)).astype(float)
    table = table_of(x, random.integers(classes, size=100) if classes else random.normal(size=100))
    sample = Sample.of(random.integers(100, size=100))
    sample = sample.reweighted(random.lognormal(size=len(sample)))
    check(Tree(min_leaf=min_leaf).fit(table, sample, 0), table, sample, min_leaf=min_leaf)


def test_a_random_cut_falls_anywhere_between_the_two_values():
    table = table_of(np.tile([[2], [6]], 20), [0, 1])
    sample = everything(table)
    grower = Grower(table, sample, random_cuts=True)
    thresholds = [grower.fit(sample.counts, sample.mass, seed).nodes["value"][0] for seed in range(1000)]
    assert grower.bins.n_words and kstest(thresholds, "uniform", (2, 4)).pvalue > 0.001
