"""The numeric learners give scikit-learn's values, and finite ones where it does not."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from foldwise.records.sample import Sample, Split
from foldwise.settings.models import recipe
from tests.made_tables import blobs, everything, halves, predicted, table_of

CLASSIFIERS = [
    (recipe("logistic"), LogisticRegression(tol=1e-10, max_iter=5000), 1e-2),
    (recipe("logistic", penalty=20), LogisticRegression(C=0.05, tol=1e-10, max_iter=5000), 1e-2),
    (recipe("lda"), LinearDiscriminantAnalysis(), 1e-6),
    (recipe("naive_bayes"), GaussianNB(), 1e-5),
    (recipe("knn"), KNeighborsClassifier(), 1e-9),
]
REGRESSORS = [
    (recipe("linear"), LinearRegression()),
    (recipe("linear", penalty=3), Ridge(3)),
    (recipe("knn", k=3), KNeighborsRegressor(3)),
]
NAMES = ["logistic", "lda", "naive_bayes", "knn"]


def drawn(table):
    """A bootstrap sample of the first half, as a split and as repeated rows."""
    rows = np.random.default_rng(0).choice(len(table) // 2, len(table) // 2)
    return Split(0, 0, Sample.of(rows), halves(table).test), rows


@pytest.mark.parametrize(("made", "peer", "tolerance"), CLASSIFIERS)
@pytest.mark.parametrize(("classes", "columns"), [(2, 5), (4, 5), (3, 450)])
def test_classifiers_match(made, peer, tolerance, classes, columns):
    x, y = blobs(200, classes, columns, gap=2 / columns**0.5)
    x = x * np.logspace(-3, 3, columns) + 5
    split, rows = drawn(table := table_of(x, y))
    expected = make_pipeline(StandardScaler(), peer).fit(x[rows], y[rows]).predict_proba(x[split.test])
    np.testing.assert_allclose(predicted(made, table, split), expected, atol=tolerance)


@pytest.mark.parametrize(("made", "peer"), REGRESSORS)
@pytest.mark.parametrize("columns", [5, 300])
def test_regressors_match(made, peer, columns):
    x, y = blobs(200, 3, columns)
    x[:, 1] = x[:, 0]
    y = y + x[:, 0]
    split, rows = drawn(table := table_of(x, y))
    expected = make_pipeline(StandardScaler(), peer).fit(x[rows], y[rows]).predict(x[split.test])
    np.testing.assert_allclose(predicted(made, table, split)[:, 0], expected, atol=1e-8)


@pytest.mark.parametrize("name", ["logistic", "lda", "naive_bayes", "linear"])
def test_a_weight_acts_as_that_many_copies(name):
    x, y = blobs()
    table = table_of(x, y * 1.0 if name == "linear" else y)
    copied, _ = drawn(table)
    weighted = Split(0, 0, Sample.of(copied.train.rows).reweighted(copied.train.counts), copied.test)
    made = recipe(name, penalty=0) if name == "logistic" else recipe(name)
    np.testing.assert_allclose(predicted(made, table, weighted), predicted(made, table, copied), atol=1e-5)


def test_naive_bayes_counts_categories():
    x, y = blobs(400)
    x = np.digitize(x, [-0.5, 0.5])
    table = table_of(x, y, dict.fromkeys(range(4), 3))
    expected = CategoricalNB().fit(x[:200], y[:200]).predict_proba(x[200:])
    np.testing.assert_allclose(predicted(recipe("naive_bayes"), table), expected, atol=1e-12)


def test_naive_bayes_leaves_a_missing_number_out():
    x, y = blobs(200)
    expected = GaussianNB().fit(x[:100, 1:], y[:100]).predict_proba(x[100:, 1:])
    x[100:, 0] = x[:20, 0] = np.nan
    np.testing.assert_allclose(predicted(recipe("naive_bayes"), table_of(x, y)), expected, atol=1e-6)


@pytest.mark.parametrize("name", NAMES)
def test_a_constant_column_changes_nothing(name):
    x, y = blobs()
    constant = np.where(np.arange(len(x)) < len(x) // 2, 0.1, 7)
    with_it = predicted(recipe(name), table_of(np.column_stack([x, constant]), y))
    np.testing.assert_allclose(with_it, predicted(recipe(name), table_of(x, y)), atol=1e-3)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_do_not_matter(name, unit):
    x, y = blobs()
    np.testing.assert_allclose(*(predicted(recipe(name), table_of(each, y)) for each in (x * unit, x)), atol=1e-6)


def test_lda_uses_a_column_that_alone_tells_the_classes_apart():
    x, y = blobs(gap=0)
    x[:, 0] = y
    assert (predicted(recipe("lda"), table_of(x, y)).argmax(axis=1) == y[75:]).all()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    arrays(float, (6, 8), elements=st.sampled_from([0, 1, 0.1, -3e9, 1e-9, np.nan])),
    arrays(np.int64, 6, elements=st.integers(0, 3)),
)
def test_degenerate_tables_give_finite_probabilities(x, y):
    table = table_of(np.hstack([x, x[:, :2]]), y)
    for name in NAMES:
        scores = predicted(recipe(name), table, Split(0, 0, Sample.of(np.arange(4)), everything(table).rows))
        np.testing.assert_allclose(scores.sum(axis=1), 1)
        assert not np.delete(scores, y[:4], axis=1).any()
