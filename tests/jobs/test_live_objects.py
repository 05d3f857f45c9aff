import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import chi2
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from foldwise.errors import StudyError
from foldwise.jobs.live_objects import without_objects
from foldwise.learners.imported import imported
from foldwise.store.objects import load_object
from tests.made_tables import blobs

X, Y = blobs(30, columns=2)
FRAME = pd.DataFrame(X, columns=["a", "b"], index=np.arange(30) + 5)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def learners(given):
    return without_objects({"learners": given}, {})[0]["learners"]


def test_objects_in_a_list_are_named_after_their_classes():
    named = learners([SVC(), "tree", make_pipeline(SVC(C=2)), {"mine": SVC}])
    assert [each if isinstance(each, str) else next(iter(each)) for each in named] == ["SVC", "tree", "SVC_2", "mine"]


def test_what_an_estimator_has_learnt_is_left_behind():
    fitted = learners({"svm": SVC().fit(X, Y)})
    assert fitted == learners({"svm": SVC()})
    assert not hasattr(load_object(fitted["svm"]["type"]), "support_")


def test_a_param_may_be_an_object_or_a_function_which_stays_uncalled():
    from sklearn.feature_selection import SelectKBest

    def selective(score=None, last=None):
        return make_pipeline(SelectKBest(score), last)

    (model,) = learners({"mine": {"type": selective, "params": {"score": chi2, "last": SVC(C=7)}}}).values()
    made = imported(model["type"], model["params"]).make()
    assert (made[0].score_func, made[1].C) == (chi2, 7)


@pytest.mark.parametrize("target", [Y, list(Y), Y[:, None], pd.Series(Y), pd.Series(Y, FRAME.index).to_frame("a")])
def test_a_targets_values_become_a_column_of_its_own(target):
    frame, settings = without_objects(FRAME, {"target": target, "group": Y % 2})
    assert frame[settings["target"]].tolist() == Y.tolist()
    assert frame[["a", "b", settings["group"]]].equals(FRAME.assign(group=Y % 2))


@pytest.mark.parametrize(
    ("table", "target", "message"),
    [
        (FRAME, Y[1:], r"shape \(29,\), but the table has 30 rows"),
        (FRAME, pd.Series(Y, FRAME.index[::-1]), "in another order"),
        ("data.csv", Y, "an array goes with a DataFrame"),
    ],
)
def test_values_that_may_not_be_the_tables_are_refused(table, target, message):
    with pytest.raises(StudyError, match=message):
        without_objects(table, {"target": target})
