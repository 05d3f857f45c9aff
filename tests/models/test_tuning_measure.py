"""Tuning judges its candidates as the report will judge the model."""

from pathlib import Path

import numpy as np
import pytest

import foldwise
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.study import parse_study
from foldwise.settings.tuning import Decision
from tests.made_tables import blobs


def recipe_of(task="classification", decision=None, **top):
    study = parse_study({"learners": {"knn": {"tune": {"k": [1, 9]}}}} | top, Path(), "s", "s")
    return Catalogue(study).recipe("knn", task, decision=decision)


def test_the_studys_measure_steers_it_unless_it_has_its_own():
    assert recipe_of(measure="auc").tuning.measure == "auc"
    assert recipe_of(measure="auc", tuning={"measure": "brier"}).tuning.measure == "brier"
    assert recipe_of("regression", measure="mae", tuning={"measure": "brier"}).tuning.measure == "mae"
    assert recipe_of("regression", measure="auc").tuning.measure is None


def test_costs_and_a_threshold_enter_only_the_recipes_that_heed_them():
    decision = Decision(threshold=0.1, costs=((0, 1), (9, 0)))
    assert recipe_of(decision=decision, measure="auc") == recipe_of(measure="auc")
    assert recipe_of(decision=decision, measure="f1").decision == Decision(threshold=0.1)


@pytest.mark.parametrize(
    ("measure", "dataset", "expected"),
    [
        ("cost", "", 1),
        ("cost", "costs: {false_negative: 200}", 60),
        ("cost", "priors: {1: 0.999}", 60),
        ("sensitivity", "", 1),
        ("sensitivity", "threshold: 0.02", 60),
    ],
)
def test_it_counts_mistakes_at_the_datasets_costs_priors_and_threshold(tmp_path, measure, dataset, expected):
    """One neighbour errs less here, but is always sure, so that no cut can spare it a miss."""
    X, classes = blobs(300, 12, 2, gap=5)
    (study := tmp_path / "study.yaml").write_text(f"measure: {measure}\ndatasets: {{d: {{path: d.csv, {dataset}}}}}")
    y = np.where(np.arange(300) % 40, classes < 3, True).astype(int)
    assert foldwise.estimator("knn", study=study, tune={"k": [1, 60]}).fit(X, y).chosen_ == {"k": expected}


def test_halving_judges_a_model_at_its_own_threshold():
    X, classes = blobs(300, 12, 2, gap=5)
    y = np.where(np.arange(300) % 40, classes < 3, True).astype(int)
    tuning = {"measure": "sensitivity", "halving": True}
    assert foldwise.estimator("knn", threshold=0.02, tune={"k": [1, 60]}, tuning=tuning).fit(X, y).chosen_ == {"k": 60}


@pytest.mark.parametrize(
    ("tune", "task", "message"),
    [
        ({"threshold": [None, "youden"]}, "classification", "`threshold` needs two classes"),
        ({"threshold.sensitivity": {"low": 0.5, "high": 0.9}}, "classification", "`threshold` needs two classes"),
        ({"balance": [None, "smote"]}, "regression", "`balance` needs classes"),
    ],
)
def test_a_step_that_does_not_suit_the_target_is_refused_under_tune_too(tune, task, message):
    with pytest.raises(foldwise.StudyError, match=message):
        foldwise.estimator("knn", task=task, tune=tune).fit(*blobs())
