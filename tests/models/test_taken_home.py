"""`foldwise.estimator(study=…)` is the model that the study judged."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_regressor

import foldwise
from foldwise import StudyError
from foldwise.datasets.prepare import prepare
from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.resampling.splits import make_splits
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.requests import table_requests
from foldwise.settings.schemes import Fixed
from foldwise.settings.study_file import load_study

STUDY = """
seed: 5
measure: auc
datasets: {d: {path: d.csv, target: y, test_rows: 60, group: family, weights: w, categorical: [stage], drop: [later]}}
learners:
  near: {type: knn, tune: {k: [1, 5, 25]}}
  screen: {type: logistic, select: {k: 3}, balance: smote, threshold: {sensitivity: 0.9}}
  tree: {prune: true}
  extra: {type: sklearn.ensemble.ExtraTreesClassifier, params: {n_estimators: 3}}
ensembles: {forest: {size: 5}, stacking: {over: [near, tree], folds: 2}}
references: {xgboost: {params: {n_estimators: 4, colsample_bytree: 0.5}}, old: {column: score}}
"""


def cohort(rows=240):
    random = np.random.default_rng(0)
    age, stage = random.normal(60, 9, rows).round(1), random.integers(1, 4, rows)
    risk = (age - 60) / 9 + (stage == 2) + random.normal(size=rows)
    return pd.DataFrame(
        {
            "patient_id": 1000 + np.arange(rows),
            "zip": random.choice(["01", "02", "10"], rows),
            "stage": stage,
            "age": np.where(random.random(rows) < 0.1, np.nan, age),
            "admitted": (np.datetime64("2020-01-01") + random.integers(0, 900, rows)).astype(str),
            "family": [f"f{row // 3}" for row in range(rows)],
            "w": random.integers(1, 4, rows),
            "later": risk,
            "score": (risk + 3 * random.normal(size=rows)).round(2),
            "y": np.where(risk > 1, "grade 10", "grade 9"),
        }
    )


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    cohort().to_csv((folder := tmp_path_factory.mktemp("home")) / "d.csv", index=False)
    (folder / "study.yaml").write_text(STUDY)
    return folder / "study.yaml"


@pytest.mark.parametrize("name", ["near", "screen", "tree", "extra", "forest", "stacking", "xgboost", "old"])
def test_it_predicts_what_the_studys_model_did_whatever_the_order_of_the_columns(study, name):
    loaded = load_study(study)
    table, summary = prepare(table_requests(loaded)["d"][1])
    recipe = Catalogue(loaded).recipe(name, summary.task, positive=summary.positive)
    expected = fit_splits(build(recipe), table, make_splits(Fixed(), table, 5), 5)
    frame = pd.read_csv(study.with_name("d.csv"))
    for columns in (list(frame), sorted(frame), [each for each in frame if each not in ("patient_id", "family", "w")]):
        model = foldwise.estimator(name, study=study).fit(frame[columns][:180], frame["y"][:180])
        new = frame[180:].drop(columns=["y", "later", "patient_id"]).iloc[:, ::-1].assign(note="seen")
        assert model.classes_.tolist() == ["grade 10", "grade 9"] != list(table.classes)
        np.testing.assert_allclose(model.predict_proba(new)[:, ::-1], expected.scores, atol=1e-12)
        assert model.predict(new).tolist() == [table.classes[k] for k in expected.labels]


def test_some_of_the_rows_keep_their_groups_with_or_without_the_column(study):
    some = pd.read_csv(study.with_name("d.csv"))[30:150]
    with_it, without = (
        foldwise.estimator("stacking", study=study).fit(X, some["y"]).predict_proba(X)
        for X in (some, some.drop(columns="family"))
    )
    np.testing.assert_array_equal(with_it, without)


def test_the_table_as_an_array_loses_its_id_too(study):
    frame = pd.read_csv(study.with_name("d.csv"))
    X, y = frame.drop(columns="y"), frame["y"]
    by_name, by_position = (foldwise.estimator("forest", study=study).fit(x, y).predict_proba(x) for x in (X, X.values))
    np.testing.assert_array_equal(by_name, by_position)


def test_a_missing_or_recoded_column_is_named(study):
    frame = cohort()
    with pytest.raises(StudyError, match="X lacks 'age'"):
        foldwise.estimator("tree", study=study).fit(frame.drop(columns="age"), frame["y"])
    with pytest.raises(StudyError, match="'stage' holds 'I'"):
        foldwise.estimator("forest", study=study).fit(frame, frame["y"]).predict(frame.assign(stage="I"))


def test_an_id_is_left_out_where_the_studys_file_is_not_at_hand(tmp_path):
    (study := tmp_path / "study.yaml").write_text("datasets: {d: {path: elsewhere.csv, target: y}}")
    frame = cohort().sort_values("y").assign(patient_id=np.arange(240))[["patient_id", "age", "y"]]
    model = foldwise.estimator("forest", study=study, size=3).fit(frame, frame["y"])
    np.testing.assert_array_equal(model.predict_proba(frame[["age"]]), model.predict_proba(frame))


def test_a_suspected_leak_is_left_out_unless_its_dataset_is_named(tmp_path):
    frame = cohort()[["age", "stage", "y"]].assign(discharged=lambda f: np.where(f["y"] == "grade 9", "home", "ward"))
    frame.to_csv(tmp_path / "d.csv", index=False)
    (study := tmp_path / "study.yaml").write_text("datasets: {d: {path: d.csv, target: y}}")
    with pytest.warns(UserWarning, match="Left out 'discharged'"):
        assert foldwise.estimator("logistic", study=study).fit(frame, frame["y"]).score(frame, frame["y"]) < 0.9
    assert foldwise.estimator("logistic", study=study, dataset="d").fit(frame, frame["y"]).score(frame, frame["y"]) == 1


def test_the_columns_tell_which_dataset_is_meant_and_the_data_tell_the_task(tmp_path):
    frame = cohort()[["age", "stage", "score"]]
    frame.to_csv(tmp_path / "d.csv", index=False)
    (study := tmp_path / "study.yaml").write_text(
        "datasets: {diabetes: , all: {path: d.csv, target: score}, few: {path: d.csv, target: score, drop: stage}}"
    )
    model = foldwise.estimator("tree", study=study)
    assert is_regressor(model)
    model.fit(frame[["age"]], frame["score"])
    with pytest.raises(StudyError, match="any of the study's datasets 'all', 'few'"):
        model.fit(frame, frame["score"])
    model.set_params(dataset="few").fit(frame, frame["score"]).predict(frame[["age"]])


def test_a_view_does_without_the_suspected_leak_that_it_names(tmp_path):
    frame = cohort()[["age", "stage", "y"]].assign(discharged=lambda f: np.where(f["y"] == "grade 9", "home", "ward"))
    frame.to_csv(tmp_path / "d.csv", index=False)
    (study := tmp_path / "study.yaml").write_text(
        "datasets: {d: {path: d.csv, target: y, views: {some: [age, discharged]}}}\nlearners: {lda: {view: some}}"
    )
    found = foldwise.estimator("lda", study=study, dataset="d-without").fit(frame, frame["y"]).predict_proba(frame)
    np.testing.assert_allclose(found, foldwise.estimator("lda").fit(frame[["age"]], frame["y"]).predict_proba(frame))


def test_under_the_measure_cost_it_picks_the_cheapest_class(tmp_path):
    (frame := cohort()[["age", "y"]]).to_csv(tmp_path / "d.csv", index=False)
    (study := tmp_path / "study.yaml").write_text(
        "measure: cost\ndatasets: {d: {path: d.csv, target: y, costs: {grade 10: 9}}}"
    )
    model = foldwise.estimator("lda", study=study).fit(frame, frame["y"])
    np.testing.assert_array_equal(model.predict(frame) == "grade 10", model.predict_proba(frame)[:, 0] > 0.1)


def test_an_ensemble_over_a_varied_model_has_all_its_variants(tmp_path):
    (study := tmp_path / "study.yaml").write_text(
        "datasets: {d: {path: elsewhere.csv}}\nlearners: {knn: {vary: {k: [1, 9]}}}\nensembles: {sum: {over: [knn]}}"
    )
    X, y = cohort()[["score"]], cohort()["y"]
    members = [foldwise.estimator("knn", k=k).fit(X, y).predict_proba(X) for k in (1, 9)]
    np.testing.assert_allclose(foldwise.estimator("sum", study=study).fit(X, y).predict_proba(X), np.mean(members, 0))
