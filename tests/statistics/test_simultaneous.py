from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from foldwise.statistics.evaluate import evaluate
from foldwise.statistics.simultaneous import MODELS, JointErrors
from tests.statistics.panels import guessed_panel, table_of

pytestmark = pytest.mark.filterwarnings("error")


def independent(models):
    return JointErrors(np.eye(models), [f"m{index}" for index in range(models)], 1)


def test_all_pairs_of_independent_models_get_tukeys_bar():
    level = independent(8).family(*np.triu_indices(8, 1), two_sided=True).level(0.05)
    assert stats.norm.isf(level / 2) == pytest.approx(stats.studentized_range.isf(0.05, 8, 1e4) / 2**0.5, abs=0.04)


def test_one_model_against_nine_gets_dunnetts_bar():
    level = independent(10).family(np.zeros(9, int), np.arange(1, 10), two_sided=False).level(0.05)
    assert stats.norm.isf(level) == pytest.approx(2.42, abs=0.04)


def test_copies_of_a_model_raise_no_bar_and_very_many_models_get_bonferronis():
    copies = np.eye(2)[[0, 1, 1, 1, 1]]
    family = JointErrors(copies @ copies.T, list("abcde"), 1).family(*np.triu_indices(5, 1), two_sided=True)
    assert family.level(0.05) == pytest.approx(0.05, abs=0.005)
    many = independent(MODELS + 1).family(np.zeros(MODELS, int), np.arange(1, MODELS + 1), two_sided=False)
    assert many.level(0.05) == pytest.approx(0.05 / MODELS)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    scheme=st.sampled_from([("nested", {"repeats": 2}), ("holdout", {}), ("kfold", {}), ("five_by_two", {})]),
    group_size=st.sampled_from([None, 3]),
    skills=st.lists(st.floats(0.5, 2.5), min_size=2, max_size=5),
    alpha=st.sampled_from([0.001, 0.05, 0.2]),
    control=st.sampled_from([None, "m1"]),
    margin=st.sampled_from([None, 0.2]),
)
def test_verdicts_intervals_marks_and_the_shortlist_agree(scheme, group_size, skills, alpha, control, margin):
    table = table_of(150, 2, group_size)
    tables = evaluate(guessed_panel(table, *scheme, skills, alpha=alpha, control=control, margin=margin))
    pairs, listed = tables["comparisons"].dropna(subset="p"), tables["shortlist"].dropna(subset="p")
    differ = (pairs.low_adjusted > 0) | (pairs.high_adjusted < 0)
    assert (differ == (pairs.p_adjusted < alpha)).all()
    within = (pairs.measure == "error") & (np.maximum(-pairs.low_adjusted, pairs.high_adjusted) < (margin or 0))
    assert ((pairs.verdict == "equivalent") == within).all()
    assert (pairs.verdict.isin(["a", "b"]) == (differ & ~within)).all()
    assert list(tables["mcnemar"].verdict) == list(pairs.verdict[pairs.measure == "error"])

    assert (listed.on_shortlist == (listed.gap_low <= 0)).all()
    assert ((listed.gap_low <= listed.gap) & (listed.gap <= listed.gap_high)).all()
    assert listed.on_shortlist[listed.gap <= 0].all()
    decided = pairs[pairs.verdict.isin(["a", "b"])]
    losers = set(zip(decided.measure, decided.model_b.where(decided.verdict == "a", decided.model_a), strict=True))
    assert not losers & set(zip(listed.measure[listed.on_shortlist], listed.model[listed.on_shortlist], strict=True))


def test_the_order_of_the_models_changes_nothing():
    panel = guessed_panel(table_of(90), "nested", {"repeats": 2}, skills=(1, 1.2, 1.5, 2))
    forth, back = (evaluate(each) for each in (panel, replace(panel, models=panel.models[::-1])))
    p = [tables["shortlist"].set_index(["measure", "model"]).p.sort_index() for tables in (forth, back)]
    assert list(p[0]) == pytest.approx(list(p[1]), rel=1e-4)
    assert list(forth["choice"].honest_value) == pytest.approx(list(back["choice"].honest_value))
