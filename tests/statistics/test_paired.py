import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from foldwise.statistics import paired


@pytest.mark.parametrize(("n01", "n10", "z", "p"), [(40, 60, 1.9, 0.0569), (0, 0, 0, 1)])
def test_mcnemar_check_values(n01, n10, z, p):
    assert paired.mcnemar_z(n01, n10) == pytest.approx(z)
    assert paired.mcnemar_exact(n01, n10) == pytest.approx(p, abs=5e-5)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 300), st.integers(1, 300))
def test_exact_mcnemar_is_the_binomial_test(n01, n10):
    assert paired.mcnemar_exact(n01, n10) == pytest.approx(stats.binomtest(n01, n01 + n10).pvalue)


def test_corrected_t_check_value():
    differences = np.array([0.1, 0, 0.05, 0.05, 0, 0.1, -0.05, 0.05, 0.1, 0])
    assert paired.corrected_t(differences, 1 / 9) == pytest.approx((1.6859, 0.1261), abs=5e-5)
    assert paired.corrected_t(np.append(differences, np.nan), 1 / 9) == pytest.approx((1.6859, 0.1261), abs=5e-5)
    assert paired.corrected_t(np.zeros(10), 1 / 9) == (0, 1)


def test_five_by_two_follows_its_formula_and_its_interval_agrees():
    b, c = np.array([9.3, 2.0, 0.0]), np.array([2.1, 2.4, 0.0])
    outcome = paired.mcnemar_5x2(b, c, 50, 0.05)
    assert outcome.p == pytest.approx([stats.chi2.sf(20 * (7.2 - 0.55) ** 2 / (11 * 11.4), 1), 1, 1])
    assert list((outcome.low > 0) | (outcome.high < 0)) == [True, False, False]


def test_no_disagreement_on_a_few_rows_leaves_a_wide_interval():
    low, high = paired.paired_shares_interval(0, 0, 20, 0.05)
    assert -low == high == pytest.approx(1.959964 * np.sqrt(2) / 22)


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_matches_statsmodels_and_passes_over_undefined_tests(p):
    corrected = paired.holm(np.array([np.nan, *p]))
    assert np.isnan(corrected[0])
    assert corrected[1:] == pytest.approx(multipletests(p, method="holm")[1])
