from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from foldwise.records.predictions import Predictions
from foldwise.records.tables import COLUMNS
from foldwise.settings.outline import ModelOutline
from foldwise.statistics.evaluate import evaluate
from tests.statistics.panels import comparison, estimate, guessed_panel, one_test_set, panel_of, table_of

DESIGNS = {
    "holdout": ("holdout", {}),
    "repeated holdout": ("holdout", {"repeats": 4}),
    "kfold": ("kfold", {"folds": 5, "repeats": 2}),
    "nested": ("nested", {"folds": 4, "repeats": 2}),
    "five_by_two": ("five_by_two", {}),
    "loo": ("loo", {}),
    "jackknife": ("jackknife", {}),
    "bootstrap": ("bootstrap", {"samples": 10}),
}
pytestmark = pytest.mark.filterwarnings("error")


def wrong_of(panel, model):
    own = panel.predictions[model]
    return (own.labels != panel.y[own.rows]).astype(float)


def by_split(panel, values):
    return np.split(values, panel.predictions["m0"].offsets[1:-1])


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("classes", "group_size"), [(2, None), (3, 2), (0, 3)])
def test_every_design_gives_whole_tables_and_twins_never_differ(design, classes, group_size):
    panel = guessed_panel(table_of(36, classes, group_size), *DESIGNS[design])
    panel = replace(panel, predictions={**panel.predictions, "m1": panel.predictions["m0"]})
    tables = evaluate(panel)
    assert all(tuple(table.columns) == COLUMNS[name] for name, table in tables.items())
    rows = tables["estimates"]
    assert (rows.note[rows.value.isna()] != "").all()
    assert not ((rows.low > rows.value) | (rows.high < rows.value)).any()
    for name in ("comparisons", "mcnemar"):
        assert (tables[name].query("model_a == 'm0' and model_b == 'm1'").p == 1).all()
    assert tables["comparisons"].empty == (design in ("loo", "jackknife", "bootstrap"))
    assert len(tables["mcnemar"]) == (3 if classes else 0)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(1, 6), st.integers(1, 3), st.sampled_from([None, 2, 6]), st.integers(0, 99))
def test_tiny_test_sets_give_a_value_or_a_note(rows, splits, group_size, seed):
    rng, table = np.random.default_rng(seed), table_of(6, 2, group_size, seed)
    tested = np.concatenate([np.sort(rng.permutation(6)[:rows]) for _ in range(splits)])
    predictions = {}
    for name in "ab":
        p = rng.integers(0, 3, len(tested)) / 2
        n_test, repeat = np.full(splits, rows), np.arange(splits)
        predictions[name] = Predictions.of(tested, np.column_stack([1 - p, p]), (p > 0.5) * 1, n_test, repeat=repeat)
    tables = evaluate(panel_of(table, predictions))
    assert (tables["estimates"].query("value.isna() or low.isna()").note != "").all()
    assert not (tables["comparisons"].p == 0).any()


@pytest.mark.parametrize(
    ("design", "group_size", "tests"),
    [
        ("holdout", None, ("mcnemar_exact", "delong", "bootstrap")),
        ("holdout", 1, ("mcnemar_exact", "delong", "bootstrap")),
        ("holdout", 3, ("mcnemar_clustered", "bootstrap", "bootstrap")),
        ("repeated holdout", None, ("guarded_t",) * 3),
        ("nested", 3, ("nested_t",) * 3),
        ("kfold", 3, ("guarded_t",) * 3),
        ("five_by_two", None, ("mcnemar_5x2", "guarded_t", "guarded_t")),
        ("five_by_two", 3, ("guarded_t",) * 3),
    ],
)
def test_the_design_picks_the_test_and_the_better_model_wins(design, group_size, tests):
    tables = evaluate(guessed_panel(table_of(300, 2, group_size), *DESIGNS[design], skills=(0.3, 4)))
    rows = [comparison(tables, measure) for measure in ("error", "auc", "brier")]
    assert tuple(row.test for row in rows) == tests
    assert [row.verdict for row in rows] == ["b"] * 3


def test_auc_is_the_mean_over_the_splits_that_have_two_classes():
    table = table_of(60)
    table.y[:] = np.arange(60) < 7
    panel = guessed_panel(table, "kfold")
    own = panel.predictions["m0"]
    splits = zip(by_split(panel, table.y[own.rows]), by_split(panel, own.scores[:, 1]), strict=True)
    row = estimate(evaluate(panel), "m0", "auc")
    assert row.value == pytest.approx(np.mean([metrics.roc_auc_score(y, p) for y, p in splits if y.any()]))
    assert "3 of 10 splits" in row.note


def test_an_interval_is_never_narrower_than_the_binomial_on_all_rows():
    tables = evaluate(guessed_panel(table_of(50), "kfold", {"repeats": 5}, skills=[30]))
    assert 1 <= estimate(tables, "m0", "error").high / stats.binomtest(0, 50).proportion_ci().high < 1.1
    assert estimate(tables, "m0", "auc").low < 0.95


