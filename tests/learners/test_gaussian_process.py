import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from foldwise.learners.gaussian_process import GaussianProcess
from foldwise.learners.matern import _gradient
from foldwise.records.sample import Sample
from tests.made_tables import halves, table_of

RANDOM = np.random.default_rng(0)
X, Y, NOISE = RANDOM.normal(size=(30, 3)), RANDOM.normal(size=(30, 1)), RANDOM.uniform(0.1, 0.5, 30)


def peers_kernel(rough):
    return Matern(np.sqrt(1 if rough else 3), nu=0.5 if rough else 1.5) + ConstantKernel()


@pytest.mark.parametrize("rough", [False, True])
def test_the_gradient_is_that_of_the_likelihood(rough):
    def likelihood(logs):
        covariance = peers_kernel(rough)(X * np.exp(logs[:3])) + np.diag(NOISE * np.exp(logs[3]))
        return -(30 * np.log(np.vdot(Y, np.linalg.solve(covariance, Y))) + np.linalg.slogdet(covariance)[1]) / 2

    found = np.append(*_gradient(X, Y, NOISE, rough))
    np.testing.assert_allclose(found, approx_fprime(np.zeros(4), likelihood, 1e-6), atol=1e-4)


@pytest.mark.parametrize("rough", [False, True])
def test_the_means_with_a_row_left_out_are_scikit_learns_refits(rough):
    expected = [
        GaussianProcessRegressor(peers_kernel(rough), alpha=NOISE[rest], optimizer=None)
        .fit(X[rest], Y[rest])
        .predict(X[~rest])
        for rest in ~np.eye(30, dtype=bool)[:4]
    ]
    process, checked = GaussianProcess(rough), np.arange(4)
    duals, left_out = process._exact(X, Y, NOISE, checked)
    np.testing.assert_allclose(left_out, expected, atol=1e-6)
    through_all = process._sparse(X, Y, NOISE, checked, X)
    np.testing.assert_allclose(through_all[0], duals, atol=1e-3)
    np.testing.assert_allclose(through_all[1], expected, atol=1e-3)


@pytest.mark.parametrize("centres", [1500, 60])
def test_it_finds_the_two_columns_of_a_smooth_function(centres):
    x = np.random.default_rng(1).uniform(-2, 2, (400, 10))
    table = table_of(x, np.sin(2 * x[:, 0]) * x[:, 1])
    split = halves(table)
    model = GaussianProcess(relevance=1, centres=centres).fit(table, split.train, 0)
    assert model.stretch[:2].min() > 5 * model.stretch[2:].max()
    assert np.std(model.predict(table, split.test)[:, 0] - table.y[split.test]) < 0.35 * table.y.std()


@pytest.mark.parametrize("rough", [False, True])
def test_heavy_twins_with_an_exact_target_are_fitted(rough):
    x = np.random.default_rng(0).integers(4, size=(240, 3)) * 1.0
    table, rows = table_of(x, x[:, 0] ** 2 - x[:, 1]), np.arange(240)
    sample = Sample(rows, np.where(rows % 2, 10**9, 1), np.ones(240))
    found = GaussianProcess(rough, relevance=3).fit(table, sample, 0).predict(table, rows)
    np.testing.assert_allclose(found[:, 0], table.y, atol=0.05)
