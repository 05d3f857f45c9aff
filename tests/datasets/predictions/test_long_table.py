from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import ShuffleSplit, TimeSeriesSplit

from foldwise.datasets.predictions.long_table import export_frame
from foldwise.datasets.predictions.options import Options
from foldwise.datasets.predictions.outside import read_predictions
from foldwise.errors import StudyError
from foldwise.jobs.live_objects import without_objects
from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.records.panel import Panel
from foldwise.records.table import Factor
from foldwise.resampling.splits import make_splits
from foldwise.settings.datasets import Summary
from foldwise.settings.models import recipe
from foldwise.settings.outline import Judging, ModelOutline, SchemeOutline
from foldwise.settings.schemes import SCHEMES, Inference
from foldwise.statistics.evaluate import evaluate
from tests.statistics.panels import estimate, table_of

ROWS = 48
SMALL = {"folds": 3, "repeats": 2, "samples": 3, "column": "part"}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study(scheme, classes=2, rich=False, settings=None):
    """A table, its summary and a panel of real fits. A rich one has all that a study can set."""
    table = table_of(ROWS, classes, 2 if rich else None)
    rng, thirds = np.random.default_rng(1), (np.arange(ROWS) if table.groups is None else table.groups) % 3
    table = replace(
        table.with_features(table.x + table.y[:, None], table.columns),
        classes=("west", "=1+1", "a;-b")[:classes],
        file_rows=np.arange(ROWS) * 2,
        time=np.arange(ROWS, dtype=float) if table.groups is None else table.groups * 1.0,
        aside={"part": thirds * 1.0, "risk": 1 / (1 + np.exp(-table.y - rng.normal(size=ROWS)))},
        held_out=16 * SCHEMES[scheme].tests_outside,
        site=Factor("hospital", ("North", "NA", "East"), thirds),
    )
    judging = {"measure": "error" if classes else "mae", "positive": "west" if classes == 2 else None}
    if rich:
        sex = Factor("sex", ("m", "f"), rng.integers(2, size=ROWS))
        table = replace(table, weights=rng.uniform(0.5, 2, ROWS), subgroups=(sex,))
        judging |= {"alpha": 0.1, "margin": 0.2, "control": "knn", "seed": 7}
    if rich and classes == 2:
        judging |= {"measure": "cost", "costs": ((0, 4), (1, 0)), "priors": (0.2, 0.8), "measures": ("kappa",)}
    recipes = {"knn": recipe("knn"), "a;=1+1": recipe("lda" if classes else "linear"), "prior": recipe("prior")}
    recipes |= {"risk": recipe("column", column="risk")} if classes == 2 else {}
    if settings is None:
        settings = {key: value for key, value in SMALL.items() if key in SCHEMES[scheme].model_fields}
    if "splitter" in SCHEMES[scheme].model_fields:
        splitter = (
            TimeSeriesSplit(3) if SCHEMES[scheme].inference is Inference.FORWARD else ShuffleSplit(3, test_size=0.2)
        )
        (settings,) = without_objects({"resampling": {"cv": splitter}}, {})[0]["resampling"].values()
        del settings["type"]
    declared = SCHEMES[scheme](**settings)
    splits = make_splits(declared, table, 1)
    stored = {name: fit_splits(build(own), table, splits, 1, declared.needs_full_fit) for name, own in recipes.items()}
    models = tuple(
        ModelOutline(name=name, type=own.type, cost=len(name), rank=name != "prior") for name, own in recipes.items()
    )
    design = SchemeOutline(name="mine", type=scheme, settings=declared.model_dump())
    shared = (table.y, table.classes, table.groups, models, stored, table.weights, table.factors)
    summary = Summary(task="classification" if classes else "regression", target="y", rows=ROWS, features=())
    return table, summary, Panel("data", design, Judging(**judging), *shared)


def assert_the_same_tables(found, expected):
    found = evaluate(found)
    for name, own in evaluate(expected).items():
        if name != "timings":
            pd.testing.assert_frame_equal(found[name], own, obj=name)


