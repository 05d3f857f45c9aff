import pickle
import sys
from contextlib import suppress
from unittest import SkipTest

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator

import foldwise
from foldwise import StudyError
from foldwise.records.seeds import derive
from foldwise.settings.models import KINDS, recipe
from tests.made_tables import blobs, predicted, table_of

X, Y = blobs()
WEIGHTS = "check_sample_weight_equivalence"
EXCEPTIONS = [
    ("check_classifiers_train", ["prior", "stump"], "too simple for the accuracy that it asks"),
    ("check_regressors_train", ["prior", "stump"], "too simple for the R² that it asks"),
    (WEIGHTS, ["bagging", "forest", "arcing", "adaboost", "experts", "stacking"], "repeated rows are drawn otherwise"),
    (WEIGHTS, ["elastic_net", "svm", "mlp", "greedy", "auto"], "repeated rows fall into other inner folds"),
    (WEIGHTS, ["gaussian_process"], "it learns its noise from distinct rows, and takes repeated ones as exact"),
    (WEIGHTS, ["catboost"], "repeated rows are drawn otherwise"),
    (WEIGHTS, ["gradient_boosting"], "rounding picks among splits that fit the training rows equally well"),
]


def every_model():
    for name, kind in KINDS.items():
        for task in kind.tasks if name != "column" else ():
            linear = "logistic" if task == "classification" else "linear"
            params = {kind.size_setting: 5, "learning_rate": 0.3}
            small = {"size": 3, "params": params, "folds": 2}
            small |= {"epochs": 8} if "epochs" in kind.model_fields else {"rate": 0.7}
            settings = {key: value for key, value in small.items() if key in kind.model_fields}
            settings |= {"over": [linear, "knn"]} if kind.role == "combines" else {}
            yield pytest.param(f"{name}-tree" if kind.role == "wraps" else name, task, settings, id=f"{name}-{task}")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "task", "settings"), list(every_model()))
def test_scikit_learns_estimator_checks_pass(name, task, settings):
    excused = tuple(check for check, kinds, _ in EXCEPTIONS if name.partition("-")[0] in kinds)
    for model, check in estimator_checks_generator(foldwise.estimator(name, task=task, **settings)):
        if not check.func.__name__.startswith(excused):
            with suppress(SkipTest):
                check(model)


def test_it_predicts_what_the_study_does():
    found = foldwise.estimator("bagging-lda", size=5, random_state=3).fit(X[:75], Y[:75]).predict_proba(X[75:])
    np.testing.assert_array_equal(found, predicted(recipe("bagging", recipe("lda"), size=5), table_of(X, Y), seed=3))


def test_a_keyword_goes_to_the_outermost_model_that_has_it_unless_it_names_one():
    outer = foldwise.estimator("bagging-adaboost-knn", size=2, adaboost__size=3, k=4).fit(X, Y).recipe_
    (middle,) = outer.members
    assert (outer.settings["size"], middle.settings["size"], middle.members[0].settings["k"]) == (2, 3, 4)
    stack = foldwise.estimator("stacking", over=["knn", "xgboost"], knn__k=2, xgboost__n_estimators=1).fit(X, Y)
    assert [each.settings for each in stack.recipe_.members] == [{"k": 2}, {"params": {"n_estimators": 1}}]


def test_a_setting_can_be_assigned():
    model = foldwise.estimator("knn")
    model.k = 2
    assert (repr(model), model.fit(X, Y).recipe_.settings) == ("estimator('knn', k=2)", {"k": 2})


def test_grid_search_pipelines_clones_and_pickles_work():
    pipeline = make_pipeline(StandardScaler(), foldwise.estimator("bagging-knn", size=3))
    search = GridSearchCV(pipeline, {"classifier__knn__k": np.array([140, 5])}, cv=3).fit(X, Y)
    assert search.best_params_ == {"classifier__knn__k": 5}
    best = search.best_estimator_
    for twin in (clone(best).fit(X, Y), pickle.loads(pickle.dumps(best))):
        np.testing.assert_array_equal(twin.predict_proba(X), best.predict_proba(X))


def test_a_frame_may_hold_text_categories_dates_and_gaps():
    frame = pd.DataFrame(
        {
            "colour": np.array(["red", "green", None])[Y],
            "code": pd.Categorical(Y + 1),
            "count": pd.array([None, *range(149)], "Int64"),
            "flag": [None, *(Y[1:] == 0).tolist()],
            "day": pd.date_range("2020-01-01", periods=150),
        }
    )
    labels = np.array(["a", "b", "c"])[Y]
    model = foldwise.estimator("logistic").fit(frame, labels)
    assert (model.predict(frame) == labels).all()
    np.testing.assert_allclose(model.predict_proba(frame.astype({"code": float})), model.predict_proba(frame))
    with pytest.warns(UserWarning, match="'colour' holds 'blue'"):
        unseen = model.predict_proba(frame.assign(colour=frame["colour"].mask(frame.index < 5, "blue")))
    np.testing.assert_array_equal(unseen[:5], model.predict_proba(frame.assign(colour=None))[:5])
    np.testing.assert_array_equal(model.predict_proba(frame.iloc[:, ::-1].assign(more=1)), model.predict_proba(frame))


