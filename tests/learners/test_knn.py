import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from foldwise.learners.encoding import Encoding, sharing
from foldwise.learners.knn import Knn
from foldwise.learners.neighbours import nearest
from foldwise.records.sample import Sample
from tests.made_tables import everything, table_of


def naive(x, table, sample, k):
    copies, weights = sample.rows.repeat(sample.counts), sample.weights.repeat(sample.counts)
    k, found = min(k, len(copies)), []
    for distances in cdist(x, x[copies]).round(9):
        last = np.sort(distances)[k - 1]
        shares = (distances < last) + (distances == last) * (k - (distances < last).sum()) / (distances == last).sum()
        found.append(np.bincount(table.y[copies], shares * weights, table.outputs) / (shares @ weights))
    return found


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(1, 150), st.integers(1, 6), st.booleans())
def test_ties_copies_and_weights_count_as_in_a_naive_search(seed, k, drawn, columns, shared):
    random = np.random.default_rng(seed)
    table = table_of(random.integers(0, 3, (100, columns)), random.integers(0, 3, 100), {0: 3})
    sample = Sample.of(random.choice(100, drawn))
    sample, whole = sample.reweighted(random.exponential(size=len(sample))), everything(table)
    model = (sharing(Knn(k), table, whole) if shared else Knn(k)).fit(table, sample, 0)
    x = Encoding(table, whole if shared else sample)(table, whole.rows)
    np.testing.assert_allclose(model.predict(table, whole.rows), naive(x, table, sample, k), atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "columns", "offset"), [(3, 2, 0), (30, 99, 0), (3000, 2, 0), (3003, 20, 0), (3003, 20, 300)]
)
def test_the_search_is_exact(rows, columns, offset):
    points, queries = np.split(np.random.default_rng(0).normal(offset, size=(rows + 300, columns)), [rows])
    distances, positions = nearest(points, queries, 7)
    expected = cdist(queries, points, "sqeuclidean")
    np.testing.assert_array_equal(positions, expected.argsort(axis=1)[:, :7])
    np.testing.assert_allclose(distances, np.sort(expected, axis=1)[:, :7], atol=1e-8)
