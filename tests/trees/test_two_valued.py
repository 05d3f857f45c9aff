import numpy as np
import pytest

from foldwise.records.sample import Sample
from foldwise.trees.grower import Grower
from tests.made_tables import table_of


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