def test_numbers_with_stray_text_are_never_silently_categories():
    for stray in ([*X[1:, 0], "<0.5"], [*map(str, X[1:, 0]), "<0.5"]):
        with pytest.warns(UserWarning, match="'age' holds numbers, and also '<0.5'"):
            model = foldwise.estimator("lda").fit(pd.DataFrame({"age": stray}), Y)
        clean = pd.DataFrame({"age": [*X[1:, 0], np.nan]})
        expected = foldwise.estimator("lda").fit(clean, Y).predict_proba(clean)
        assert model.predict_proba(clean) == pytest.approx(expected)


def test_the_task_follows_from_the_model_or_is_asked_for():
    assert is_regressor(foldwise.estimator("bagging-linear"))
    assert is_regressor(foldwise.estimator("sklearn.svm.SVR", C=2))
    assert is_classifier(foldwise.estimator("stacking"))
    for y in (X[:, 0], np.arange(150)):
        with pytest.raises(StudyError, match="task='regression'"):
            foldwise.estimator("knn").fit(X, y)


def test_groups_reach_tuning_and_fusion():
    groups = np.arange(300) // 3
    x, y = (part[groups] for part in blobs(100, 2, gap=0))
    model = foldwise.estimator("knn", tune={"k": [1, 60]}, tuning={"measure": "brier"})
    assert (model.fit(x, y).chosen_, model.fit(x, y, groups=groups).chosen_) == ({"k": 1}, {"k": 60})
    fused = foldwise.estimator("fusion-lda").fit(X, Y)
    np.testing.assert_allclose(
        fused.predict_proba(X[:2], groups=["a", "a"])[0], fused.predict_proba(X[:2]).mean(axis=0)
    )


def test_a_score_column_is_read_from_the_frame():
    frame = pd.DataFrame({"x": [1, 2, 3], "risk": [0.1, 0.8, 0.3]})
    model = foldwise.estimator("column", column="risk", positive="bad").fit(frame, ["good", "bad", "good"])
    assert model.predict(frame).tolist() == ["good", "bad", "good"]
    assert model.set_params(positive=None).fit(frame, ["ok", "died", "ok"]).predict(frame)[1] == "died"
    with pytest.raises(StudyError, match="Did you mean 'died'"):
        model.set_params(positive="dyed").fit(frame, ["ok", "died", "ok"])


def test_a_studys_own_names_views_and_files_apply(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "beside_the_study.py").write_text("from foldwise.learners.lda import Lda as Mine\n")
    (study := tmp_path / "study.yaml").write_text(
        """
        datasets: {iris: {views: {left: ["a*"]}}}
        learners: {near: {type: knn, view: left, tune: {k: [7]}}, mine: {type: beside_the_study.Mine}}
        ensembles: {bag: {type: bagging, size: 2}}
        """
    )
    frame = pd.DataFrame(X, columns=["a1", "b1", "a2", "b2"])
    for settings, k in (({}, 7), ({"k": 2}, 2)):
        expected = (
            foldwise.estimator("bagging-knn", size=2, k=k, random_state=derive(1, "fit", 0, 0))
            .fit(X[:, ::2], Y)
            .predict(X[:, ::2])
        )
        found = foldwise.estimator("bag-near", study=study, **settings).fit(frame, Y).predict(frame)
        assert np.mean(found == expected) > 0.95
    assert foldwise.estimator("mine", study=study).fit(X, Y).score(X, Y) == foldwise.estimator("lda").fit(X, Y).score(
        X, Y
    )


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("forrest", {}, "Did you mean 'forest'"),
        ("bagging", {}, "'bagging-tree'"),
        ("bagging-tree", {"sise": 3}, "Did you mean 'size'"),
        ("bagging-tree", {"max_dept": 3}, "Did you mean 'max_depth'"),
        ("vote", {"k": 3}, "knn__k"),
        ("knn", {"k": 0}, "greater than or equal to 1"),
        ("knn", {"tune": {"kk": [1]}}, "Did you mean 'k'"),
        ("xgboost", {"max_dept": 3}, "Did you mean 'max_depth'"),
        ("lda", {"task": "regression"}, "does not do regression"),
        ("lda", {"task": "regresion"}, "Did you mean 'regression'"),
    ],
)
def test_a_mistake_is_named_at_once(name, settings, message):
    with pytest.raises(StudyError, match=message):
        foldwise.estimator(name, **settings)


