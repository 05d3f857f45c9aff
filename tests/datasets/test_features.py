import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.datasets.features import Features
from foldwise.datasets.prepare import read_dataset
from foldwise.datasets.reading.dataframes import sheet_of
from foldwise.errors import StudyError
from foldwise.settings.datasets import Request

RANDOM = np.random.default_rng(0)
ROWS = 120
FRAME = pd.DataFrame(
    {
        "smoker": RANDOM.choice(["yes", "no"], ROWS),
        "age": np.where(np.arange(ROWS) % 9, RANDOM.integers(20, 80, ROWS), -999),
        "ward": RANDOM.choice(["01", "02", "10"], ROWS),
        "insured": RANDOM.random(ROWS) < 0.5,
        "weight": [f"{each:.1f} kg" for each in RANDOM.normal(70, 9, ROWS)],
        "seen": (pd.Timestamp("2020-01-01") + pd.to_timedelta(RANDOM.integers(0, 900, ROWS), "D")).strftime("%d/%m/%Y"),
        "job": ["rare", *RANDOM.choice(["cook", "nurse", "clerk"], ROWS - 1)],
        "risk": RANDOM.random(ROWS).round(3),
        "y": RANDOM.integers(2, size=ROWS),
    }
)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    FRAME.to_csv(path := tmp_path_factory.mktemp("features") / "d.csv", index=False)
    return read_dataset(Request(path=str(path), target="y", missing=("-999",), score_columns=("Risk",), group="none"))


def read(features, frame):
    table, findings = features.of_sheet(sheet_of(frame, "new.csv", "CSV"), ())
    same, _ = features.of_frame(frame, features.places(list(frame), "X"), ())
    np.testing.assert_array_equal(same.x, table.x)
    return table, [each.message for each in findings]


@settings(max_examples=10, deadline=None, derandomize=True)
@given(order=st.permutations(list(FRAME)), rows=st.lists(st.integers(0, ROWS - 1), min_size=1, max_size=5))
def test_a_stored_record_reads_any_rows_in_any_order_of_columns_as_the_study_did(prepared, order, rows):
    features = Features.from_json(json.loads(json.dumps(prepared.features.to_json())))
    table, findings = read(features, FRAME.iloc[rows][order].assign(extra="x"))
    np.testing.assert_array_equal(table.x, prepared.table.x[rows])
    np.testing.assert_array_equal(table.aside["Risk"], FRAME["risk"].iloc[rows])
    assert (features, table.columns, findings) == (prepared.features, prepared.table.columns, [])


def test_what_pandas_does_to_codes_and_names_is_undone(prepared):
    mangled = FRAME.astype({"ward": int, "insured": float}).rename(columns={"age": "Age"})
    np.testing.assert_array_equal(read(prepared.features, mangled)[0].x, prepared.table.x)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"smoker": FRAME["smoker"].map({"yes": "Y", "no": "N"})}, "'smoker' holds 'N', 'Y', where .* 'no', 'yes'"),
        ({"smoker": ["Y", *["no"] * (ROWS - 1)]}, "'smoker' holds 'Y'"),
        ({"smoker": FRAME["y"]}, "'smoker' holds '0', '1'"),
        ({"age": "old"}, "'age' holds 'old', where the training rows hold numbers"),
        ({"weight": "150 lb"}, "'weight' holds"),
        ({"job": "C1"}, "'job' holds 'C1'"),
    ],
)
def test_a_recoded_column_is_refused_by_name(prepared, change, message):
    with pytest.raises(StudyError, match=message):
        read(prepared.features, FRAME.assign(**change))


def test_a_new_level_counts_as_missing_with_a_warning(prepared):
    for frame, name in ((FRAME[:1].assign(job="pilot"), "job"), (FRAME[:3].assign(ward=["07", "01", "01"]), "ward")):
        table, (message,) = read(prepared.features, frame)
        assert np.isnan(table.x[0, prepared.summary.features.index(name)])
        assert message.startswith(f"'{name}' holds")


def test_a_missing_column_is_refused_but_a_score_that_the_model_does_not_read_may_go(prepared):
    with pytest.raises(StudyError, match=r"new.csv lacks 'age', 'seen'"):
        read(prepared.features, FRAME.drop(columns=["seen", "age"]))
    assert not read(prepared.features.with_scores([]), FRAME.drop(columns="risk"))[0].aside


def test_it_needs_neither_scikit_learn_nor_pandas():
    script = "import sys, foldwise.datasets.features; assert not {'sklearn', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
