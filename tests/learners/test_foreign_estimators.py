"""What the adapter must leave as the estimator has it, and what it must set."""

import sys

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import make_scorer, recall_score
from sklearn.model_selection import TunedThresholdClassifierCV

import foldwise
from foldwise.errors import StudyError
from foldwise.learners.adapter import Adapter
from foldwise.learners.imported import check, imported
from foldwise.models.fitting import fit_splits
from tests.made_tables import blobs, everything, halves, table_of

X, Y = blobs(200, 2, gap=0.7)
TABLE = table_of(X, Y)
CATBOOST = "catboost.CatBoostClassifier"


@pytest.mark.parametrize(("loss", "classes"), [("hinge", 2), ("hinge", 3), ("log_loss", 2), ("modified_huber", 2)])
def test_huge_margins_keep_their_order(loss, classes):
    table = table_of(*blobs(200, classes))
    params = {"loss": loss, "alpha": 1e-6, "random_state": 0}
    model = imported("sklearn.linear_model.SGDClassifier", params).fit(table, halves(table).train, 0)
    rows = halves(table).test
    margins, scores = model.estimator.decision_function(model.inputs(table, rows)), model.predict(table, rows)
    assert isinstance(model.estimator, SGDClassifier) and np.median(np.abs(margins)) > 30
    np.testing.assert_array_equal(rankdata(scores[:, 1] if classes == 2 else scores, axis=0), rankdata(margins, axis=0))


class Backwards(LogisticRegression):
    def fit(self, X, y):
        self.inner_, self.classes_ = LogisticRegression().fit(X, y), np.array([1, 0])
        return self

    def predict(self, X):
        return self.inner_.predict(X)

    def predict_proba(self, X):
        return self.inner_.predict_proba(X)[:, ::-1]


def test_columns_of_probabilities_follow_the_estimators_classes():
    found, expected = (
        fit_splits(Adapter("", make), TABLE, [halves(TABLE)], 1) for make in (Backwards, LogisticRegression)
    )
    np.testing.assert_array_equal(found.scores, expected.scores)


@pytest.mark.parametrize("labels", [("lived", "died"), (2, 1), (0, 1), (False, True)])
@pytest.mark.parametrize(
    ("path", "params"),
    [
        (CATBOOST, lambda label: {"class_weights": {label: 30}, "iterations": 20}),
        ("lightgbm.LGBMClassifier", lambda label: {"class_weight": {label: 30}, "n_estimators": 5}),
        ("sklearn.dummy.DummyClassifier", lambda label: {"strategy": "constant", "constant": label}),
        (
            "imblearn.ensemble.BalancedBaggingClassifier",
            lambda label: (
                {"sampler": {"type": "imblearn.over_sampling.RandomOverSampler"}}
                | {"sampling_strategy": {label: 3000}, "estimator": {"type": "sklearn.naive_bayes.GaussianNB"}}
            ),
        ),
        (
            "sklearn.model_selection.FixedThresholdClassifier",
            lambda label: {
                "estimator": {"type": "sklearn.naive_bayes.GaussianNB"},
                "threshold": 0.03,
                "pos_label": label,
            },
        ),
    ],
)
def test_a_param_names_a_class_by_the_users_label(path, params, labels):
    y = np.array(labels)[Y]
    for label in labels:
        assert np.mean(foldwise.estimator(path, params=params(label)).fit(X, y).predict(X) == label) > 0.75


def test_a_scorer_names_a_class_by_the_users_label():
    scorer = make_scorer(recall_score, pos_label="class 0")
    learner = Adapter("", lambda: TunedThresholdClassifierCV(LogisticRegression(), scoring=scorer))
    assert np.mean(fit_splits(learner, TABLE, [halves(TABLE)], 1).labels == 0) > 0.9


def test_an_unknown_label_is_an_error():
    with pytest.raises(StudyError, match=r"no class 'dead', which `class_weights` names. Did you mean 'died'"):
        foldwise.estimator(CATBOOST, class_weights={"dead": 2}).fit(X, np.array(["died", "lived"])[Y])


def test_catboost_is_seeded_quiet_on_one_thread_and_leaves_no_files(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    learner = imported(
        "sklearn.multiclass.OneVsRestClassifier", {"estimator": {"type": CATBOOST}, "estimator__iterations": 5}
    )
    a, b, c = (learner.fit(TABLE, everything(TABLE), seed) for seed in (1, 1, 2))
    scores = [each.predict(TABLE, np.arange(9)).tolist() for each in (a, b, c)]
    assert scores[0] == scores[1] != scores[2]
    assert a.estimator.estimators_[0].get_params()["thread_count"] == 1
    assert (list(tmp_path.iterdir()), capfd.readouterr()) == ([], ("", ""))


class Dice:
    def fit(self, X, y):
        self.cut = np.random.normal()  # noqa: NPY002

    def predict(self, X):
        return X[:, 0] + np.random.normal(size=len(X)) > self.cut  # noqa: NPY002


SHUFFLED = {"type": "sklearn.model_selection.KFold", "params": {"shuffle": True}}


@pytest.mark.parametrize(
    "learner", [imported("sklearn.calibration.CalibratedClassifierCV", {"cv": SHUFFLED}), Adapter("", Dice)]
)
def test_nested_splitters_and_numpys_shared_generator_follow_the_seed(learner):
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    a, b, c = (learner.fit(TABLE, everything(TABLE), seed).predict(TABLE, np.arange(99)).tolist() for seed in (1, 1, 2))
    assert a == b != c
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002


def test_weights_become_copies_where_a_part_takes_none():
    members = [["near", {"type": "sklearn.neighbors.KNeighborsClassifier"}]]
    model = foldwise.estimator("sklearn.ensemble.VotingClassifier", estimators=members)
    assert np.mean(model.fit(X, Y, sample_weight=1 + 20 * Y).predict(X)) > 0.7


@pytest.mark.parametrize(
    ("path", "params", "meant"),
    [
        ("lightgbm.LGBMClassifier", {"num_leafs": 3}, "num_leaves"),
        ("lightgbm.LGBMRegressor", {"feature_fracton": 0.5}, "feature_fraction"),
        ("lightgbm.LGBMRegressor", {"num_leaf": 3}, "num_leaves"),
        ("xgboost.XGBClassifier", {"max_dept": 3}, "max_depth"),
        (CATBOOST, {"dept": 3}, "depth"),
        (
            "sklearn.ensemble.BaggingClassifier",
            {"estimator": {"type": "xgboost.XGBClassifier", "params": {"subsampel": 1}}},
            "subsample",
        ),
    ],
)
def test_a_param_that_a_booster_would_ignore_is_an_error(path, params, meant):
    for attempt in (check, imported):
        with pytest.raises(StudyError, match=f"Did you mean '{meant}'"):
            attempt(path, params)


def test_a_boosters_other_names_are_taken():
    check("lightgbm.LGBMClassifier", {"min_data_in_leaf": 3, "n_estimators": 3, "sub_feature": 0.5, "num_round": 4})
    check("xgboost.XGBRegressor", {"eta": 0.1, "huber_slope": 2})


def test_a_class_in_a_script_or_a_file_that_python_hides_gets_the_cause(tmp_path, monkeypatch):
    with pytest.raises(StudyError, match="in a script or a notebook"):
        check("__main__.Local", {})
    (tmp_path / "wave.py").write_text("def model(): ...")
    monkeypatch.setattr("sys.path", [*sys.path, str(tmp_path)])
    with pytest.raises(StudyError, match=r"wave.py cannot be imported, because Python .* Rename it"):
        check("wave.model", {})