def test_sensitivity_on_one_test_set_has_the_exact_interval_of_its_own_rows():
    row = estimate(evaluate(one_test_set([1] * 8 + [0] * 30, {"m": [0.9] * 6 + [0.1] * 32})), "m", "sensitivity")
    assert (row.low, row.high) == pytest.approx(tuple(stats.binomtest(6, 8).proportion_ci()))


@pytest.mark.parametrize("rows", [200, 5000])
def test_the_bootstrap_of_a_mean_agrees_with_the_paired_t_test(rows):
    table = table_of(3 * rows, 0)
    panel = guessed_panel(table, "holdout", skills=(1, 1.2))
    a, b = (np.abs(own.scores[:, 0] - panel.y[own.rows]) for own in panel.predictions.values())
    peer = stats.ttest_rel(a, b).confidence_interval()
    for scheme, allowance in (("fixed", 1), ("holdout", 1.5)):
        row = comparison(evaluate(panel_of(table, panel.predictions, scheme)), "mae")
        assert row.high - row.low == pytest.approx((peer.high - peer.low) * allowance**0.5, rel=0.08)


@pytest.mark.parametrize(("scheme", "settings"), [("kfold", {"repeats": 3}), ("forward", {})])
def test_the_guarded_t_follows_its_formula(scheme, settings):
    panel = guessed_panel(replace(table_of(120), time=np.arange(120.0)), scheme, settings)
    own, gap = panel.predictions["m0"], wrong_of(panel, "m0") - wrong_of(panel, "m1")
    splits = np.array([part.mean() for part in by_split(panel, gap)])
    rows = pd.Series(gap).groupby(own.rows).mean()
    j, n, ratio = len(splits), len(rows), own.n_test[0] / own.n_train.mean()
    between_rows = rows.var() / n
    training = max(gap.var(ddof=1) / n, len(gap) / n * splits.var(ddof=1) / j)
    total = between_rows + training + 2 / n**2
    df = min((between_rows + training) ** 2 / (training**2 / (j - 1) + between_rows**2 / (n - 1)), n - 1)
    row = comparison(evaluate(panel), "error")
    assert row.p == pytest.approx(2 * stats.t.sf(abs(gap.mean()) / np.sqrt(total), df))
    classic = abs(splits.mean()) / np.sqrt((1 / j + ratio) * splits.var(ddof=1))
    assert row.p_classic == pytest.approx(2 * stats.t.sf(classic, j - 1))


def test_delongs_variance_is_widened_for_a_random_training_set_alone():
    panel = guessed_panel(table_of(150), "holdout")
    drawn = comparison(evaluate(panel), "auc")
    fixed = comparison(evaluate(replace(panel, scheme=panel.scheme.model_copy(update={"type": "fixed"}))), "auc")
    assert drawn.p_classic == fixed.p_classic == pytest.approx(fixed.p)
    assert stats.norm.isf(fixed.p / 2) / stats.norm.isf(drawn.p / 2) == pytest.approx(np.sqrt(1 + 50 / 100 / 2))


