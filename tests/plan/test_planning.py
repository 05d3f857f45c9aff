import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.errors import StudyError
from foldwise.jobs.graph import Graph
from foldwise.jobs.session import Session
from foldwise.jobs.upkeep import Holdings
from foldwise.plan.cell_keys import block_bounds
from foldwise.settings.study import parse_study

DATA = {"path": "data.csv", "target": "y"}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plans")
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 3)), columns=["ac_1", "ac_2", "age [y]"])
    frame = frame.assign(y=["sick"] * 10 + ["well"] * 50, site=np.arange(60) % 4, fold=np.arange(60) % 3)
    (folder / "suite").mkdir()
    for name in ("data.csv", "suite/a.csv", "suite/b.csv.gz"):
        frame.to_csv(folder / name, index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        session = Session(1)
        base = {"datasets": {"d": DATA}, "learners": ["lda"], "ensembles": [], "references": []}
        yield lambda **sections: session.plan(parse_study(base | sections, Path.cwd(), "s", "s.yaml"))
        session.workers.close()


def test_a_rare_class_makes_auc_the_headline_and_costs_follow_the_positive_class(plan):
    dataset = DATA | {"costs": {"false_negative": 5}, "priors": {"sick": 0.01}}
    judging = plan(datasets={"d": dataset}).outline.datasets[0].judging
    assert (judging.measure, judging.positive) == ("auc", "sick")
    assert (judging.costs, judging.priors) == (((0, 5), (1, 0)), (0.01, 0.99))


def test_a_pattern_makes_a_dataset_of_each_file_and_equal_tables_share_their_cells(plan):
    made = plan(datasets={"suite": {"path": "suite/*.csv*", "target": "y"}}, resampling=["holdout"])
    assert [dataset.name for dataset in made.outline.datasets] == ["a", "b"]
    assert len(made.cells) == 2


def test_cells_that_make_no_sense_are_skipped_with_their_reason(plan):
    made = plan(
        learners=["linear"], ensembles={"fusion": {"over": ["lda"]}}, resampling=["holdout", "fixed", "forward"]
    )
    assert {(each.scheme, each.model, each.message) for each in made.problems if each.kind == "skipped"} == {
        ("fixed", "", "the dataset has no `test` file"),
        ("forward", "", "the dataset has no `time` column"),
        ("holdout", "linear", "linear does not do classification"),
        ("holdout", "fusion-lda", "fusion needs the dataset's `group`"),
    }


def test_an_analysis_is_not_run_on_a_few_single_rows(plan):
    made = plan(resampling=["loo", "kfold"], analyses=["noise"])
    assert not any(panel.analyses for panel in made.panels)
    assert any("list a scheme such as kfold first" in each.message for each in made.problems)


def test_a_view_holds_the_columns_that_its_patterns_match(plan):
    views = {"sound": ["ac_*"], "body": "age [y]"}
    made = plan(datasets={"d": DATA | {"views": views}}, learners={"lda": {"view": "sound"}, "knn": {"view": "body"}})
    assert {cell.recipe.columns for cell in made.cells} == {("ac_1", "ac_2"), ("age [y]",), None}


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"datasets": {"d": DATA | {"positive": "sik"}}}, "Did you mean 'sick'?"),
        ({"datasets": {"d": DATA | {"path": "none/*.csv"}}}, "no file matches"),
        ({"datasets": {"d": DATA | {"path": "dta.csv"}}}, "dta.csv does not exist"),
        ({"datasets": {"d": DATA | {"group": "site"}}, "resampling": {"given": {"column": "fold"}}}, "several folds"),
        ({"datasets": {"twonorm": {"rows": 20_001}}, "resampling": ["loo"]}, "Use `kfold`"),
        (
            {"datasets": {"twonorm": {"draws": 1000}}, "learners": {f"k{k}": {"type": "knn"} for k in range(200)}},
            "cells",
        ),
        ({"learners": {"lda": {"view": "sound"}}}, "no dataset has a view 'sound'"),
        ({"learners": {"mine": {"type": "absent.Model"}}}, "absent"),
        ({"learners": {"svm": {"type": "sklearn.svm.SVC", "params": {"kernl": "rbf"}}}}, "kernel"),
        ({"references": {"old": {"column": "age y"}}}, "age [y]"),
        ({"resampling": ["fixed"]}, "nothing can run"),
        ({"measure": "rmse"}, "is for regression"),
    ],
)
def test_what_the_data_cannot_support_is_refused_before_anything_runs(plan, sections, message):
    with pytest.raises(StudyError, match=re.escape(message)):
        plan(**sections)


def test_a_cluster_gets_cheap_cells_in_bundles_and_a_long_cell_in_pieces(plan):
    cheap = plan(learners={f"k{k}": {"type": "knn", "k": k} for k in range(1, 40)}, resampling=["kfold"])
    long = plan(datasets={"twonorm": {"rows": 20_000}}, ensembles={"forest": {"size": 5000}}, resampling=["kfold"])
    for made, fewest, most in ((cheap, 1, 1), (long, 5, 12)):
        graph = Graph(Holdings(made), nodes=100)
        jobs = [graph.job(path) for path in graph.job(made.panels[0].evaluation).inputs["predictions"]]
        assert fewest <= len(jobs) <= most
        assert sorted(call.output for job in jobs for call in job.calls) == sorted(made.panels[0].files())
        for job in jobs:
            assert job.minutes * 60 > sum(
                call.cell.seconds * (call.block.stop - call.block.start) for call in job.calls
            )


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 5000), st.floats(0, 1e4))
def test_blocks_cover_each_split_once(splits, seconds):
    bounds = block_bounds(splits, seconds)
    assert all(start < stop for start, stop in bounds)
    assert [split for each in bounds for split in range(*each)] == list(range(splits))


def test_predictions_that_would_dwarf_their_table_are_refused_before_any_fit(plan):
    x = np.random.default_rng(0).normal(size=(3000, 3))
    pd.DataFrame(x, columns=list("abc")).assign(y=[f"c{i % 300}" for i in range(3000)]).to_csv("many.csv", index=False)
    many = {"datasets": {"d": {"path": "many.csv", "target": "y"}}, "learners": ["lda", "knn", "tree", "stump"]}
    assert plan(**many, resampling={"kfold": {"repeats": 10}}).cells
    with pytest.raises(StudyError, match=r"225,000,000 probabilities \(1.8 GB\) for its 300 classes.*fewer repeats"):
        plan(**many, resampling={"nested": {"repeats": 10}})
