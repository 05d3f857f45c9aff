from dataclasses import replace

import numpy as np
import pytest
from sklearn import model_selection as sk

from foldwise.errors import StudyError
from foldwise.jobs.live_objects import without_objects
from foldwise.resampling.splits import make_splits
from foldwise.settings.datasets import Summary
from foldwise.settings.schemes import SCHEMES
from tests.made_tables import blobs, table_of

X, Y = blobs(60, 2)
TABLE = table_of(X, Y)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scheme_of(splitter):
    (settings,) = without_objects({"resampling": {"cv": splitter}}, {})[0]["resampling"].values()
    return SCHEMES[settings.pop("type")](**settings)


def pairs(splitter, table=TABLE, seed=1):
    return [(each.train.rows.tolist(), each.test.tolist()) for each in make_splits(scheme_of(splitter), table, seed)]


def own_pairs(splits):
    return [(sorted(train), sorted(test)) for train, test in splits]


@pytest.mark.parametrize(
    ("splitter", "folds", "repeats"),
    [
        (sk.KFold(3), 3, 1),
        (sk.RepeatedStratifiedKFold(n_splits=4, n_repeats=2, random_state=0), 4, 2),
        (sk.ShuffleSplit(5, train_size=20, test_size=9, random_state=0), 1, 5),
        (sk.TimeSeriesSplit(3, gap=2), 3, 1),
        (sk.PredefinedSplit(np.arange(60) % 4 - 1), 3, 1),
        (list(sk.KFold(4).split(X)), 4, 1),
        (list(sk.ShuffleSplit(2, test_size=40, random_state=0).split(X)), 1, 2),
    ],
)
def test_its_splits_are_used_as_they_are(splitter, folds, repeats):
    assert pairs(splitter) == own_pairs(sk.check_cv(splitter).split(X, Y))
    assert (scheme_of(splitter).folds, scheme_of(splitter).repeats) == (folds, repeats)


def test_a_splitter_without_a_seed_follows_the_studys():
    splitter = sk.KFold(3, shuffle=True)
    assert pairs(splitter) == pairs(splitter) != pairs(splitter, seed=2)


@pytest.mark.parametrize("prefix", ["", "p"])
def test_a_splitter_of_groups_gets_them(prefix):
    names, codes = [f"{prefix}{i}" for i in range(20)], np.arange(60) % 20
    table = replace(TABLE, groups=codes, group_names=tuple(names))
    column = np.array(names)[codes] if prefix else codes
    assert pairs(sk.GroupKFold(4), table) == own_pairs(sk.GroupKFold(4).split(X, Y, column))


def test_no_fit_sees_the_copy_of_a_test_row():
    copies = np.minimum(np.arange(60), np.arange(60) % 50)
    for (train, test), (_, own_test) in zip(
        pairs(sk.KFold(3), replace(TABLE, groups=copies)), sk.KFold(3).split(X), strict=True
    ):
        assert test == own_test.tolist()
        assert train == [row for row in range(60) if copies[row] not in copies[test]]


def test_a_splitter_that_would_part_named_groups_or_lacks_them_is_refused():
    plain = Summary(task="classification", target="y", rows=60, features=("x",))
    grouped = plain.model_copy(update={"group": "patient", "groups": 20})
    assert "Use GroupKFold" in scheme_of(sk.StratifiedKFold()).lacks(grouped, 0)
    assert "needs the dataset's `group`" in scheme_of(sk.GroupKFold()).lacks(plain, 0)
    assert scheme_of(sk.GroupShuffleSplit()).lacks(grouped, 0) is None


def test_row_numbers_count_the_rows_that_have_no_target():
    table = replace(TABLE, file_rows=np.arange(60) + 2)
    assert pairs([(range(5), [10, 11])], table) == [([0, 1, 2], [8, 9])]
    with pytest.raises(StudyError, match="name row 60"):
        pairs([([0], [60])])


def test_a_time_series_is_split_in_the_order_of_its_time():
    for train, test in pairs(sk.TimeSeriesSplit(3), replace(TABLE, time=-np.arange(60.0))):
        assert min(train) > max(test)
