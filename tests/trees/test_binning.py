import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.settings.models import recipe
from foldwise.trees.kernels import binning
from foldwise.trees.kernels.binning import bin_sample
from foldwise.trees.kernels.structs import MISSING, MOST_BINS
from tests.made_tables import blobs, predicted, table_of


def binned(values, most, levels=0):
    return bin_sample(np.array(values, float)[:, None], np.arange(len(values)), np.array([levels]), most)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(allow_infinity=False) | st.integers(0, 3), min_size=1, max_size=80), st.integers(2, 40))
def test_each_value_lies_in_its_bin_whose_edges_are_values_of_the_sample(values, most):
    bins, x = binned(values, most), np.array(values, float)
    present = ~np.isnan(x)
    assert np.array_equal(bins.codes == MISSING, ~present)
    assert ((bins.low[bins.codes] <= x) & (x <= bins.high[bins.codes]))[present].all()
    assert np.isin([bins.low[1:], bins.high[1:]], x).all() and (bins.high[1:-1] < bins.low[2:]).all()
    if len(set(x[present])) <= most:
        assert np.array_equal(bins.low[1:], np.unique(x[present]))


def test_lossy_bins_keep_the_tails_and_a_frequent_value_apart():
    bins = binned([*range(-50_000, 50_000), *[0] * 5000], 255)
    assert len(bins.low) < 300
    assert all(bins.low[code] == bins.high[code] for code in bins.codes[[0, 50_000, 99_999]])


def test_a_column_with_more_values_than_codes_keeps_its_order():
    codes = binned(np.arange(200_000), MOST_BINS).codes.astype(int)
    assert codes[0] == 1 and set(np.diff(codes)) == {0, 1}


def test_categories_are_never_merged_and_those_past_the_last_code_count_as_missing():
    codes = binned(np.arange(70_000), 255, levels=70_000).codes
    assert np.array_equal(codes[:MOST_BINS], np.arange(MOST_BINS) + 1) and not codes[MOST_BINS:].any()


@pytest.mark.parametrize("classes", [2, 20])
def test_reading_codes_by_row_grows_the_same_trees(classes, monkeypatch):
    table, forest = table_of(*blobs(rows=3000, classes=classes, columns=9)), recipe("forest", size=3)
    by_column = predicted(forest, table)
    monkeypatch.setattr(binning, "CACHED_CODES", 0)
    monkeypatch.setattr(binning, "CODES_IN_A_CACHE_LINE", 2)
    assert np.array_equal(predicted(forest, table), by_column)
