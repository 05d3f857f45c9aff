import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from foldwise.learners.encoding import INDICATORS, Encoding, sharing
from foldwise.learners.lda import Lda
from foldwise.learners.prior import Prior
from foldwise.records.sample import Sample
from tests.made_tables import blobs, everything, table_of


def test_numbers_are_imputed_and_scaled_from_the_sample_with_its_copies():
    x, y = blobs()
    x[::7, 1] = np.nan
    rows, table = np.random.default_rng(0).choice(60, 60), table_of(x, y)
    expected = make_pipeline(SimpleImputer(), StandardScaler()).fit(x[rows]).transform(x)
    np.testing.assert_allclose(Encoding(table, Sample.of(rows))(table, np.arange(150)), expected, atol=1e-12)


def test_only_the_samples_categories_get_a_column():
    table = table_of([[3], [1], [np.nan], [0]], [0, 1, 0, 1], {0: 5})
    rows = np.arange(4)
    assert Encoding(table, Sample.of([0, 1]))(table, rows).tolist() == [[0, 1], [1, 0], [0, 0], [0, 0]]
    assert Encoding(table, Sample.of([0, 2]))(table, rows).tolist() == [[1, 0], [0, 1], [0, 1], [0, 1]]


def test_of_very_many_levels_the_commonest_are_kept():
    codes = np.concatenate([np.arange(3000), [2999] * 5])
    table = table_of(codes[:, None], codes % 2, {0: 3000})
    x = Encoding(table, everything(table))(table, np.array([2998, 2999]))
    assert x.shape == (2, INDICATORS)
    assert x.sum(axis=1).tolist() == [0, 1]


def test_members_that_share_an_encoding_predict_as_if_they_did_not():
    x, y = blobs()
    table, other, bag = table_of(x, y), table_of(-x, y), Sample.of(np.random.default_rng(0).choice(100, 100))
    shared, plain = sharing(Lda(), table, Sample.of(np.arange(100))).fit(table, bag, 0), Lda().fit(table, bag, 0)
    for each, rows in ((table, np.arange(100)), (other, np.arange(100)), (other, np.arange(50, 150))):
        np.testing.assert_allclose(shared.predict(each, rows), plain.predict(each, rows), atol=1e-9)


def test_a_learner_that_encodes_nothing_is_left_alone():
    table, prior = table_of(*blobs()), Prior()
    assert sharing(prior, table, everything(table)) is prior