@pytest.mark.parametrize(
    ("scheme", "classes", "rich"),
    [*((scheme, 2, True) for scheme in SCHEMES), *product(("nested", "bootstrap", "fixed"), (0, 3), [False])],
)
def test_a_shuffled_export_gives_the_studys_tables_under_every_scheme(read, scheme, classes, rich):
    table, summary, panel = study(scheme, classes, rich)
    order = {model.name: place for place, model in enumerate(panel.models)}
    lines = export_frame(table, summary, panel).sample(frac=1, random_state=0)
    outline, found = read(lines.sort_values("model", key=lambda names: names.map(order)))
    assert (outline.models, outline.schemes, outline.datasets[0].summary.findings) == (
        panel.models,
        (panel.scheme,),
        (),
    )
    assert_the_same_tables(found, panel)


@pytest.mark.parametrize(("scheme", "settings"), [("holdout", {}), ("kfold", {"folds": 2, "repeats": 5})])
def test_a_scheme_that_looks_like_another_is_not_taken_for_it(read, scheme, settings):
    table, summary, panel = study(scheme, settings=settings)
    assert_the_same_tables(read(export_frame(table, summary, panel))[1], panel)


def test_a_models_own_threshold_and_scores_that_only_rank_come_back(read):
    table, summary, panel = study("nested")
    own, every = panel.predictions, np.ones(12, bool)
    changed = {"knn": replace(own["knn"], has_threshold=every), "risk": replace(own["risk"], calibrated=~every)}
    changed["prior"] = replace(own["prior"], scores=own["prior"].scores * np.nan)
    panel = replace(panel, predictions=own | changed, judging=panel.judging.model_copy(update={"threshold": 0.15}))
    assert_the_same_tables(read(export_frame(table, summary, panel))[1], panel)


def test_every_line_of_a_nested_export_is_a_test_prediction():
    table, summary, panel = study("nested")
    lines = export_frame(table, summary, panel).query("model == 'knn'")
    assert (lines.truth != lines.predicted).mean() == pytest.approx(estimate(evaluate(panel), "knn", "error").value)


def test_options_override_the_exported_settings(read):
    judging = read(export_frame(*study("kfold", rich=True)), measure="auc", positive="=1+1")[1].judging
    assert (judging.measure, judging.positive, judging.margin, judging.alpha) == ("auc", "=1+1", None, 0.1)


def test_a_model_added_to_an_export_is_compared_on_the_test_predictions(read):
    lines = export_frame(*study("nested"))
    mine = lines.query("model == 'knn'").loc[:, :"n_train"].assign(model="mine")
    outline, panel = read(pd.concat([lines, mine]))
    assert (panel.scheme.type, outline.models[-1].type) == ("kfold", "outside")
    assert "'mine' came without" in outline.datasets[0].summary.findings[0].message
    tables = evaluate(panel)
    assert estimate(tables, "mine", "auc").value == estimate(tables, "knn", "auc").value


def test_an_export_with_a_repeat_removed_is_read_by_its_lines(read):
    _, panel = read(export_frame(*study("nested")).query("repeat == 0"))
    assert (panel.scheme.type, panel.scheme.settings) == ("kfold", {"folds": 3, "repeats": 1})


@pytest.mark.parametrize(
    ("right", "wrong"), [("}]}", ""), ('"kfold"', '"other"'), ('"foldwise":1', '"foldwise":2'), (":32.0", ':"x"')]
)
def test_damaged_details_are_refused_by_name(read, right, wrong):
    lines = export_frame(*study("kfold"))
    with pytest.raises(StudyError, match="'details' is damaged"):
        read(lines.assign(details=lines.details.str.replace(right, wrong)))


@pytest.mark.parametrize("rich", [False, True])
@pytest.mark.parametrize("scheme", ["holdout", "kfold", "five_by_two", "loo", "bootstrap", "forward"])
def test_without_details_the_splits_tell_the_scheme(read, scheme, rich):
    lines = export_frame(*study(scheme, rich=rich)).query("repeat >= 0").drop(columns="details")
    assert read(lines)[0].schemes[0].type == scheme


def test_an_export_of_the_first_release_gives_the_values_that_it_gave():
    outline, panel = read_predictions(Path(__file__).with_name("export_of_first_release.csv"), Options())
    assert (panel.scheme.type, panel.classes, outline.datasets[0].summary.groups) == ("kfold", ("=ill", "well"), 12)
    assert [model.name for model in outline.models if model.rank] == ["knn"]
    tables = evaluate(panel)
    values = [estimate(tables, "knn", measure).value for measure in ("error", "auc", "brier", "sensitivity")]
    assert values == pytest.approx([0.52083333, 0.49791667, 0.295, 0.41666667])
