import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.errors import StudyError
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.schema import study_schema
from foldwise.settings.study import parse_study
from foldwise.settings.study_file import load_study

CONFIG = Path(__file__).parents[2] / "config"
FULL = """
name: heart
datasets:
  sonar:
  heart: {path: heart.csv, target: outcome, positive: died, group: patient, drop: [ward]}
learners:
  tree:
  stump:
  small_tree: {type: tree, max_depth: 3}
  svm: {type: sklearn.svm.SVC, params: {kernel: rbf}, tune: {C: [0.1, 1, 10]}}
ensembles:
  bagging: {size: 50}
  adaboost: {over: [stump, tree]}
  forest:
  stacking: {over: [svm, forest, xgboost]}
resampling:
  holdout:
  cv: {type: kfold, folds: 10, repeats: 10}
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "study.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return Catalogue(load_study(tmp_path / "study.yaml"))

    return load


def test_ensembles_spread_over_their_members_and_the_prior_is_always_there(load):
    assert list(load(FULL).models) == [
        *("tree", "stump", "small_tree", "svm"),
        *("bagging-tree", "bagging-stump", "bagging-small_tree", "bagging-svm", "adaboost-stump", "adaboost-tree"),
        *("forest", "stacking", "xgboost", "prior"),
    ]


def test_a_section_left_out_is_the_default_studys_and_an_empty_one_is_empty(load):
    bare, default = load("name: default").study.resolved(), load_study(CONFIG / "config.yaml").resolved()
    del bare["learners"]["linear"]
    assert bare == default
    assert list(load("learners: [lda]\nensembles: []\nreferences: []").models) == ["lda", "prior"]


def test_a_rule_over_all_learners_takes_those_that_suit_the_task(load):
    catalogue = load("learners: [tree, linear, lda]\nensembles: [sum]")
    assert [member.type for member in catalogue.recipe("sum", "regression").members] == ["tree", "linear"]


def test_values_are_read_as_typed(load):
    study = load("datasets: {d: {path: d.csv, positive: no, drop: [01, 2024-01-31, on]}}\nalpha: 1e-2").study
    assert (study.datasets["d"].positive, study.datasets["d"].drop) == ("no", ("01", "2024-01-31", "on"))
    assert study.top.alpha == 0.01


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_study(load, encoding):
    assert load(FULL.replace("\n", "\r\n").encode(encoding)).study.resolved() == load(FULL).study.resolved()


BOMB = "a0: &a0 [x, x, x, x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset: [sonar]", "unknown key 'dataset'. Did you mean 'datasets'?"),
        ("datasets: [sonnar]", "Did you mean 'sonar'?"),
        ("datasets: []", "there is none"),
        ("learners: [tre]", "learners.tre: unknown type 'tre'. Did you mean 'tree'?"),
        ("learners: {knn: {k: 0}}", "learners.knn.k: found 0, but it should be greater than or equal to 1."),
        ("learners: {knn: {tune: {kk: [1]}}}", "Did you mean 'k'?"),
        ("learners: {knn: {tune: {k: [1, -1]}}}", "learners.knn.tune.k: found -1"),
        ("learners: [bagging]", "Move it to `ensembles`"),
        ("ensembles: {bagging: {over: [stmp]}}", "no model is called 'stmp'. Did you mean 'stump'?"),
        ("ensembles: {a: {type: vote, over: [b]}, b: {type: sum, over: [a]}}", "cannot contain itself (a → b → a)"),
        ("resampling: {given: }", "the key 'column' is needed"),
        ("resampling: {kfold: {folds: 1000, repeats: 1000}}", "past the limit of 100,000"),
        ("measure: acuracy", "no measure to rank by"),
        ("measures: [auc, kapa]", "Did you mean 'kappa'?"),
        ("control: forrest", "Did you mean 'forest'?"),
        ("name: ../up", "cannot name a folder"),
        ("seed: 1\nseed: 2", "line 2: this is not valid YAML: the key 'seed' is given twice"),
        ("learners:\n\ttree:", "line 2"),
        ("seed: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("", "but found nothing"),
        ("a: " + "[" * 5000 + "]" * 5000, "limit of 30 levels"),
        (BOMB, "aliases"),
        ("a: &a [*a]", "aliases"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_place_and_a_way_out(load, text, message):
    with pytest.raises(StudyError, match=re.escape(message)) as raised:
        load(text)
    assert "study.yaml" in str(raised.value)


WORDS = st.sampled_from(
    [
        "datasets",
        "learners",
        "ensembles",
        "resampling",
        "analyses",
        "figures",
        "tuning",
        "type",
        "over",
        "tune",
        "tree",
        "vote",
        "bagging",
        "kfold",
        "k",
        "knn",
        "noise",
        "sonar",
        "low",
        "column",
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS | st.integers(0, 1), inner, max_size=3),
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["datasets", "learners", "ensembles", "resampling", "analyses", "figures", "tuning"]), VALUES)
def test_any_document_is_a_study_or_a_clear_error(section, value):
    try:
        assert "prior" in Catalogue(parse_study({section: value}, Path(), "study", "here")).models
    except StudyError as error:
        assert str(error).startswith("here: ")


def test_the_json_schema_takes_good_studies_and_refuses_misspelt_keys():
    validator = jsonschema.Draft202012Validator(study_schema())
    for text in (FULL, *(path.read_text() for path in CONFIG.glob("*.yaml"))):
        validator.validate(yaml.safe_load(text))
    for text in ("lerners: []", "learners: {tree: {k: 1}}", "resampling: {cv: {type: kfold, fold: 3}}"):
        assert not validator.is_valid(yaml.safe_load(text))
