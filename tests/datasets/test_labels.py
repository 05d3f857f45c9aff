"""`transpose` and `labels`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from foldwise.errors import StudyError

X = [[5, 1.5], [7, 2.5], [3, 9.5], [4, 8.5]]
LABELS = "sample,y\nS-3,a\nS-1,a\nS-4,b\nS-2,b\n"
BODY = "EGFR,5,7,3,4\nTP53,1.5,2.5,9.5,8.5\n"
WIDE = "gene,S-1,S-2,S-3,S-4\n" + BODY
TRANSPOSED = {
    "plain": WIDE,
    "tabs": WIDE.replace(",", "\t"),
    "no corner": WIDE.removeprefix("gene"),
    "R's short header": WIDE.removeprefix("gene,"),
    "R's spelling": WIDE.replace("S-", "S."),
    "other case": WIDE.lower(),
    "comment": "# Program: counts v2\n" + WIDE,
    "gene numbers": WIDE.replace("EGFR", "1956").replace("TP53", "7157"),
    "no feature names": "S-1,S-2,S-3,S-4\n5,7,3,4\n1.5,2.5,9.5,8.5\n",
    "descriptions": "gene,about,S-1,S-2,S-3,S-4\nEGFR,receptor,5,7,3,4\nTP53,guardian,1.5,2.5,9.5,8.5\n",
    "lengths": "gene,Length,S-1,S-2,S-3,S-4\nEGFR,900,5,7,3,4\nTP53,700,1.5,2.5,9.5,8.5\n",
    "decimal commas": WIDE.replace(",", ";").replace(".", ","),
    "Parquet": pd.DataFrame(np.transpose(X), pd.Index(["EGFR", "TP53"], name="gene"), ["S-1", "S-2", "S-3", "S-4"])
    .reset_index()
    .to_parquet(),
}


@pytest.mark.parametrize("name", TRANSPOSED)
def test_samples_in_columns_are_joined_to_their_labels_by_name(load, save, name):
    table, _ = load(TRANSPOSED[name], transpose=True, labels=save(LABELS, "labels.csv"))
    assert (table.x.tolist(), table.y.tolist()) == (X, [0, 1, 0, 1])


@pytest.mark.parametrize("header", ["gene,1,2,3,4\n", ",X1,X2,X3,X4\n", "id,001,002,003,004\n"])
def test_samples_may_be_named_by_numbers(load, save, header):
    table, _ = load(header + BODY, transpose=True, labels=save(LABELS.replace("S-", ""), "labels.csv"))
    assert (table.x.tolist(), table.y.tolist()) == (X, [0, 1, 0, 1])


@pytest.mark.parametrize(
    "content", [WIDE + "y,a,b,a,b\n", "y,a,b,a,b\n" + BODY, WIDE.replace("\n", "\ny,a,b,a,b\n", 1)]
)
def test_the_target_may_be_a_row(load, content):
    table, _ = load(content, transpose=True)
    assert (table.x.tolist(), table.y.tolist()) == (X, [0, 1, 0, 1])


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.permutations(range(8)), st.sampled_from(["name", "id", "Patient"]))
def test_names_win_over_each_files_own_row_numbers(load, save, order, key):
    frame = pd.DataFrame({"x": np.arange(8) / 7, "name": [f"p{i}" for i in range(8)], "y": list("aabbabab")})
    labels = frame.iloc[order][["y", "name"]].reset_index(drop=True).rename(columns={"name": key})
    table, _ = load(frame[["x", "name"]].to_csv(), labels=save(labels.to_csv(), "labels.csv"))
    assert [table.classes[code] for code in table.y] == frame.y.tolist()


def test_one_label_serves_all_of_a_patients_rows_and_brings_its_other_columns(load, save):
    labels = save("patient,ward,y\n2,north,b\n1,south,a\n3,south,b\n9,west,a\n", "labels.csv")
    table, summary = load("patient,x\n1,.5\n2,.25\n1,.75\n3,.1\n", labels=labels, group="patient")
    assert (table.y.tolist(), summary.features, table.groups.tolist()) == ([0, 1, 0, 1], ("ward", "x"), [0, 1, 0, 2])


def test_a_sample_without_a_label_is_left_out_and_named(load, save, said):
    table, summary = load(WIDE, transpose=True, labels=save(LABELS.replace("S-3,a\n", ""), "labels.csv"))
    assert table.x.tolist() == [X[0], X[1], X[3]]
    assert "no row for 'S-3'" in said(summary, "warning")


def test_an_old_target_in_the_data_is_no_feature(load, save):
    content = "sample,x,Y\nS-1,.5,b\nS-2,.1,b\nS-3,.2,a\nS-4,.7,a\n"
    table, summary = load(content, labels=save(LABELS, "labels.csv"))
    assert (summary.features, table.y.tolist()) == (("x",), [0, 1, 0, 1])


@pytest.mark.parametrize(("labels", "target"), [("y\na\nb\na\nb\n", "y"), ("0\n1\n0\n1\n", None)])
def test_files_that_name_no_sample_are_joined_by_position(load, save, said, labels, target):
    table, summary = load(pd.DataFrame(X, columns=["u", "v"]), labels=save(labels, "labels.csv"), target=target)
    assert (table.x.tolist(), table.y.tolist()) == (X, [0, 1, 0, 1])
    assert "by position" in said(summary)


def test_a_test_file_is_turned_and_labelled_too(load, save):
    labels, test = save(LABELS + "T-1,b\nT-2,a\n", "labels.csv"), save("gene,T-2,T-1\nTP53,.5,.7\nEGFR,1,2\n", "test")
    table, _ = load(WIDE, transpose=True, labels=labels, test=test)
    assert (table.x[4:].tolist(), table.y[4:].tolist()) == ([[1, 0.5], [2, 0.7]], [0, 1])


@pytest.mark.parametrize(
    ("content", "labels", "transpose", "message"),
    [
        (WIDE, LABELS.replace("S-", "P"), True, "Too few samples' names.*'S-1'.*'P3'"),
        (WIDE, "y\na\nb\na\nb\n", True, r"labels\.csv has none"),
        ("u,v\n5,1.5\n7,2.5\n3,9.5\n4,8.5\n", LABELS, False, r"data\.csv has none"),
        ("u,v\n5,1.5\n7,2.5\n3,9.5\n", "y\na\nb\na\nb\n", False, "3 samples and labels.csv has 4"),
        (WIDE, LABELS + "S-1,b\n", True, "several rows for 'S-1', which differ in 'y'"),
        (WIDE, LABELS, False, "--transpose"),
        (WIDE + "y,0,1,0,1\n", None, False, "has a row 'y'.*--transpose"),
        (WIDE, None, True, "no column 'y'.*--labels"),
    ],
)
def test_a_join_that_is_not_certain_is_refused(load, save, content, labels, transpose, message):
    with pytest.raises(StudyError, match=message):
        load(content, transpose=transpose, labels=labels and save(labels, "labels.csv"))
