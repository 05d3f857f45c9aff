from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from foldwise.statistics.evaluate import evaluate
from tests.statistics.panels import comparison, estimate, guessed_panel, one_test_set, table_of

pytestmark = pytest.mark.filterwarnings("error")


def test_weighted_measures_are_scikit_learns():
    rng = np.random.default_rng(0)
    y, weights = np.arange(90) % 2, rng.lognormal(size=90)
    p = (0.25 * y + 0.75 * rng.random(90)).round(2)
    tables = evaluate(replace(one_test_set(y, {"m": p}), weights=weights))
    of_scores = {"auc": "roc_auc_score", "average_precision": "average_precision_score", "brier": "brier_score_loss"}
    of_labels = {"error": "zero_one_loss", "f1": "f1_score", "mcc": "matthews_corrcoef", "kappa": "cohen_kappa_score"}
    for peers, said in ((of_scores, p), (of_labels, p > 0.5)):
        for measure, peer in peers.items():
            expected = getattr(metrics, peer)(y, said, sample_weight=weights)
            assert estimate(tables, "m", measure).value == pytest.approx(expected), measure
    counts = metrics.confusion_matrix(y, p > 0.5, sample_weight=weights / weights.mean())
    assert list(tables["confusion"]["count"]) == pytest.approx(counts.ravel())


@pytest.mark.parametrize("scheme", ["holdout", "nested", "five_by_two", "bootstrap"])
@pytest.mark.parametrize("classes", [2, 0])
def test_the_scale_of_the_weights_changes_nothing(scheme, classes):
    panel = guessed_panel(table_of(60, classes), scheme, {"repeats": 2} if scheme == "nested" else {}, skills=(1, 2))
    weights = np.random.default_rng(0).lognormal(size=60)
    for one, other in ((None, np.full(60, 7.0)), (weights, 1024 * weights)):
        first, second = (evaluate(replace(panel, weights=each)) for each in (one, other))
        for name in ("estimates", "comparisons", "shortlist", "choice"):
            pd.testing.assert_frame_equal(first[name], second[name])


def test_rows_of_almost_no_weight_add_no_evidence():
    rng, y = np.random.default_rng(0), np.arange(800) % 2
    scores = {name: 0.2 * y + 0.8 * rng.random(800) for name in "ab"}
    few = evaluate(one_test_set(y[:200], {name: own[:200] for name, own in scores.items()}))
    padded = evaluate(replace(one_test_set(y, scores), weights=np.where(np.arange(800) < 200, 1, 1e-9)))
    for measure in ("error", "auc", "brier", "sensitivity"):
        for pick in (lambda tables, name: estimate(tables, "a", name), comparison):
            plain, weighted = pick(few, measure), pick(padded, measure)
            assert weighted.high - weighted.low == pytest.approx(plain.high - plain.low, rel=0.1), measure
