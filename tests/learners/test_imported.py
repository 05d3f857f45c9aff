import sys
from types import ModuleType

import numpy as np
import pytest
from scipy.special import expit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from foldwise.errors import StudyError
from foldwise.learners.imported import check, imported
from foldwise.learners.prior import Prior
from foldwise.models.fitting import fit_splits
from foldwise.records.sample import Sample
from foldwise.settings.models import recipe
from tests.made_tables import blobs, error_of, everything, halves, predicted, table_of


class Spy:
    """Takes no weights, and gives labels only."""

    def fit(self, X, y):
        self.y = y

    def predict(self, X):
        return (X[:, 0] > 0).astype(int)


class Own(Prior):
    tasks = ("regression",)


@pytest.fixture(autouse=True)
def _own_module(monkeypatch):
    module = ModuleType("mine")
    module.Spy, module.Own, module.svm = Spy, Own, lambda C=1: make_pipeline(SVC(C=C))
    monkeypatch.setitem(sys.modules, "mine", module)


def test_a_decision_function_becomes_uncalibrated_scores_from_training_rows_alone():
    x, y = blobs(classes=2)
    table = table_of(x, y)
    expected = expit(make_pipeline(StandardScaler(), SVC(C=3)).fit(x[:75], y[:75]).decision_function(x[75:]))
    for path in ("sklearn.svm.SVC", "mine.svm"):
        found = fit_splits(imported(path, {"C": 3}), table, [halves(table)], 0)
        np.testing.assert_allclose(found.scores[:, 1], expected, atol=1e-9)
        assert not found.calibrated.any()


def test_an_estimator_of_labels_leaves_no_scores():
    table = table_of(*blobs(classes=2))
    found = fit_splits(imported("mine.Spy", {}), table, [halves(table)], 0)
    assert np.isnan(found.scores).all()
    assert (found.labels == (table.x[75:, 0] > table.x[:75, 0].mean())).all()


def test_rows_are_repeated_or_resampled_for_an_estimator_without_weights():
    table, spy = table_of(*blobs(1000, 2)), imported("mine.Spy", {})
    rows = [table.y.argmin(), *[table.y.argmax()] * 3]
    assert sorted(spy.fit(table, Sample.of(rows), 0).estimator.y) == [0, 1, 1, 1]
    heavy = everything(table).reweighted(1 + 8.0 * table.y)
    assert spy.fit(table, heavy, 0).estimator.y.mean() == pytest.approx(0.9, abs=0.03)


def test_nested_estimators_are_seeded_and_single_threaded():
    inner = {"type": "lightgbm.LGBMClassifier", "params": {"n_estimators": 2, "n_jobs": 8}}
    learner = imported("sklearn.multiclass.OneVsRestClassifier", {"estimator": inner, "estimator__num_leaves": 3})
    table = table_of(*blobs())
    a, b, c = (learner.fit(table, everything(table), seed).estimator.get_params() for seed in (1, 1, 2))
    assert a["estimator__random_state"] == b["estimator__random_state"] != c["estimator__random_state"]
    assert (a["estimator__n_jobs"], a["estimator__num_leaves"]) == (1, 3)


@pytest.mark.filterwarnings("error")
def test_lightgbm_learns_quietly(capfd):
    made = recipe("lightgbm.LGBMClassifier", params={"n_estimators": 10, "max_bin": 31})
    assert error_of(made, table_of(*blobs(400, gap=3))) < 0.1
    assert capfd.readouterr() == ("", "")


def test_a_classifier_on_a_regression_target_is_a_clear_error():
    x, _ = blobs()
    with pytest.raises(StudyError, match="does not do regression"):
        predicted(recipe("sklearn.svm.SVC"), table_of(x, x[:, 0]))


def test_a_foldwise_learner_is_used_as_it_is():
    assert isinstance(imported("mine.Own", {}), Own)


@pytest.mark.parametrize(
    ("path", "tasks"),
    [("sklearn.svm.SVC", 1), ("sklearn.svm.SVR", 2), ("mine.svm", 1), ("mine.Own", 2), ("mine.Spy", 3)],
)
def test_check_tells_the_tasks(path, tasks):
    expected = {1: ("classification",), 2: ("regression",), 3: ("classification", "regression")}[tasks]
    assert check(path, {}).tasks == expected


@pytest.mark.parametrize(
    ("path", "params", "message"),
    [
        ("sklearn.svm.SVCC", {}, "Did you mean 'SVC'"),
        ("sklearn.smv.SVC", {}, "cannot import 'sklearn.smv'"),
        ("absent.Thing", {}, "No module named 'absent'"),
        ("sklearn.svm.SVC", {"kernal": "rbf"}, "Did you mean 'kernel'"),
        ("sklearn.svm.SVC", {"C": -1}, "refuses its params"),
        ("mine.svm", {"svc__kernal": "rbf"}, "Did you mean 'svc__kernel'"),
        ("lightgbm.LGBMClassifier", {"n_estimator": 5}, "Did you mean 'n_estimators'"),
        ("sklearn.decomposition.PCA", {}, "no classifier or regressor"),
        ("sklearn.cluster.KMeans", {}, "no classifier or regressor"),
        ("sklearn.ensemble.VotingClassifier", {}, "missing 1 required"),
    ],
)
def test_check_names_the_fault(path, params, message):
    with pytest.raises(StudyError, match=message):
        check(path, params)


@pytest.mark.parametrize("answer", [[0.7], [0.99, 0.99], [-1.0, 2.0]])
def test_what_are_no_probabilities_fail_the_fit(answer, monkeypatch):
    table = table_of(*blobs(classes=2))
    monkeypatch.setattr(Spy, "predict_proba", lambda self, X: np.tile(answer, (len(X), 1)), raising=False)
    with pytest.raises(ValueError, match="should"):
        fit_splits(imported("mine.Spy", {}), table, [halves(table)], 1)
    monkeypatch.setattr(
        type(Prior().fit(table, everything(table), 1)), "predict", lambda _, __, rows: np.tile(answer, (len(rows), 1))
    )
    with pytest.raises(ValueError, match="the model"):
        fit_splits(Prior(), table, [halves(table)], 1)
