"""Small seeded runs of `benchmarks.verdicts`. Each bound is loose, and one that a broken rule misses by far."""

import numpy as np
import pandas as pd

from benchmarks.verdicts import choices, summary, trial, worlds
from benchmarks.verdicts.studies import Study, learner
from foldwise.datasets.prepare import prepare
from foldwise.settings.datasets import Request


def seen_in(world, studies, measures, design="nested"):
    rows = [
        {"world": "", "study": seed} | row
        for seed in range(studies)
        for row in worlds.observe(world, design, seed, measures)
    ]
    return pd.DataFrame(rows).query("design == @design").astype({"value": float})


def test_equal_stumps_seldom_win_and_stay_on_the_shortlist():
    rates = seen_in(worlds.World(learners=("stump",)), 30, ("error", "sensitivity")).groupby(["what", "measure"]).value
    assert rates.mean()["false"].max() <= 0.07
    assert rates.mean()["kept"].min() >= 0.93


def test_one_repeat_of_nested_folds_holds_the_rate_too():
    seen = seen_in(worlds.World(learners=("stump", "tree")), 40, ("error", "f1"), "nested 5 × 1")
    assert seen.query("what == 'false'").value.mean() <= 0.06


def test_a_better_lda_is_found_and_its_interval_is_about_the_right_width():
    seen = seen_in(worlds.World(better=1.1, learners=("lda",)), 15, ("error",))
    intervals = summary.coverage(seen)
    assert seen.query("what == 'power'").value.mean() >= 0.78
    assert intervals.value.mean() >= 0.9
    assert intervals.width.mean() <= 1.35


def test_the_interval_of_f1_allows_for_the_luck_of_the_class_shares():
    seen = seen_in(worlds.World(shift=0, learners=("lda",)), 15, ("error", "f1"))
    assert summary.coverage(seen).query("measure == 'f1'").value.mean() >= 0.9


def test_equal_models_seldom_differ_in_f1_where_a_class_is_rare():
    seen = seen_in(worlds.World(shares=(0.85, 0.15), learners=("lda",)), 20, ("error", "f1"))
    assert seen.query("what == 'false' and measure == 'f1'").value.mean() <= 0.07


def test_the_honest_score_of_useless_models_is_chance():
    seen = pd.DataFrame([row for seed in range(4) for row in choices.useless("nested", seed)])
    means = seen.query("measure == 'error'").astype({"value": float}).groupby("what").value.mean()
    assert means["best score"] < 0.44 < 0.46 < means["honest score"] < 0.54


def test_a_small_draw_of_a_real_table_rules_out_a_stump_and_keeps_boosting():
    table = trial.draw(prepare(Request(type="spambase", group="none"))[0], 300, seed=0)
    models = {name: (learner(name), table) for name in ("stump", "naive_bayes", "adaboost-stump")}
    kept = Study(models, "nested", 0, ("error",)).verdicts("error").shortlist.kept
    assert list(np.isin(["stump", "adaboost-stump"], kept)) == [False, True]
