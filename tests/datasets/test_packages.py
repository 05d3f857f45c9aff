"""Files of SPSS, Stata, SAS and R."""

import datetime
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from foldwise.datasets.prepare import prepare
from foldwise.errors import StudyError
from foldwise.settings.datasets import Request

R = Path(__file__).parent / "r"
FRAME = pd.DataFrame(
    {
        "age": [34.0, 99, 51, 29, 45, 62],
        "pain": [1.0, 2, 2, 1, 3, 1],
        "seen": [datetime.date(1970, 1, day) for day in (2, 3, 4, 5, 6, 2)],
        "y": [1.0, 1, 0, 1, 0, 1],
    }
)
LABELS = {"age": {99: "oldest"}, "pain": {1: "mild", 2: "très fort", 3: "refused"}, "y": {0: "alive", 1: "dead"}}


def columns_of(table):
    return {
        column.name: [
            None if np.isnan(value) else column.levels[int(value)] if column.levels else value
            for value in table.x[:, j]
        ]
        for j, column in enumerate(table.columns)
    }


def read(path, **request):
    return prepare(Request(**{"path": str(path), "target": "y"} | request))


@pytest.mark.parametrize(
    ("write", "options"),
    [
        (pyreadstat.write_sav, {}),
        (pyreadstat.write_sav, {"compress": True}),
        (pyreadstat.write_dta, {}),
        (pyreadstat.write_dta, {"version": 14}),
    ],
)
def test_value_labels_name_the_categories_and_one_stays_positive(tmp_path, write, options):
    write(FRAME, tmp_path / "data", variable_value_labels=LABELS, **options)
    table, summary = read(tmp_path / "data")
    assert columns_of(table) == {
        "age": FRAME.age.tolist(),
        "pain": ["mild", "très fort", "très fort", "mild", "refused", "mild"],
        "seen": [1, 2, 3, 4, 5, 1],
    }
    assert (summary.classes, summary.class_counts, summary.positive) == (("alive", "dead"), (2, 4), "dead")


def test_what_spss_and_stata_declare_missing_is_missing(tmp_path):
    ranges = {"age": [{"lo": 90, "hi": 99}], "pain": [3]}
    pyreadstat.write_sav(FRAME, tmp_path / "spss", variable_value_labels=LABELS, missing_ranges=ranges)
    tagged = FRAME.assign(age=[34.0, "a", 51.0, 29.0, 45.0, 62.0], pain=[1.0, 2.0, 2.0, 1.0, "b", 1.0])
    pyreadstat.write_dta(tagged, tmp_path / "stata", missing_user_values={"age": ["a"], "pain": ["b"]})
    for name in ("spss", "stata"):
        assert np.argwhere(np.isnan(read(tmp_path / name)[0].x)).tolist() == [[1, 0], [4, 1]]


@pytest.mark.parametrize(
    "write",
    [
        pyreadstat.write_xport,
        pyreadstat.write_por,
        lambda frame, path: pyreadstat.write_xport(frame, path, file_format_version=5),
        lambda frame, path: frame.to_stata(path, write_index=False, version=114),
    ],
)
def test_transport_and_older_files_are_read(tmp_path, write):
    write(FRAME.drop(columns="seen"), tmp_path / "data")
    table, _ = read(tmp_path / "data")
    assert (table.x.tolist(), table.y.tolist()) == (FRAME[["age", "pain"]].to_numpy().tolist(), FRAME.y.tolist())


def test_a_sas_catalog_gives_the_labels_of_a_columns_format(tmp_path, monkeypatch):
    pyreadstat.write_xport(FRAME, tmp_path / "data", variable_format={"pain": "PAIN."})
    catalog = SimpleNamespace(value_labels={"PAIN": LABELS["pain"]})  # Only SAS itself writes catalogs.
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda path: (None, catalog))
    assert read(tmp_path / "data", catalog="/formats.sas7bcat")[0].columns[1].levels == ("mild", "refused", "très fort")


@pytest.mark.parametrize(("file", "sheet"), [("visits.rds", None), ("tibble.rds", None), ("both.RData", "visits")])
def test_r_columns_keep_their_types_labels_and_gaps(file, sheet):
    assert columns_of(read(R / file, sheet=sheet)[0]) == {
        "age": [34, None, 51, 29],
        "city": ["Paris", "Zürich", None, "Paris"],
        "note": ["up", None, "down", "up"],
        "pain": ["mild", "severe", None, "mild"],
        "scaled": [-1, 0, 1, 0],
        "seen": [1, 3, None, 2],
        "smokes": ["True", "False", None, "True"],
        "stay": [60_000, 120_000, None, 30_000],
        "woke": [0.25, None, 0.5, 0.75],
    }


def test_an_r_matrix_has_its_names(save):
    labels = save("id,y\ns4,b\ns3,a\ns2,b\ns1,a\n")
    table, _ = read(R / "both.RData", sheet="counts", transpose=True, labels=labels)
    assert (columns_of(table), table.y.tolist()) == ({"EGFR": [1, 2, 9, 8], "TP53": [5, 7, 3, 4]}, [0, 1, 0, 1])


@pytest.mark.parametrize(
    ("file", "message"), [("both.RData", "'visits', 'counts'.*--sheet"), ("list.rds", "no data frame")]
)
def test_an_r_file_without_one_table_says_so(file, message):
    with pytest.raises(StudyError, match=message):
        read(R / file)


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta, None])
def test_a_cut_file_is_refused_by_name(tmp_path, save, write):
    if write:
        write(FRAME, tmp_path / "whole")
    content = (tmp_path / "whole").read_bytes()[:300] if write else b"X\n\0\0\0\3\0\4\1"
    with pytest.raises(StudyError, match=r"cut\.bin cannot be read"):
        read(save(content, "cut.bin"))
