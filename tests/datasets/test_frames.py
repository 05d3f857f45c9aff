from decimal import Decimal

import numpy as np
import pandas as pd

from foldwise.datasets.reading.any_format import read_sheet
from foldwise.datasets.reading.dataframes import write_frame


def written(frame, tmp_path):
    write_frame(frame, tmp_path / "frame")
    return (tmp_path / "frame").read_bytes()


def test_every_kind_of_column_is_read(load, tmp_path, said):
    columns = {
        "category": pd.Categorical([10, 2, None]),
        "day": pd.to_datetime(["1970-01-02", None, "1970-01-03"]).tz_localize("UTC"),
        "decimal": [Decimal("1.5"), Decimal("2.5"), None],
        "flag": pd.array([True, None, False]),
        "interval": pd.cut([1, 2, 3], [0, 1, 3]),
        "lists": [[1], [2], []],
        "mixed": [1.5, "n/a", "2"],
        "nothing": [None] * 3,
        "sparse": pd.arrays.SparseArray([0, 0, 3]),
        "span": pd.to_timedelta([1, 2, None], "s"),
        "y": [True, False, True],
    }
    table, summary = load(written(pd.DataFrame(columns), tmp_path))
    nan = np.nan
    expected = [
        [1, 0, nan],
        [1, nan, 2],
        [1.5, 2.5, nan],
        [1, nan, 0],
        [0, 1, 1],
        [1.5, nan, 2],
        [1e3, 2e3, nan],
        [0, 0, 3],
    ]
    assert np.array_equal(table.x.T, expected, equal_nan=True)
    assert (table.classes, table.columns[0].levels) == (("False", "True"), ("2", "10"))
    assert "'lists'" in said(summary, "warning")


def test_names_become_distinct_text_and_a_named_index_a_column(tmp_path):
    frame = pd.DataFrame(np.eye(4), columns=[0, "a", "a", ("b", 1)], index=pd.Index(list("ppqq"), name="who"))
    written(frame, tmp_path)
    assert list(read_sheet(tmp_path / "frame").columns) == ["who", "0", "a", "a (2)", "b 1"]


def test_the_same_content_gives_the_same_bytes(noise, tmp_path):
    frame = noise()
    pieced = pd.concat([frame[:50], frame[50:].reset_index(drop=True)])
    assert written(frame, tmp_path) == written(pieced, tmp_path)