@pytest.mark.parametrize("labels", [("died", "lived"), ("yes", "no"), (1, 2)])
@pytest.mark.parametrize("model", ["xgboost", "lightgbm.LGBMClassifier", "sklearn.linear_model.LogisticRegression"])
def test_a_weight_goes_to_the_class_that_is_meant(model, labels):
    x, y = np.tile([[0.0], [0], [0], [1], [0], [1], [1], [1]], (50, 1)), np.tile(np.repeat(labels, 4), 50)
    weight = {"class_weight": {labels[0]: 4}} if "sklearn" in model else {"scale_pos_weight": 4}
    fitted = foldwise.estimator(model, positive=str(labels[0]), **weight).fit(x, y)
    shares = fitted.predict_proba([[0.0], [1.0]])[:, list(fitted.classes_).index(labels[0])]
    assert shares == pytest.approx([3 * 4 / (3 * 4 + 1), 4 / (4 + 3)], abs=0.01)


def test_a_studys_hidden_columns_and_threshold_apply(tmp_path):
    (study := tmp_path / "study.yaml").write_text(
        """
        datasets: {d: {path: d.csv, target: y, positive: 0, threshold: 0.1, drop: ["after_*"], group: ward}}
        references: {old: {column: score}}
        """
    )
    y, features = Y % 2, pd.DataFrame(X).add_prefix("x")
    frame = features.assign(after_death=y, score=y, ward=y)
    fitted = foldwise.estimator("lda", study=study).fit(frame, y)
    expected = foldwise.estimator("lda").fit(features, y).predict_proba(features)
    assert fitted.predict_proba(frame) == pytest.approx(expected)
    assert np.array_equal(fitted.predict(frame) == 0, expected[:, 0] > 0.1)


@pytest.mark.parametrize("model", ["logistic", "tree"])
def test_a_studys_categories_missing_values_and_kept_columns_apply(tmp_path, model):
    (study := tmp_path / "study.yaml").write_text(
        """
        datasets:
          d: {path: d.csv, target: y, categorical: ["site*"], missing: [-999, n.d.], drop: ["d*"], keep: [dose]}
        """
    )
    rng = np.random.default_rng(0)
    site, lost = rng.integers(1, 5, 200), rng.random((4, 200)) < 0.2
    age, dose, colour = rng.integers(20, 80, 200), rng.integers(1, 4, 200) / 2, rng.choice(["red", "tan"], 200)
    y = (site % 2 + age / 40 + dose + (colour == "red") + rng.normal(size=200) > 3).astype(int)
    clean = pd.DataFrame({"site": np.char.add("s", site.astype(str)), "age": age, "dose": dose, "colour": colour}).mask(
        lost.T
    )
    saved = pd.DataFrame(
        {
            "site": np.where(lost[0], -999, site),
            "age": np.where(lost[1], -999.0, age),
            "dose": np.where(lost[2], " n.d.", dose.astype(str)),
            "colour": np.where(lost[3], "-999.0", colour),
            "died": y,
        }
    )
    alike = foldwise.estimator(model, random_state=derive(1, "fit", 0, 0))
    expected = alike.fit(clean[sorted(clean)][:150], y[:150]).predict_proba(clean[150:])
    fitted = foldwise.estimator(model, study=study).fit(saved[:150], y[:150])
    assert fitted.predict_proba(saved[150:]) == pytest.approx(expected)
    as_types = saved.astype({"colour": "category", "site": "Int64"})
    assert fitted.fit(as_types[:150], y[:150]).predict_proba(as_types[150:]) == pytest.approx(expected)


def test_rows_without_a_target_are_left_out_as_in_the_study(tmp_path):
    (study := tmp_path / "study.yaml").write_text("datasets: {d: {path: d.csv, target: y, missing: [unk, -999]}}")
    lost = np.arange(150) % 5 == 0
    line = foldwise.estimator("linear", study=study).fit(X, np.where(lost, -999, 2 * X[:, 0]), np.ones(150))
    assert line.predict(X) == pytest.approx(2 * X[:, 0], abs=0.05)
    spelt = np.where(lost, "unk", np.array(["one", "two", "three"])[Y])
    spelt[-1] = spelt[-1].upper()
    assert foldwise.estimator("lda", study=study).fit(X, spelt).classes_.tolist() == ["one", "three", "two"]


def test_columns_are_typed_as_in_the_study_whatever_type_pandas_gave_them(tmp_path):
    (study := tmp_path / "study.yaml").write_text("datasets: {d: {path: d.csv, categorical: [code], drop: [lab]}}")
    code = np.arange(150) % 5 + 1
    numbers = pd.DataFrame({"code": code, "ward": [f"0{each}" for each in code], "dose": X[:, 0], "lab": np.inf})
    text = numbers.astype(str).assign(lab="<0.5")
    text.loc[:3, ["code", "dose"]] = "?"
    for fitted_on, asked in ((numbers, text), (text, numbers)):
        model = foldwise.estimator("tree", study=study).fit(fitted_on.assign(ward="01"), code % 2)
        assert model.score(asked[4:], code[4:] % 2) == 1
    model = foldwise.estimator("logistic", study=study).fit(text.assign(code=1), code % 2)
    assert model.score(text, code % 2) == 1
