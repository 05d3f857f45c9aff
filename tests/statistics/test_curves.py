import numpy as np
import pytest
from scipy import stats
from scipy.spatial import ConvexHull
from sklearn import metrics

from foldwise.statistics.evaluate import evaluate
from tests.statistics.panels import estimate, guessed_panel, one_test_set, table_of

Y = np.arange(80) % 4 == 0


def noisy(skill, seed=0, y=Y):
    return (1 / (1 + np.exp(1 - skill * y - np.random.default_rng(seed).normal(size=len(y))))).round(2)


def points(tables, curve, model=""):
    return tables["curves"].query("curve == @curve and model == @model")[["x", "y"]].to_numpy().T


def test_one_test_sets_roc_is_scikit_learns():
    x, y = points(evaluate(one_test_set(Y * 1, {"m": noisy(1)})), "roc", "m")
    peer_x, peer_y, _ = metrics.roc_curve(Y, noisy(1), drop_intermediate=False)
    assert np.interp(peer_x + peer_y, x + y, y) == pytest.approx(peer_y, abs=1e-8)
    assert (x[0], y[0], x[-1], y[-1]) == (0, 0, 1, 1)


def test_the_area_under_the_averaged_roc_is_the_mean_auc():
    tables = evaluate(guessed_panel(table_of(83), "kfold", {"repeats": 3}))
    x, y = points(tables, "roc", "m0")
    assert np.trapezoid(y, x) == pytest.approx(estimate(tables, "m0", "auc").value)


def test_curves_of_many_rows_are_thinned_but_keep_their_area():
    tables = evaluate(guessed_panel(table_of(30_000), "holdout", skills=[1.0]))
    x, y = points(tables, "roc", "m0")
    assert len(x) <= 200
    assert np.trapezoid(y, x) == pytest.approx(estimate(tables, "m0", "auc").value, abs=1e-3)


def test_many_classes_get_one_curve_each():
    curves = evaluate(guessed_panel(table_of(90, 3), "kfold"))["curves"]
    assert list(curves.query("curve == 'roc' and model == 'm0'")["class"].unique()) == ["a", "b", "c"]


def test_only_a_curve_that_is_nowhere_below_dominates():
    scores = {"crossing": [1, 0, 0.5, 0.5], "middle": [0.5, 0.5, 0.9, 0.1], "perfect": [1, 1, 0, 0]}
    dominance = evaluate(one_test_set([1, 1, 0, 0], scores | {"twin": scores["middle"]}))["roc_dominance"]
    assert set(zip(dominance.model_a, dominance.model_b, strict=True)) == {
        ("perfect", loser) for loser in ("crossing", "middle", "twin")
    }


def test_hull_and_operating_point_match_a_search_of_all_points():
    scores = {"a": noisy(1, 1), "b": noisy(1.2, 2)}
    tables = evaluate(one_test_set(Y * 1, scores, costs=((0, 1), (5, 0)), priors=(0.9, 0.1)))
    every = np.hstack([metrics.roc_curve(Y, own)[:2] for own in scores.values()])
    x, y = points(tables, "roc_hull")
    assert np.trapezoid(y, x) == pytest.approx(ConvexHull([*every.T, (1, 0)]).volume)
    best = tables["operating_points"].iloc[0]
    assert best.slope == pytest.approx(0.9 / 0.5)
    assert best.expected_cost == pytest.approx((0.9 * every[0] + 0.5 * (1 - every[1])).min())


def test_precision_at_each_recall_averages_to_average_precision():
    tables = evaluate(one_test_set(Y * 1, {"m": noisy(1)}))
    _, precision = points(tables, "precision_recall", "m")
    assert precision[1:].mean() == pytest.approx(metrics.average_precision_score(Y, noisy(1)))


def test_net_benefit_follows_its_formula():
    tables = evaluate(one_test_set(Y * 1, {"m": noisy(1)}))
    for curve, model, p in (("net_benefit", "m", noisy(1)), ("net_benefit_all", "", np.ones(80))):
        thresholds, benefit = points(tables, curve, model)
        assert benefit == pytest.approx([np.mean((p > t) * np.where(Y, 1, -t / (1 - t))) for t in thresholds])


@pytest.mark.parametrize(
    ("p", "expected"),
    [(np.full(80, 0.3), [[0.3], [0.25]]), (Y * 1.0, [[0, 1], [0, 1]]), (np.arange(80) == 1, [[0, 1], [20 / 79, 0]])],
)
def test_every_row_lands_in_a_reliability_bin(p, expected):
    assert points(evaluate(one_test_set(Y * 1, {"m": p})), "reliability", "m") == pytest.approx(np.array(expected))


def test_reliability_bins_hold_equal_counts():
    p = np.linspace(0, 1, 80)
    x, y = points(evaluate(one_test_set(Y * 1, {"m": p})), "reliability", "m")
    assert x == pytest.approx(p.reshape(10, 8).mean(axis=1))
    assert y == pytest.approx(0.25)


def test_residuals_are_one_bounded_sample_for_all_models():
    tables = evaluate(guessed_panel(table_of(700, 0), "kfold", {"repeats": 2}))
    truths = [points(tables, "residuals", model).sum(axis=0) for model in ("m0", "m1")]
    assert len(truths[0]) == 500
    assert truths[0] == pytest.approx(truths[1])


def band(tables, curve):
    return tables["curves"].query("curve == @curve and model == 'm'")[["low", "high"]].to_numpy().T


def test_the_bands_of_one_test_set_are_wilsons_and_students():
    p = np.linspace(0, 1, 80)
    tables = evaluate(one_test_set(Y * 1, {"m": p}))
    wilson = stats.binomtest(2, 8).proportion_ci(2 * stats.norm.cdf(stats.t.ppf(0.975, 79)) - 1, "wilson")
    assert band(tables, "reliability")[:, 3] == pytest.approx(wilson)
    gains = (p > 0.2) * np.where(Y, 1, -0.25)
    assert band(tables, "net_benefit")[:, 19] == pytest.approx(stats.ttest_1samp(gains, 0).confidence_interval())


@pytest.mark.parametrize("curve", ["roc", "precision_recall", "reliability", "net_benefit"])
def test_copies_of_a_row_in_one_group_do_not_narrow_a_band(curve):
    once = evaluate(one_test_set(Y * 1, {"m": noisy(1)}))
    copied = evaluate(one_test_set(Y.repeat(5) * 1, {"m": noisy(1).repeat(5)}, groups=np.arange(400) // 5))
    assert band(copied, curve) == pytest.approx(band(once, curve))


def test_the_band_of_an_roc_curve_holds_the_true_curve():
    y, at, held = np.arange(150) % 3 == 0, np.array([0.1, 0.3, 0.6]), []
    truth = stats.norm.cdf(1 + stats.norm.ppf(at))
    for seed in range(60):
        tables = evaluate(one_test_set(y * 1, {"m": noisy(1, seed, y)}))
        low, high = (np.interp(at, points(tables, "roc", "m")[0], end) for end in band(tables, "roc"))
        held.append((low < truth) & (truth < high))
        assert (high - low).max() < 0.65
    assert np.mean(held) > 0.92


def test_of_very_many_classes_only_the_commonest_get_curves():
    y = np.append(np.arange(80) % 40, [38, 39])
    scores = np.random.default_rng(0).dirichlet(np.ones(40), len(y))
    curves = evaluate(one_test_set(y, {"m": scores}, tuple(map(str, range(40)))))["curves"].query("curve == 'roc'")
    assert set(curves["class"]) == set(map(str, [*range(28), 38, 39]))
