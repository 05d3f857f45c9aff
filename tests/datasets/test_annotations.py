"""`weights`, `site` and `subgroups`, as they are read."""

import numpy as np
import pytest

from foldwise.errors import StudyError


def test_weights_are_no_feature_and_a_row_of_no_weight_is_left_out(load, noise, said):
    weights = np.resize([0, 1.5, 2500, 3], 200)
    table, summary = load(noise().assign(wt=weights), weights="WT")
    assert (summary.features, summary.weights) == (("a", "b", "c"), "wt")
    assert table.weights.tolist() == weights[table.file_rows].tolist() == weights[weights > 0].tolist()
    assert "50 rows whose weight is 0" in said(summary)


@pytest.mark.parametrize(("cell", "message"), [("", "data row 7"), ("-1", "data row 7"), ("lots", "'lots'")])
def test_a_row_without_a_usable_weight_is_named(load, noise, cell, message):
    with pytest.raises(StudyError, match=message):
        load(noise().assign(wt=["2"] * 7 + [cell] + ["1"] * 192), weights="wt")


def test_a_test_file_has_its_own_weights_and_sites(load, noise, save):
    frame = noise().assign(wt=2, lab=np.resize(["north", "south"], 200))
    test = noise(20, 1).assign(wt=5, lab="west")
    table, summary = load(frame, weights="wt", site="lab", test=save(test, "test.csv"))
    assert table.weights.tolist() == [2] * 200 + [5] * 20
    assert (table.site.levels, summary.sites) == (("north", "south", "west"), ("north", "south"))
    with pytest.raises(StudyError, match="lacks 'wt'"):
        load(frame, weights="wt", test=save(test.drop(columns="wt"), "test.csv"))


def test_a_site_is_no_feature_and_subgroups_stay_features(load, noise):
    age = np.random.default_rng(0).permutation(np.resize(np.arange(20.0, 60), 200))
    frame = noise().assign(lab=np.resize([3, 12, 7], 200), age=age, sex=np.resize(["f", "m", "f", ""], 200))
    table, summary = load(frame, site="lab", subgroups=["sex", "age"])
    assert summary.features == ("a", "age", "b", "c", "sex")
    assert [factor.levels for factor in table.factors] == [
        ("3", "7", "12"),
        ("f", "m", "(missing)"),
        ("20 to 29", "30 to 39", "40 to 49", "50 to 59"),
    ]
    assert table.subgroups[1].codes.tolist() == (age // 10 - 2).tolist()


@pytest.mark.parametrize(
    ("request_", "message"),
    [({"site": "one"}, "has 1"), ({"subgroups": "y"}, "by the target"), ({"site": "y"}, "cannot be the target")],
)
def test_a_column_that_cannot_break_results_down_is_refused(load, noise, request_, message):
    with pytest.raises(StudyError, match=message):
        load(noise().assign(one="x"), **request_)