def test_copies_of_rows_in_groups_add_no_evidence():
    rng = np.random.default_rng(0)
    y, scores = np.arange(80) % 2, {name: rng.random(80) for name in "ab"}
    copied = {name: own.repeat(10) for name, own in scores.items()}
    once = evaluate(one_test_set(y, scores))
    tenfold = evaluate(one_test_set(y.repeat(10), copied, groups=np.arange(800) // 10))
    for measure in ("error", "auc", "brier", "mcc"):
        for pick in (lambda t, m: estimate(t, "a", m), comparison):
            few, many = pick(once, measure), pick(tenfold, measure)
            assert many.high - many.low == pytest.approx(few.high - few.low, rel=0.1), measure


def test_repeats_are_averaged_into_one_table():
    panel = guessed_panel(table_of(50), "kfold", {"repeats": 4})
    tables, a, b = evaluate(panel), wrong_of(panel, "m0"), wrong_of(panel, "m1")
    row = tables["mcnemar"].iloc[0]
    assert (row.n01, row.n00 + row.n01 + row.n10 + row.n11) == pytest.approx((a @ (1 - b) / 4, 50))
    assert "approximate" in row.note
    counts = tables["confusion"].query("model == 'm0'")
    assert counts.query("truth != predicted")["count"].sum() == pytest.approx(a.sum() / 4)


def test_five_by_two_tests_the_mean_of_ten_tables():
    panel = guessed_panel(table_of(100), "five_by_two")
    gap = wrong_of(panel, "m0") - wrong_of(panel, "m1")
    statistic = 20 * (abs(gap.sum()) / 10 - 11 / 20) ** 2 / (11 * np.abs(gap).sum() / 10)
    assert comparison(evaluate(panel), "error").p == pytest.approx(stats.chi2.sf(statistic, 1))


def test_a_control_narrows_holms_family():
    rows = evaluate(guessed_panel(table_of(), "kfold", control="m2"))["comparisons"].query("measure == 'error'")
    assert list(rows.model_a + rows.model_b) == ["m0m2", "m1m2"]
    assert rows.p_holm.min() == pytest.approx(2 * rows.p.min())


@pytest.mark.parametrize(
    ("rows", "margin", "verdict"), [(2000, 0.02, "equivalent"), (20, 0.02, "unclear"), (2000, None, "unclear")]
)
def test_equivalence_needs_a_margin_and_enough_rows(rows, margin, verdict):
    p = np.linspace(0, 1, rows)
    tables = evaluate(one_test_set(np.arange(rows) % 2, {"a": p, "b": p}, margin=margin))
    assert comparison(tables, "error").verdict == verdict


def test_imprecision_is_compared_by_its_size():
    y = np.arange(400) % 2
    said = np.where(np.arange(400) % 10 < 2, 1 - y, y)
    tables = evaluate(one_test_set(y, {"honest": 0.2 + 0.6 * said, "timid": 0.4 + 0.2 * said}))
    assert estimate(tables, "timid", "imprecision").value == pytest.approx(-0.04)
    assert comparison(tables, "imprecision").difference == pytest.approx(-0.04)


def test_a_threshold_sets_the_labels_of_the_positive_class():
    scores = {"a": [0.2, 0.6, 0.75, 0.9], "b": [0.1] * 4}
    tables = evaluate(one_test_set([0, 0, 1, 1], scores, threshold=0.3, positive="no"))
    assert estimate(tables, "a", "error").value == estimate(tables, "a", "cost").value == 0
    assert tables["mcnemar"].n10[0] == 2


@pytest.mark.parametrize(
    ("judging", "cost"),
    [
        ({}, 1 / 4),
        ({"costs": ((0, 1), (5, 0))}, 1 / 4),
        ({"costs": ((0, 1), (5, 0)), "threshold": 0.5}, 5 / 4),
        ({"priors": (0.2, 0.8)}, 0.2 / 2),
    ],
)
def test_cost_follows_the_bayes_rule_or_else_the_threshold(judging, cost):
    tables = evaluate(one_test_set([0, 0, 1, 1], {"m": [0.1, 0.3, 0.4, 0.9]}, **judging))
    assert estimate(tables, "m", "cost").value == pytest.approx(cost)


def test_a_model_gets_only_the_measures_that_it_supports():
    panel = guessed_panel(table_of(), "holdout")
    a, b, c = panel.predictions.values()
    weaker = {"m0": a, "m1": replace(b, calibrated=np.array([False])), "m2": replace(c, scores=c.scores * np.nan)}
    tables = evaluate(replace(panel, predictions=weaker))
    defined = tables["estimates"].dropna(subset="value").groupby("measure").model.sum()
    assert list(defined[["error", "auc", "brier"]]) == ["m0m1m2", "m0m1", "m0"]
    assert dict(tables["comparisons"].measure.value_counts()[["error", "auc"]]) == {"error": 3, "auc": 1}


def test_bagging_and_boosting_are_set_against_their_learner():
    models = (
        ModelOutline(name="m0", type="adaboost", members=("m1",)),
        ModelOutline(name="m1", type="tree"),
        ModelOutline(name="m2", type="bagging", members=("m1",)),
        ModelOutline(name="m3", type="xgboost"),
    )
    panel = guessed_panel(table_of(400), "kfold", skills=(0.1, 1.2, 4, 2), models=models, measure="auc", control="m3")
    tables = evaluate(panel)
    row, auc = tables["bagging_vs_boosting"].iloc[0], [estimate(tables, m.name, "auc").value for m in models]
    assert [row.boosting, row.single, row.bagging, row.reference] == auc
    assert (row.difference, row.bagging_gain) == pytest.approx((auc[2] - auc[0], auc[2] - auc[1]))
    assert (row.verdict, row.bagging_verdict, row.boosting_verdict) == ("bagging", "better", "worse")


@pytest.mark.parametrize("classes", [3, 0])
def test_instability_sets_two_refits_against_each_other(classes):
    panel = guessed_panel(table_of(60, classes), "kfold", {"repeats": 2})
    own = panel.predictions["m0"]
    first, second = (own.labels if classes else own.scores[:, 0])[np.argsort(own.rows)].reshape(-1, 2).T
    expected = np.mean(first != second) if classes else np.sqrt(np.mean((first - second) ** 2))
    assert evaluate(panel)["criteria"].instability[0] == pytest.approx(expected)


def test_only_timings_depend_on_the_clock_and_tuned_values_are_counted():
    panel = guessed_panel(table_of(), "kfold", {"folds": 4}, skills=[1])
    runs = []
    for seconds in (2.0, 6.0):
        timed = {name: np.full(4, seconds) for name in ("fit_seconds", "predict_seconds")}
        chosen = np.array(['{"k": 1}'] + ['{"k": 5}'] * 3)
        own = replace(panel.predictions["m0"], **timed, n_members=np.full(4, 10.0), chosen=chosen)
        runs.append(evaluate(replace(panel, predictions={"m0": own})))
    assert [run.pop("timings").update_seconds[0] for run in runs] == pytest.approx([0.2, 0.6])
    assert runs[0]["tuning"][["value", "share"]].to_numpy().tolist() == [["5", 0.75], ["1", 0.25]]
    for name, table in runs[0].items():
        pd.testing.assert_frame_equal(table, runs[1][name])
