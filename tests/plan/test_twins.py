import numpy as np
import pandas as pd
import pytest

from foldwise.errors import StudyError
from foldwise.jobs.session import Session
from foldwise.settings.study import parse_study

DATA = {"path": "data.csv", "target": "y"}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("twins")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"]).assign(y=[0, 1] * 30)
    frame.assign(ward=np.where(frame.y, "home", "icu")).to_csv(folder / "data.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        session = Session(1)
        base = {"datasets": {"d": DATA}, "learners": ["lda"], "ensembles": [], "references": []}
        yield lambda **sections: session.plan(parse_study(base | sections, folder, "s", "s.yaml"))
        session.workers.close()


def test_a_dataset_with_a_suspected_leak_is_run_with_and_without_it(plan):
    whole, twin = plan().outline.datasets
    assert (whole.name, whole.twin, whole.summary.features) == ("d", "d-without", ("a", "b", "ward"))
    assert (twin.name, twin.twin_of, twin.summary.features) == ("d-without", "d", ("a", "b"))
    assert list(whole.summary.suspects) == list(twin.summary.left_out) == ["ward"]
    assert not twin.summary.suspects


@pytest.mark.parametrize("answer", [{"keep": "ward"}, {"drop": "ward"}, {"drop": ["a", "b"]}])
def test_there_is_no_twin_once_the_suspect_is_settled_or_where_no_feature_would_be_left(plan, answer):
    (dataset,) = plan(datasets={"d": DATA | answer}).outline.datasets
    assert dataset.twin is None


def test_a_twin_has_the_views_that_are_left(plan):
    dataset = DATA | {"views": {"late": ["ward"], "mixed": ["a", "ward"]}}
    learners = {name: {"type": "lda", "view": name} for name in dataset["views"]}
    panels = plan(datasets={"d": dataset}, learners=learners, resampling=["holdout"]).panels
    assert [{"late", "mixed"} & set(panel.models) for panel in panels] == [{"late", "mixed"}, {"mixed"}]


def test_a_twin_never_takes_the_place_of_another_dataset(plan):
    with pytest.raises(StudyError, match="'d-without' is needed"):
        plan(datasets={"d": DATA, "d-without": DATA | {"drop": "ward"}})
