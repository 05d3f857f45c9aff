from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from foldwise.records.predictions import Predictions
from foldwise.resampling.splits import make_splits
from foldwise.settings.schemes import Nested
from foldwise.statistics.estimates import interval_around
from foldwise.statistics.evaluate import evaluate
from tests.statistics.panels import comparison, estimate, guessed_panel, guesses, panel_of, table_of

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(("folds", "repeats", "group_size"), [(5, 3, None), (3, 1, None), (4, 2, 3)])
def test_the_nested_t_follows_its_formula(folds, repeats, group_size):
    table = table_of(60, 0, group_size)
    splits = list(make_splits(Nested(folds=folds, repeats=repeats), table, 1))
    rng, predictions = np.random.default_rng(folds), {}
    for name, skill in (("a", 1), ("b", 1.2)):
        own = guesses(table, splits, skill, ord(name))
        # Some fits are worse than others, on every row that they test.
        luck = np.repeat(rng.uniform(0.5, 1.5, len(splits)), own.n_test)[:, None]
        predictions[name] = replace(own, scores=table.y[own.rows, None] + luck * (own.scores - table.y[own.rows, None]))
    a, b = (np.abs(own.scores[:, 0] - table.y[own.rows]) for own in predictions.values())
    gaps = [pd.Series(part, split.test) for part, split in zip(np.split(a - b, own.offsets[1:-1]), splits, strict=True)]
    scored, unit = folds * repeats, np.arange(60) if group_size is None else table.groups
    by_row = pd.concat(gaps[:scored]).groupby(level=0).mean()
    tests = pd.concat(
        [pd.concat(gaps[r * folds : (r + 1) * folds]).groupby(unit.__getitem__).mean() for r in range(repeats)]
    )
    units = len(set(unit))
    rows, single = by_row.groupby(unit).mean().var() / units, tests.var() / units

    fold = [by_row[split.test].mean() - by_row.mean() for split in splits[:scored]]
    shifts = {}
    for k, j in permutations(range(scored), 2):
        for split, gap in zip(splits[scored:], gaps[scored:], strict=True):
            same_repeat = split.repeat == splits[k].repeat == splits[j].repeat
            if same_repeat and set(split.test) == {*splits[k].test, *splits[j].test}:
                shifts[k, j] = fold[k] - gap[splits[k].test].mean()
    shifts = pd.Series(shifts) - pd.Series(shifts).mean()
    g = np.mean([shifts[k, j] * fold[j] for k, j in shifts.index])
    c = max(np.mean([shifts[k, j] * shifts[j, k] for k, j in shifts.index]), 0)
    training = 2 * rows * max(1 - rows / single, 0) + 2 * g + max(folds / 2 - 1, 1) * c**2 / (shifts**2).mean()
    doubt = (1 / repeats - 1 / 8) * (shifts**2).mean() / folds

    row = comparison(evaluate(panel_of(table, predictions, "nested")), "mae")
    assert row.difference == pytest.approx(by_row.mean())
    assert row.p == pytest.approx(
        2 * stats.t.sf(abs(row.difference) / np.sqrt(rows + max(training, 0) + doubt), units - 1), 1e-4
    )


def test_inner_fits_change_no_estimate_and_without_them_the_guarded_t_stands_in():
    panel = guessed_panel(table_of(), "nested", {"repeats": 2})
    plain = {}
    for name, own in panel.predictions.items():
        entries = own.rows[:120], own.scores[:120], own.labels[:120]
        plain[name] = Predictions.of(*entries, own.n_test[:10], repeat=own.repeat[:10], n_train=own.n_train[:10])
    nested, without = evaluate(panel), evaluate(replace(panel, predictions=plain))
    assert list(nested["estimates"].value) == pytest.approx(list(without["estimates"].value), nan_ok=True)
    assert (set(nested["comparisons"].test), set(without["comparisons"].test)) == ({"nested_t"}, {"guarded_t"})


def test_the_interval_of_a_share_is_wilsons_at_the_binomial_variance():
    low, high = interval_around("error", 0.1, 0.1 * 0.9 / 50, np.inf, 50, 0.05)
    assert (low, high) == pytest.approx(tuple(stats.binomtest(5, 50).proportion_ci(method="wilson")))


def test_the_interval_of_a_positive_measure_is_symmetric_in_its_logarithm():
    low, high = interval_around("rmse", 4.0, 1.0, np.inf, np.nan, 0.05)
    assert (low, high) == pytest.approx(4 * np.exp([-1.959964 / 4, 1.959964 / 4]))


def test_accuracy_mirrors_error_under_every_design():
    for scheme in ("nested", "holdout", "five_by_two", "bootstrap"):
        tables = evaluate(guessed_panel(table_of(), scheme))
        error, accuracy = (estimate(tables, "m0", name)[["value", "low", "high"]] for name in ("error", "accuracy"))
        assert list(1 - error) == pytest.approx([accuracy.value, accuracy.high, accuracy.low], nan_ok=True)
        if scheme != "bootstrap":
            error, accuracy = (comparison(tables, name) for name in ("error", "accuracy"))
            assert (error.p, error.low_adjusted) == pytest.approx((accuracy.p, -accuracy.high_adjusted), rel=0.05)


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_the_targets_unit_changes_no_verdict(unit):
    panel = guessed_panel(table_of(60, 0), "nested", {"repeats": 2}, skills=(1, 1.2, 1.4))
    scaled = {name: replace(own, scores=unit * own.scores) for name, own in panel.predictions.items()}
    plain, other = evaluate(panel), evaluate(replace(panel, y=unit * panel.y, predictions=scaled))
    for table, column in (("comparisons", "p_adjusted"), ("shortlist", "p"), ("choice", "rows_needed")):
        assert list(plain[table][column]) == pytest.approx(list(other[table][column]), rel=1e-3)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(3, 9), st.sampled_from([0, 2, 3]), st.integers(1, 2), st.integers(0, 99))
def test_nested_folds_of_a_few_rows_give_a_value_or_a_note_and_no_certainty(rows, classes, repeats, seed):
    table = table_of(rows, classes, seed=seed)
    panel = guessed_panel(table, "nested", {"folds": 3, "repeats": repeats}, skills=(0.1, 40, 40, 1))
    constant = panel.predictions["m3"]
    constant = replace(constant, scores=np.full_like(constant.scores, 1 / table.outputs), labels=0 * constant.labels)
    tables = evaluate(replace(panel, predictions={**panel.predictions, "m3": constant}))
    assert (tables["estimates"].query("value.isna() or low.isna()").note != "").all()
    assert not (tables["comparisons"].p == 0).any()
    assert tables["shortlist"].groupby("measure").on_shortlist.any().all()


def test_probabilities_of_0_and_1_get_the_interval_of_error_for_the_brier_score_and_none_for_calibration():
    panel = guessed_panel(table_of(), "nested", {"repeats": 2}, skills=[1])
    own = panel.predictions["m0"]
    tables = evaluate(replace(panel, predictions={"m0": replace(own, scores=np.eye(2)[own.labels])}))
    error, brier, intercept = (estimate(tables, "m0", name) for name in ("error", "brier", "calibration_intercept"))
    assert brier.high - brier.low == pytest.approx(error.high - error.low, rel=0.1)
    assert np.isnan(intercept.low) and "0 or 1" in intercept.note
