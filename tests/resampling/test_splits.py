import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.records.sample import FULL_FIT, Sample
from foldwise.records.table import Column, Factor, Table
from foldwise.resampling.inner import inner_splits
from foldwise.resampling.splits import make_splits
from foldwise.settings.schemes import SCHEMES, Bootstrap, Forward, Given, Holdout, KFold

quick = settings(derandomize=True, max_examples=25, deadline=None)


def table_of(y, classes=None, **more):
    y = np.asarray(y)
    return Table(np.zeros((len(y), 1)), y, (Column("x"),), classes or tuple("abcdefg"[: y.max() + 1]), **more)


@pytest.mark.parametrize("name", sorted(set(SCHEMES) - {"fixed", "splitter", "forward_splitter"}))
@quick
@given(seed=st.integers(0, 1000), grouped=st.booleans())
def test_every_scheme_keeps_groups_apart_and_leaves_the_outside_test_set_alone(name, seed, grouped):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.r_[np.arange(20), rng.integers(0, 20, 45)]) if grouped else np.arange(65)
    table = table_of(
        rng.integers(0, 3, 65),
        groups=groups if grouped else None,
        time=rng.permutation(65) * 1.0,
        aside={"f": groups % 4.0},
        site=Factor("site", tuple("abc"), groups % 3),
        held_out=5,
    )
    scheme = Given(column="f") if name == "given" else SCHEMES[name]()
    splits = [split for split in make_splits(scheme, table, seed) if split.repeat != FULL_FIT]
    assert len(splits) == scheme.count({"given": 4, "sites": 3}.get(name, len(set(groups[:60]))))
    for split in splits:
        assert len(split.test) and len(split.train)
        assert not set(groups[split.test]) & set(groups[split.train.rows])
        assert max(split.test.max(), split.train.rows.max()) < 60


@quick
@given(counts=st.lists(st.integers(1, 40), min_size=2, max_size=5), folds=st.integers(2, 7))
def test_folds_partition_the_rows_and_share_each_class_evenly(counts, folds):
    y = np.random.default_rng(0).permutation(np.repeat(np.arange(len(counts)), np.add(counts, 3)))
    tests = [split.test for split in make_splits(KFold(folds=folds), table_of(y), 1)]
    assert sorted(np.concatenate(tests)) == list(range(len(y)))
    assert np.ptp([np.bincount(y[test], minlength=len(counts)) for test in tests], axis=0).max() <= 1


def test_nested_folds_are_those_of_kfold_and_then_each_pair_of_them():
    table = table_of(np.arange(50) % 2)
    plain = list(make_splits(KFold(folds=4, repeats=2), table, 1))
    splits = list(make_splits(SCHEMES["nested"](folds=4, repeats=2), table, 1))
    assert [split.is_scored for split in splits] == [True] * 8 + [False] * 12
    assert [list(split.test) for split in splits[:8]] == [list(split.test) for split in plain]
    pairs = {(a.repeat, frozenset([*a.test, *b.test])) for a in plain for b in plain if a.repeat == b.repeat and a != b}
    assert {(split.repeat, frozenset(split.test)) for split in splits[8:]} == pairs
    assert len({(split.repeat, split.fold) for split in splits}) == 20


def test_holdout_tests_the_asked_share_of_each_class_and_every_row_equally_often():
    y = np.repeat([0, 1], [80, 20])
    tests = [split.test for split in make_splits(Holdout(test=0.25, repeats=800), table_of(y), 1)]
    assert {tuple(np.bincount(y[test])) for test in tests} == {(20, 5)}
    assert np.bincount(np.concatenate(tests)) / 800 == pytest.approx(0.25, abs=0.06)


def test_repeats_differ_even_where_all_groups_differ_in_size():
    groups = np.repeat(np.arange(12), np.arange(1, 13))
    splits = make_splits(KFold(folds=3, repeats=4), table_of(groups % 2, groups=groups), 1)
    assert len({tuple(split.test) for split in splits}) > 6


def test_splits_do_not_depend_on_the_order_of_the_class_names():
    y = np.random.default_rng(0).integers(0, 3, 50)
    one, other = (make_splits(KFold(), table_of(labels), 1) for labels in (y, 2 - y))
    assert [list(split.test) for split in one] == [list(split.test) for split in other]


def test_a_bootstrap_sample_omits_a_share_of_one_over_e_and_the_full_fit_comes_last():
    *drawn, full = make_splits(Bootstrap(samples=200), table_of(np.r_[np.arange(199) % 2, 2]), 1)
    assert {split.train.size for split in drawn} == {200}
    assert np.mean([len(split.test) for split in drawn]) / 200 == pytest.approx(np.exp(-1), abs=0.01)
    assert len(set(np.concatenate([split.test for split in drawn]))) == 200
    assert (full.repeat, len(full.train), len(full.test)) == (FULL_FIT, 200, 200)


@quick
@given(st.lists(st.integers(0, 8), min_size=0, max_size=60))
def test_forward_trains_only_on_the_past_however_the_times_tie(ties):
    time = np.array([*range(6), *ties], float)
    splits = make_splits(Forward(folds=5), table_of(np.arange(len(time)) % 2, time=time), 1)
    assert len(splits) == 5
    assert all(time[split.train.rows].max() < time[split.test].min() for split in splits)


def test_given_folds_keep_a_test_rows_copy_out_of_the_fit():
    table = table_of([0, 1, 0, 1], groups=np.array([0, 1, 0, 2]), aside={"f": np.array([0.0, 0, 1, 1])})
    first = make_splits(Given(column="f"), table, 1)[0]
    assert (list(first.test), list(first.train.rows)) == ([0, 1], [3])


def test_inner_splits_keep_the_copies_of_a_row_together():
    sample = Sample.of(np.random.default_rng(0).integers(0, 40, 40))
    splits = inner_splits(table_of(np.arange(40) % 2), sample, 5, 1)
    assert sorted(np.concatenate([split.test for split in splits])) == list(sample.rows)
    for split in splits:
        assert split.train.size + sample.counts[np.isin(sample.rows, split.test)].sum() == 40
    assert inner_splits(table_of([0, 1]), Sample.of(np.array([1, 1])), 5, 1) == []


@pytest.mark.parametrize("scheme", [KFold(folds=3), Bootstrap(samples=3), Holdout(), Forward(folds=2)])
def test_every_training_sample_carries_the_case_weights_once(scheme):
    weights = np.random.default_rng(0).uniform(1, 50, 60)
    table = table_of(np.arange(60) % 2, time=np.arange(60.0), weights=weights)
    for split in make_splits(scheme, table, 1):
        for sample in (split.train, *(inner.train for inner in inner_splits(table, split.train, 3, 1))):
            wanted = weights[sample.rows] / np.average(weights[sample.rows], weights=sample.counts)
            assert sample.weights == pytest.approx(wanted)
