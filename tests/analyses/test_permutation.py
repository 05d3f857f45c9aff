from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.permutation import rejections
from foldwise.analyses.permutation import Shuffle, permutation
from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import recipe
from foldwise.settings.schemes import KFold
from foldwise.statistics.permutation import permutation_test
from tests.made_tables import blobs, table_of

TABLE = table_of(*blobs(60, 2, gap=3))
SPLITS = make_splits(KFold(folds=3, repeats=2), TABLE, 1)


def rounds(numbers):
    return permutation(build(recipe("lda")), TABLE, SPLITS, 1, numbers)["permuted"]


def test_a_clear_signal_beats_every_shuffle():
    found = permutation_test(pd.DataFrame(rounds(range(20))).assign(model="lda"), "d", "error").iloc[0]
    own = fit_splits(build(recipe("lda")), TABLE, SPLITS[:3], 1)
    assert found.value == pytest.approx(np.mean(own.labels != TABLE.y[own.rows]))
    assert (found.p, found.permutations, found.chance) == (0.05, 19, pytest.approx(0.5, abs=0.05))


def test_the_rounds_are_the_same_however_they_are_cut():
    assert rounds(range(2)) + rounds(range(2, 5)) == rounds(range(5))


def test_the_adjusted_p_allows_for_the_other_models_and_ties_count_against():
    values = {"a": [4, 1, 2, 3], "b": [1, 4, 2, 3], "flat": [2, 2, 2, 2]}
    rows = [(model, j, "auc", value) for model, own in values.items() for j, value in enumerate(own)]
    found = permutation_test(pd.DataFrame(rows, columns=["model", "round", "measure", "value"]), "d", "f1")
    assert (list(found.measure), list(found.p), list(found.p_adjusted)) == (["auc"] * 3, [0.25, 1, 1], [0.5, 1, 1])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(0, 7), min_size=1, max_size=40))
def test_each_group_gets_the_rows_of_one_other_group(groups):
    groups = np.array(groups)
    shuffle = Shuffle.of(table_of(groups[:, None], groups, groups=groups), np.arange(len(groups)))
    pairs = set(zip(groups[shuffle.rows], groups[shuffle.draw(np.random.default_rng(0))], strict=True))
    assert sorted(own for own, _ in pairs) == sorted(donor for _, donor in pairs) == sorted(set(groups))


def test_a_series_is_only_shifted():
    time = np.random.default_rng(0).permutation(60) * 1.0
    shuffle = Shuffle.of(replace(TABLE, time=time), np.arange(60))
    (shift,) = set((time[shuffle.draw(np.random.default_rng(1))] - time[shuffle.rows]) % 60)
    assert shift > 0


def test_groups_without_signal_are_seldom_taken_for_it():
    found = rejections("groups with one label", studies=30, seed=3, permutations=19)
    assert found["false"] <= 0.14
    assert found["power"] > 0.5
