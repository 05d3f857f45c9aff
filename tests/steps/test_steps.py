from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, norm
from sklearn.calibration import _sigmoid_calibration
from sklearn.feature_selection import f_classif, f_regression
from sklearn.linear_model import lars_path
from sklearn.metrics import f1_score, mutual_info_score, roc_auc_score, roc_curve

from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.records.learner import labels_of
from foldwise.records.sample import Sample
from foldwise.resampling.inner import inner_splits
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import recipe
from foldwise.settings.schemes import KFold
from foldwise.settings.steps import Stakes
from foldwise.settings.tuning import Tuning
from foldwise.steps import threshold
from foldwise.steps.balance import smote, undersample
from foldwise.steps.calibrate import Calibration
from foldwise.steps.select import anova, mutual_information
from tests.made_tables import changed, table_of


def everything(table):
    return Sample.of(np.arange(len(table)))


def shifted(seed, rows, columns=4, share=0.2, apart=0.8):
    """Two normal classes that differ in the first two columns."""
    random = np.random.default_rng(seed)
    y = (np.arange(rows) < share * rows).astype(int)
    x = random.normal(size=(rows, columns))
    x[:, :2] += apart * y[:, None]
    return table_of(x, y)


def called(model, table):
    rows = np.arange(len(table))
    return labels_of(model, table, rows, model.predict(table, rows), np.ones(2))


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_anova_orders_numbers_as_scikit_learns_f_does(classes):
    random = np.random.default_rng(classes)
    x, y = random.normal(size=(80, 30)), random.integers(classes, size=80) if classes else random.normal(size=80)
    table = table_of(x, y)
    expected = (f_classif if classes else f_regression)(x, y)[0]
    np.testing.assert_array_equal(anova(table, everything(table)).argsort(), expected.argsort())


def test_anova_scores_a_category_by_the_p_value_of_pearsons_test():
    random = np.random.default_rng(0)
    y = random.integers(3, size=400)
    x = np.column_stack([np.where(random.random(400) < 0.12, y, random.integers(n, size=400)) for n in (3, 9)])
    table = table_of(x, y, {0: 3, 1: 9})
    counts = [np.histogram2d(each, y, [len(set(each)), 3])[0] for each in x.T]
    expected = [norm.isf(chi2_contingency(each).pvalue) for each in counts]
    np.testing.assert_allclose(anova(table, everything(table)), expected, atol=0.1)


def test_mutual_information_is_scikit_learns_less_its_bias_and_sees_what_anova_cannot():
    random = np.random.default_rng(1)
    x = np.column_stack([random.integers(4, size=600), random.normal(size=(600, 20)), random.random(600) < 0.04])
    y = (np.abs(x[:, 1]) > 1).astype(int) | x[:, -1].astype(int)
    table = table_of(x, y, {0: 4})
    found = mutual_information(table, everything(table))
    assert found[0] == pytest.approx(mutual_info_score(x[:, 0], y) - 3 / 1200)
    assert list(np.argsort(-found)[:2]) == [1, 21]


def test_the_lasso_keeps_the_first_features_on_its_path_and_skips_a_near_copy():
    random = np.random.default_rng(2)
    x = random.normal(size=(200, 30))
    x[:, 1] = x[:, 0] + 0.3 * random.normal(size=200)
    y = 2 * x[:, 0] + x[:, 5] + random.normal(size=200) / 2
    table = table_of(x, y)
    first = lars_path((x - x.mean(0)) / x.std(0), y - y.mean(), method="lasso", max_iter=2)[1]
    kept = {by: build(recipe("linear", select={"k": 2, "by": by})).fit(table, everything(table), 1) for by in BYS}
    assert kept["lasso"].selected == tuple(f"x{j}" for j in sorted(first)) == ("x0", "x5")
    assert kept["anova"].selected == ("x0", "x1")


BYS = ("anova", "lasso")


