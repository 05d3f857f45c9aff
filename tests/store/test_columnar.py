from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from foldwise.records.predictions import Predictions
from foldwise.records.table import Column, Factor, Table
from foldwise.store import columnar
from foldwise.store.files import DamagedFile, is_whole

SHAPES = st.one_of(hnp.array_shapes(min_side=0, max_side=4), st.sampled_from([(3,), (3, 2), (2500,), (3, 2, 500)]))
ARRAYS = hnp.arrays(st.sampled_from(["f8", "f4", "i8", "?"]).map(np.dtype), SHAPES)
TABLE = Table(
    x=np.asfortranarray([[1.5, 1], [np.nan, np.nan], [-2, 0]]),
    y=np.array([1, 0, 1]),
    columns=(Column("target"), Column("a.b", ("zebra", "ant", "unused"))),
    classes=("no", "yes"),
    groups=np.array([1, 1, 0]),
    group_names=("Łódź", ""),
    site=Factor("site", ("x", "y"), np.array([0, 1, 1])),
)


def assert_same(found, expected):
    assert type(found) is type(expected)
    if is_dataclass(expected):
        for field in fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, dict):
        assert list(found) == list(expected)
        for key in expected:
            assert_same(found[key], expected[key])
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(found, expected, strict=True)
    else:
        assert found == expected


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.dictionaries(st.text(max_size=4), ARRAYS, max_size=4))
def test_a_record_comes_back_whatever_arrays_its_fields_hold(tmp_path_factory, aside):
    path, table = tmp_path_factory.getbasetemp() / "table", Table(**vars(TABLE) | {"aside": aside})
    columnar.write_table(path, table)
    assert_same(columnar.read_table(path), table)


@pytest.mark.parametrize("shape", [(2500, 3), (4, 60)])
def test_a_long_table_and_a_wide_one_come_back_by_column(tmp_path, monkeypatch, shape):
    monkeypatch.setattr(columnar, "GROUP_VALUES", 1)
    monkeypatch.setattr(columnar, "WIDEST", 50)
    monkeypatch.setattr(columnar, "FOOTER_VALUES", 50)
    x = np.asfortranarray(np.random.default_rng(0).normal(size=shape))
    table = Table(x, x[:, 0].copy(), tuple(Column(f"c{j}") for j in range(shape[1])))
    columnar.write_table(tmp_path / "table", table)
    assert_same(found := columnar.read_table(tmp_path / "table"), table)
    assert found.x.flags.f_contiguous
    assert not found.x.flags.writeable


def test_pandas_opens_a_table_and_predictions_with_their_labels(tmp_path):
    columnar.write_table(tmp_path / "table", TABLE)
    assert pd.read_parquet(tmp_path / "table")["a.b"].fillna("gap").tolist() == ["ant", "gap", "zebra"]
    scores = np.array([[0.9, 0.1], [0.2, 0.8], [0.3, 0.7]])
    stored = Predictions.of(
        np.array([2, 0, 1]), scores, np.array([0, 1, 1]), np.array([1, 0, 2]), chosen=["é", "", "b"]
    )
    columnar.write_predictions(tmp_path / "block", stored, TABLE)
    assert_same(columnar.read_predictions(tmp_path / "block"), stored)
    frame = pd.read_parquet(tmp_path / "block")
    assert frame[["row", "fold", "truth", "predicted", "p_yes"]].to_numpy().tolist() == [
        [2, 0, "yes", "no", 0.1],
        [0, 2, "yes", "yes", 0.8],
        [1, 2, "no", "yes", 0.7],
    ]


def test_a_thousand_classes_of_mostly_zeros_take_little_room(tmp_path):
    labels = np.random.default_rng(0).integers(0, 1000, 2000)
    table = Table(np.zeros((2000, 1)), labels, (Column("a"),), tuple(map(str, range(1000))))
    stored = Predictions.of(np.arange(2000), np.eye(1000)[labels], labels, np.array([2000]))
    columnar.write_predictions(tmp_path / "block", stored, table)
    assert (tmp_path / "block").stat().st_size < stored.scores.nbytes / 50


def test_frames_keep_their_types_and_damage_is_noticed(tmp_path):
    mixed = pd.DataFrame(
        {"a": ["x", ""], "b": [1, 2], "c": [np.nan, 0.1], "d": pd.array([1, None]), "e": [True, False]}
    )
    frames = {"mixed": mixed, "empty": pd.DataFrame(columns=["a"])}
    columnar.write_frames(path := tmp_path / "frames", frames)
    for name, frame in columnar.read_frames(path).items():
        pd.testing.assert_frame_equal(frame, frames[name])
    whole = path.read_bytes()
    path.write_bytes(whole[:-1])
    assert not is_whole(path)
    path.write_bytes(whole[:50] + bytes([whole[50] ^ 1]) + whole[51:])
    with pytest.raises(DamagedFile):
        columnar.read_frames(path)
    columnar.write_frames(path, {})
    assert columnar.read_frames(path) == {}
