import numpy as np

from foldwise.trees.kernels.log_loss import exponentiate


def test_the_exponential_is_numpys_to_the_last_digits():
    x = np.append(np.linspace(-700, 700, 100_001), np.linspace(-1, 1, 10_001))
    expected = np.exp(x)
    exponentiate(x)
    assert np.allclose(x, expected, rtol=1e-15, atol=0)


def test_the_exponential_stays_finite_and_above_zero():
    x = np.array([-np.inf, -1e300, 1e300, np.inf])
    exponentiate(x)
    assert (x[:2] < 1e-300).all() and (x[2:] > 1e300).all() and np.isfinite(np.log(x)).all()
