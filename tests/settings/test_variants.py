from pathlib import Path

import pytest

from foldwise.errors import StudyError
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.study import parse_study


def catalogue(**sections):
    document = {"datasets": ["sonar"], "learners": [], "ensembles": [], "references": []} | sections
    return Catalogue(parse_study(document, Path(), "study", "study.yaml"))


def test_each_combination_is_the_model_that_one_would_write_out():
    varied = catalogue(ensembles={"forest": {"min_leaf": 3, "vary": {"size": [5, 9], "max_depth": [2, None]}}})
    plain = catalogue(ensembles={"forest": {"min_leaf": 3, "size": 9, "max_depth": 2}})
    assert len(varied.models) == 5
    assert varied.recipe("forest-size=9-max_depth=2", "regression") == plain.recipe("forest", "regression")
    last = varied.outline("forest-size=9-max_depth=none")
    assert (last.variant_of, last.levels) == ("forest", {"size": "9", "max_depth": "none"})
    assert varied.study.resolved()["ensembles"]["forest"]["vary"] == {"size": [5, 9], "max_depth": [2, None]}


def test_what_is_no_setting_of_an_estimator_goes_to_its_params():
    found = catalogue(
        learners={"s": {"type": "sklearn.svm.SVC", "params": {"C": 2}, "vary": {"shrinking": [True, False]}}}
    )
    assert found.models["s-shrinking=false"].settings.params == {"C": 2, "shrinking": False}
    assert found.models["s-shrinking=true"].settings.params == {"C": 2, "shrinking": True}


def test_an_ensemble_over_a_varied_model_is_varied_with_it():
    found = catalogue(
        learners={"knn": {"vary": {"k": [1, 3]}}},
        ensembles={"bagging": {"over": "knn", "vary": {"size": [5, 9]}}, "vote": {"over": ["knn", "lda"]}},
    )
    bagged = found.outline("bagging-knn-k=3-size=5")
    assert (bagged.variant_of, bagged.members, bagged.settings["size"]) == ("bagging-knn", ("knn-k=3",), 5)
    assert found.outline("vote").members == ("knn-k=1", "knn-k=3", "lda")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vary": {"kk": [1]}}, "learners.knn.vary: unknown setting 'kk'. Did you mean 'k'"),
        ({"vary": {"k": [1, 0]}}, "learners.knn.vary.k"),
        ({"vary": {"k": [1, 1]}}, "given twice"),
        ({"vary": {"k": [1, 2]}, "tune": {"k": [3, 4]}}, "under `tune` too"),
        ({"vary": {"k": list(range(1, 2000))}}, "past the limit"),
    ],
)
def test_a_faulty_vary_is_refused_with_its_place(settings, message):
    with pytest.raises(StudyError, match=message):
        catalogue(learners={"knn": settings})


def test_prior_and_a_model_with_rank_false_are_not_ranked():
    found = catalogue(learners={"lda": {"rank": False}, "tree": None})
    assert [name for name in found.models if found.outline(name).rank] == ["tree"]
    assert found.recipe("lda", "classification") == catalogue(learners=["lda"]).recipe("lda", "classification")
