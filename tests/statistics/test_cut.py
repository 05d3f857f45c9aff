from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef

from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.resampling.splits import make_splits
from foldwise.settings.measures import ONE_SIDED
from foldwise.settings.models import recipe
from foldwise.settings.outline import ModelOutline
from foldwise.settings.schemes import SCHEMES
from foldwise.statistics.comparisons import compare
from foldwise.statistics.cut import cut_variance
from foldwise.statistics.design import Design
from foldwise.statistics.measured import measure_all
from foldwise.statistics.replicates import Replicates
from foldwise.statistics.resample_result import ResampleResult
from tests.statistics.panels import panel_of, table_of


def results(scheme, learner="stump", seed=0, rows=150, classes=2):
    """Two equally good models: one learner on two blocks of features that are drawn alike."""
    table, rng = table_of(rows, classes, seed=seed), np.random.default_rng([seed, 1])
    splits = list(make_splits(SCHEMES[scheme](), table, seed))
    blocks = {name: rng.normal(size=(rows, 3)) + 0.5 * table.y[:, None] for name in "ab"}
    predictions = {
        name: fit_splits(build(recipe(learner)), table.with_features(x, table.columns), splits, seed)
        for name, x in blocks.items()
    }
    panel = panel_of(table, predictions, scheme)
    design = Design.of(panel)
    return [ResampleResult(name, panel, design, Replicates.of(design, seed)) for name in predictions]


@pytest.mark.parametrize(("scheme", "hidden", "trained_on"), [("kfold", 1 - 1 / 9, 135), ("holdout", 4, 100)])
def test_the_variance_is_that_of_the_documented_formula(scheme, hidden, trained_on):
    model = results(scheme)[0]
    y, labels, p, split = model.tested.y, model.tested.labels, model.tested.scores[:, 1], model.tested.split
    pairs = [(i, j) for i, j in permutations(range(len(y)), 2) if split[i] == split[j]]
    steps = np.sqrt(np.mean([(p[i] == p[j]) * 4 * p[i] * (1 - p[i]) for i, j in pairs]))
    evidence = 1 + trained_on * matthews_corrcoef(y, labels) ** 2
    both_labels = np.mean([len(set(labels[split == each])) == 2 for each in set(split)])
    wander = hidden * both_labels * (0.01 / evidence + 0.2 * steps / evidence ** (2 / 3))
    # The classes are of one size, so each moves by the same share of itself.
    positives, called, hits = y.sum(), labels.sum(), (y & labels).sum()
    slopes = {"sensitivity": 1, "specificity": 1, "ppv": positives * (called - 2 * hits) / called**2}
    for name, slope in slopes.items():
        assert cut_variance(name, model) == pytest.approx(wander * slope**2, rel=1e-4)


def test_nothing_is_added_where_no_cut_was_drawn_by_chance_or_the_splits_show_it():
    drawn = results("holdout")[0]
    fixed = replace(drawn, design=replace(drawn.design, is_holdout=False))
    for model in (fixed, results("five_by_two")[0], results("kfold", "prior")[0], results("kfold", classes=3)[0]):
        assert [cut_variance(name, model) for name in ONE_SIDED] == [0] * 5
    assert cut_variance("error", drawn) == 0 < cut_variance("f1", drawn)


@pytest.mark.parametrize("scheme", ["holdout", "kfold"])
def test_equally_good_stumps_seldom_differ_in_sensitivity(scheme):
    wins = []
    for seed in range(60):
        models = results(scheme, seed=seed, rows=600)
        measured = {model.name: measure_all(model, ["sensitivity"])["sensitivity"] for model in models}
        without = {name: replace(own, cut=0.0) for name, own in measured.items()}
        tests = (
            compare("sensitivity", each, None, models[0].design, models[0].panel.judging)
            for each in (measured, without)
        )
        wins.append([test.outcome.p[0] < 0.05 for test in tests])
    guarded, unguarded = np.mean(wins, axis=0)
    assert guarded <= 0.09
    assert unguarded > 0.2


def with_model(result, kind, **changes):
    stored = replace(result.stored, **changes)
    panel = replace(result.panel, models=(ModelOutline(name="a", type=kind),), predictions={"a": stored})
    return replace(result, panel=panel)


def test_bare_labels_get_the_allowance_of_the_stump_that_they_may_be():
    stump = results("kfold", rows=600)[0]
    ones = np.eye(2)[stump.stored.labels]
    for given in ({"scores": ones, "calibrated": np.zeros(10, bool)}, {"scores": ones * np.nan}):
        found = cut_variance("sensitivity", with_model(stump, "outside", **given))
        assert found == pytest.approx(cut_variance("sensitivity", stump), rel=0.1)
    assert cut_variance("sensitivity", with_model(stump, "outside", scores=ones)) < found / 10


def test_a_column_of_probabilities_has_no_luck_of_the_cut():
    stump = results("kfold")[0]
    assert cut_variance("sensitivity", with_model(stump, "column")) == 0
    assert cut_variance("sensitivity", with_model(stump, "column", calibrated=np.zeros(10, bool))) > 0
