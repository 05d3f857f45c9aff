import subprocess
import sys

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from foldwise.measures.score import compute, score
from foldwise.measures.tested import Tested as Entries
from foldwise.settings.measures import MEASURES, as_loss

OF_CLASSES = [name for name, kind in MEASURES.items() if kind.needs and kind.task == "classification"]


def drawn(classes, rows=120, seed=0):
    """Probabilities with many ties, truths that follow them, and weights."""
    rng = np.random.default_rng(seed)
    scores = rng.integers(1, 6, (rows, classes)) ** 2.0
    scores /= scores.sum(axis=1, keepdims=True)
    return (scores.cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1), scores, rng.integers(1, 4, rows)


def two(p):
    return np.column_stack([1 - np.asarray(p), p])


@pytest.mark.parametrize("classes", [2, 4])
def test_weighted_measures_of_classes_match_scikit_learn(classes):
    y, scores, weights = drawn(classes)
    labels, given_scores = scores.argmax(axis=1), scores[:, 1] if classes == 2 else scores
    w = {"sample_weight": weights}
    one_sided = w | {"average": "binary" if classes == 2 else "macro"}
    (tn, fp), (fn, _) = np.moveaxis(metrics.multilabel_confusion_matrix(y, labels, **w)[classes == 2 :], 0, -1)
    expected = {
        "error": metrics.zero_one_loss(y, labels, **w),
        "balanced_error": 1 - metrics.balanced_accuracy_score(y, labels, **w),
        "auc": metrics.roc_auc_score(y.repeat(weights), given_scores.repeat(weights, axis=0), multi_class="ovo"),
        "average_precision": metrics.average_precision_score(y, given_scores, **w),
        "brier": metrics.brier_score_loss(y, given_scores, **w),
        "log_loss": metrics.log_loss(y, scores, **w),
        "sensitivity": metrics.recall_score(y, labels, **one_sided),
        "specificity": np.mean(tn / (tn + fp)),
        "ppv": metrics.precision_score(y, labels, **one_sided),
        "npv": np.mean(tn / (tn + fn)),
        "f1": metrics.f1_score(y, labels, **one_sided),
        "accuracy": metrics.accuracy_score(y, labels, **w),
        "kappa": metrics.cohen_kappa_score(y, labels, **w),
        "mcc": metrics.matthews_corrcoef(y, labels, **w),
    }
    assert {name: score(name, y, scores, labels, 1, weights) for name in expected} == pytest.approx(expected)


def test_weighted_regression_measures_match_scikit_learn_far_from_zero():
    rng = np.random.default_rng(0)
    y, weights = 1e7 + rng.normal(size=50), rng.random(50)
    predicted = y + rng.normal(size=50)
    peers = {"rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error, "r2": metrics.r2_score}
    peers["mape"] = metrics.mean_absolute_percentage_error
    assert np.isnan(score("mape", np.array([0.0, 1.0]), np.ones((2, 1))))
    for name, peer in peers.items():
        assert score(name, y, predicted[:, None], weights=weights) == pytest.approx(
            peer(y, predicted, sample_weight=weights)
        )


@pytest.mark.parametrize("power", [0.2, 1, 8])
def test_calibration_matches_logistic_regression(power):
    y, scores, _ = drawn(2)
    logit = np.clip(power * np.log(scores[:, 1] / scores[:, 0]) + 2, -13, 13)
    scores = two(1 / (1 + np.exp(-logit)))
    slope = sm.Logit(y, sm.add_constant(logit)).fit(disp=False).params[1]
    shift = sm.GLM(y, np.ones(len(y)), sm.families.Binomial(), offset=logit).fit(start_params=[-2]).params[0]
    assert score("calibration_slope", y, scores) == pytest.approx(slope, abs=1e-6)
    assert score("calibration_intercept", y, scores) == pytest.approx(shift, abs=1e-5)


def test_imprecision_of_an_overconfident_row():
    assert score("imprecision", np.array([1]), np.array([[0.8, 0.1, 0.1]])) == pytest.approx(0.616)


@pytest.mark.parametrize(("truth", "auc"), [("----+-++++", 24 / 25), ("+----++++-", 16 / 25), ("++++-+----", 1 / 25)])
def test_auc_comes_from_ranks_and_is_never_flipped(truth, auc):
    y, scores = np.array([sign == "+" for sign in truth], int), two(np.linspace(0.05, 0.95, 10))
    assert score("auc", y, scores) == pytest.approx(auc)
    assert score("error", y, scores) == pytest.approx(0.2 if auc > 0.5 else 0.8)


def test_log_loss_is_finite_for_a_certain_mistake():
    assert score("log_loss", np.array([0, 1]), two([1.0, 1.0])) == pytest.approx(-np.log(1e-15) / 2)


@pytest.mark.parametrize(
    ("name", "y", "p"),
    [
        *[(name, [0, 0, 0], [0.1, 0.2, 0.9]) for name in ("auc", "average_precision", "sensitivity", "balanced_error")],
        *[(name, [0, 1, 0], [0.2, 0.2, 0.2]) for name in ("ppv", "mcc", "calibration_slope")],
        ("calibration_slope", [0, 0, 1, 1], [0.1, 0.4, 0.4, 0.9]),
        ("calibration_intercept", [1, 1], [0.3, 0.6]),
    ],
)
def test_an_undefined_measure_is_nan(name, y, p):
    assert np.isnan(score(name, np.array(y), two(p)))


def test_r2_of_a_constant_target_is_nan():
    assert np.isnan(score("r2", np.full(7, 0.1), np.zeros((7, 1))))


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(2, 4), st.integers(0, 1000))
def test_a_weight_counts_as_copies_in_any_order(classes, seed):
    y, scores, weights = drawn(classes, 40, seed)
    copies = np.random.default_rng(seed).permutation(np.arange(40).repeat(weights))
    for name in OF_CLASSES:
        expected = score(name, y[copies], scores[copies])
        assert score(name, y, scores, weights=weights) == pytest.approx(expected, abs=1e-6, nan_ok=True), name


def test_measures_follow_the_positive_class_not_its_position():
    y, scores, _ = drawn(2)
    labels = scores.argmax(axis=1)
    for name in OF_CLASSES:
        assert score(name, 1 - y, scores[:, ::-1], 1 - labels, 0) == pytest.approx(score(name, y, scores, labels, 1))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["auc", "average_precision", "calibration_slope", "calibration_intercept"])
def test_replicates_follow_a_small_change_in_the_weights(name, classes):
    y, scores, _ = drawn(classes)
    nudged = 1 + 1e-3 * np.random.default_rng(1).normal(size=len(y))
    zeros = np.zeros(len(y), int)

    def tally(values, by, width):
        return np.array([[values.sum()], [values @ nudged]])

    value, moved = compute(name, Entries(y, scores, zeros, np.ones(len(y)), zeros, zeros, tally=tally))
    assert moved - value == pytest.approx(score(name, y, scores, weights=nudged) - value, rel=0.02)


def test_a_loss_is_lower_for_the_better_value():
    assert [as_loss(name, -0.2) for name in ("error", "auc", "imprecision")] == [-0.2, 0.2, 0.2]


def test_scoring_loads_neither_pandas_nor_scipy():
    code = "import sys, foldwise.measures.score; print({'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
