from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.errors import StudyError
from foldwise.jobs.session import Session
from foldwise.plan.starter import EFFORTS, starter_sections
from foldwise.plan.starter_file import starter_text
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.datasets import Summary
from foldwise.settings.kind import Shape
from foldwise.settings.study import parse_study


def starter(rows, features=20, classes=2, effort="normal", moments=0, **more):
    """Its models' recipes, and its scheme, as read back from its file."""
    task, names = "classification" if classes > 1 else "regression", tuple(map(str, range(classes * (classes > 1))))
    summary = Summary(task=task, target="y", rows=rows, features=("x",) * features, classes=names, **more)
    text = starter_text(starter_sections(summary, Shape(rows, features, features, classes), moments, effort))
    catalogue = Catalogue(parse_study(yaml.safe_load(text), Path(), "s", "s"))
    (scheme,) = catalogue.study.schemes.values()
    return {name: catalogue.recipe(name, task) for name in catalogue.models}, scheme


@pytest.mark.parametrize("classes", [1, 2, 4])
@pytest.mark.parametrize("rows", [150, 1000, 100_000])
def test_normal_has_a_tuned_xgboost_and_the_tree_alone_bagged_and_boosted(rows, classes):
    recipes, scheme = starter(rows, classes=classes)
    assert {"tree", "bagging-tree", "adaboost-tree", "forest", "elastic_net"} < set(recipes) and len(recipes) <= 9
    assert recipes["xgboost"].tune or (rows, classes) == (100_000, 4)
    assert type(scheme).__name__ == ("Nested" if rows <= 1000 else "KFold")


def test_each_effort_adds_models_to_the_last():
    quick, normal, thorough = (set(starter(1000, effort=effort)[0]) for effort in EFFORTS)
    assert quick < normal and thorough == normal | {"auto"}


def test_300_classes_get_one_pass_of_the_models_that_do_not_fit_each_class_apart():
    recipes, scheme = starter(3000, 5, 300)
    assert scheme.count(3000) == 5 and "forest" in recipes and not any(each.tune for each in recipes.values())
    assert 5 * sum(each.seconds(Shape(3000, 5, 5, 300)) for each in recipes.values()) < 104


def test_time_runs_forward_and_a_few_groups_are_each_left_out_once():
    assert starter(1000, moments=4)[1].model_dump()["folds"] == 3
    assert starter(1000, groups=6)[1].count(6) == 6


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(10, 10**6), st.integers(1, 5000), st.sampled_from([1, 2, 10, 200]), st.sampled_from(list(EFFORTS)))
def test_any_table_gets_a_tree_a_linear_model_and_a_forest_within_the_budget(rows, features, classes, effort):
    recipes, scheme = starter(rows, features, classes, effort)
    assert {"tree", "forest"} < set(recipes) and len({"elastic_net", "logistic", "linear"} & set(recipes)) == 1
    seconds = scheme.count(rows) * sum(
        each.seconds(Shape(rows, features, features, classes)) for each in recipes.values()
    )
    assert scheme.count(rows) == 1 or seconds < 1.4 * EFFORTS[effort][0] * max(rows / 1000, 1) ** 0.4


@pytest.mark.parametrize(
    ("source", "effort", "message"), [("sonar", "fast", "quick"), ("a.yaml", "quick", "data file")]
)
def test_an_effort_that_cannot_be_used_is_explained(source, effort, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StudyError, match=message):
        Session(1).study(source, {"effort": effort})