def test_a_share_of_the_features_is_kept_and_tuning_reaches_the_number():
    table = shifted(3, 150, columns=200, share=0.5, apart=1.5)
    assert len(build(recipe("lda", select={"share": 0.05})).fit(table, everything(table), 1).selected) == 10
    tuned = changed(recipe("lda"), tune={"select.k": [140, 2]}, tuning=Tuning())
    model = build(tuned).fit(table, everything(table), 1)
    assert (model.chosen, model.selected) == ({"select.k": 2}, ("x0", "x1"))


@pytest.mark.parametrize("method", ["weights", "undersample", "smote"])
def test_a_balanced_fit_sees_equal_classes(method):
    table = shifted(4, 100, share=0.1)
    model = build(recipe("prior", balance=method)).fit(table, everything(table), 1)
    np.testing.assert_allclose(model.predict(table, np.arange(1)), [[0.5, 0.5]])


def test_undersampling_keeps_every_rare_row():
    table = shifted(4, 100, share=0.1)
    kept = undersample(table, everything(table), np.random.default_rng(0))
    assert len(kept) == 20 and set(range(10)) <= set(kept.rows)


@given(st.integers(0, 10_000))
@settings(max_examples=25, deadline=None, derandomize=True)
def test_smote_makes_possible_rows_between_training_rows_of_one_class(seed):
    random = np.random.default_rng(seed)
    x = np.column_stack([random.normal(size=(60, 2)), random.integers(5, size=60), random.integers(2, size=60)])
    x[random.random(x.shape) < 0.1] = np.nan
    table = table_of(x, random.choice(3, 60, p=[0.7, 0.2, 0.1]), {2: 5}, groups=np.arange(60) // 2)
    enlarged, sample = smote(table, Sample.of(np.arange(40)), random)
    sizes = np.bincount(enlarged.y, sample.counts)
    assert np.ptp(sizes[sizes > 0]) == 0
    assert enlarged.parents.max() < 40
    ends = enlarged.x[enlarged.parents]
    assert (enlarged.y[enlarged.parents] == enlarged.y[:, None]).all()
    assert not ((enlarged.x < ends.min(axis=1) - 1e-12) | (enlarged.x > ends.max(axis=1) + 1e-12)).any()
    assert ((enlarged.x[:, None] == ends) | np.isnan(enlarged.x[:, None]))[..., 2:].any(axis=1).all()
    for split in inner_splits(enlarged, sample, 3, seed):
        assert split.test.max() < 40
        trained_on = enlarged.groups[enlarged.parents[split.train.rows]]
        assert not np.isin(enlarged.groups[split.test], trained_on).any()


def test_a_stack_inside_smote_does_not_trust_a_member_that_recognises_synthetic_rows():
    table = shifted(5, 300, columns=20, apart=0)
    stack = changed(recipe("stacking", recipe("knn", k=1), balance="smote"), final=recipe("logistic"))
    scores = build(stack).fit(table, everything(table), 1).predict(shifted(6, 200, columns=20, apart=0), np.arange(200))
    assert np.ptp(scores[:, 1]) < 0.15


def test_the_sigmoid_is_platts():
    random = np.random.default_rng(7)
    margins = 3 * random.normal(size=500)
    y, scores = (random.random(500) < 1 / (1 + np.exp(1 - margins / 3))).astype(int), 1 / (1 + np.exp(-margins))
    (curve,) = Calibration.learn("sigmoid", np.column_stack([1 - scores, scores]), y, np.ones(500), np.arange(2)).curves
    np.testing.assert_allclose([-curve.slope, -curve.intercept], _sigmoid_calibration(margins, y), atol=2e-3)


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_calibration_undoes_balancing_and_keeps_the_ranking(method):
    table, fresh, rows = shifted(8, 1500, share=0.1), shifted(9, 5000, share=0.1), np.arange(5000)
    raw, mended = (
        build(recipe("lda", balance="smote", calibrate=each))
        .fit(table, everything(table), 1)
        .predict(fresh, rows)[:, 1]
        for each in (None, method)
    )
    truth = 1 / (1 + 9 * np.exp(0.64 - 0.8 * fresh.x[:, :2].sum(axis=1)))
    assert np.abs(mended - truth).mean() < 0.025 < 0.2 < np.abs(raw - truth).mean()
    np.testing.assert_array_equal(mended.argsort(), raw.argsort())


@given(st.integers(0, 10_000))
@settings(max_examples=20, deadline=None, derandomize=True)
def test_a_best_cut_is_as_good_as_any_other(seed):
    random = np.random.default_rng(seed)
    y = np.arange(40) % 3 == 0
    scores, mass = (random.normal(size=40) + y).round(1), random.integers(1, 4, 40) * 1.0
    false, true, cuts = roc_curve(y, scores, sample_weight=mass, drop_intermediate=False)
    for rule, of_misses in (("youden", 1), ("cost", 3)):
        says = scores > threshold.best(rule, scores, y, mass, (1, 3))
        paid = np.average(says[~y], weights=mass[~y]) + of_misses * np.average(~says[y], weights=mass[y])
        assert paid == pytest.approx((false + of_misses * (1 - true)).min())
    found = f1_score(y, scores > threshold.best("f1", scores, y, mass, (1, 1)), sample_weight=mass)
    assert found == pytest.approx(max(f1_score(y, scores >= cut, sample_weight=mass) for cut in cuts[1:]))


@pytest.mark.parametrize(("aim", "side"), [("sensitivity", 1), ("specificity", 0)])
@pytest.mark.parametrize("kind", ["logistic", "forest"])
def test_an_aim_of_90_percent_is_met_on_fresh_rows(kind, aim, side):
    fresh, reached = shifted(99, 4000), []
    made = recipe(
        kind, balance="smote", calibrate="isotonic", threshold={aim: 0.9}, **{"size": 30} if kind == "forest" else {}
    )
    for seed in range(12):
        table = shifted(seed, 400)
        reached.append(np.mean(called(build(made).fit(table, everything(table), seed), fresh)[fresh.y == side] == side))
    assert np.mean(reached) == pytest.approx(0.9, abs=0.03)


def test_a_cut_by_cost_is_near_the_bayes_cut_for_either_positive_class():
    table = shifted(10, 6000, share=0.5)
    for positive in table.classes:
        made = changed(recipe("lda", threshold="cost"), positive=positive, stakes=Stakes(false_negative=4))
        assert build(made).fit(table, everything(table), 1).cut == pytest.approx(0.2, abs=0.06)
        rare = changed(made, stakes=Stakes(false_negative=4, prevalence=0.2))
        assert build(rare).fit(table, everything(table), 1).cut == pytest.approx(0.5, abs=0.08)


def test_all_four_steps_find_nothing_in_3000_noise_features():
    made = recipe("logistic", select={"k": 20}, balance="smote", calibrate="sigmoid", threshold={"sensitivity": 0.9})
    areas = []
    for seed in range(6):
        table = shifted(seed, 100, columns=3000, share=0.3, apart=0)
        found = fit_splits(build(made), table, make_splits(KFold(folds=5), table, 1), 1)
        folds = np.split(np.arange(100), found.offsets[1:-1])
        areas += [roc_auc_score(table.y[found.rows[each]], found.scores[each, 1]) for each in folds]
    assert np.mean(areas) == pytest.approx(0.5, abs=0.07)


def test_case_weights_count_in_selection():
    table = shifted(11, 400, share=0.5, apart=0)
    x, heavy = table.x.copy(), np.arange(400) % 2 == 0
    x[:, 0] += 3 * table.y * ~heavy
    x[:, 3] += 2 * table.y * heavy
    table = replace(table.with_features(x, table.columns), weights=np.where(heavy, 20.0, 1.0))
    fit = build(recipe("lda", select={"k": 1})).fit
    assert fit(table, everything(table), 1).selected == ("x0",)
    assert fit(table, everything(table).with_case_weights(table), 1).selected == ("x3",)
