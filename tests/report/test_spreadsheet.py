import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.report.spreadsheet import write_csv


def written(frame):
    buffer = io.BytesIO()
    write_csv(frame, buffer)
    return list(csv.reader(io.StringIO(buffer.getvalue().decode(), newline="")))


@pytest.mark.parametrize("dtype", [object, "str", "category"])
@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\rx"])
def test_a_formula_is_text_in_cells_and_headers(formula, dtype):
    assert written(pd.DataFrame({formula: pd.Series([formula], dtype=dtype)})) == [[f"'{formula}"]] * 2


@pytest.mark.parametrize("label", ["-1", "+1", "-0.5", "-1e-3", "a=b", "01"])
def test_a_plain_number_or_word_is_as_typed(label):
    assert written(pd.DataFrame({"truth": [label]}))[1] == [label]


@pytest.mark.parametrize("separator", ";\t\n")
@pytest.mark.parametrize("name", ["a;=1+1", "a\t@b", "-1\n=2", "a; -b;+c", 'a;"=1'])
def test_no_cell_starts_a_formula_whatever_separator_the_spreadsheet_takes(name, separator):
    text = io.StringIO()
    write_csv(pd.DataFrame({"row": [1], name: [name]}), text)
    cells = re.split(f"[{separator}\n]", text.getvalue())
    assert not [cell for cell in cells if cell.lstrip('" ').startswith(("=", "+", "-", "@"))]


def test_missing_values_are_empty_and_plain_text_has_no_quotes():
    text = io.StringIO()
    write_csv(pd.DataFrame({"model": ["a", None], "value": [np.nan, -0.25]}), text)
    assert text.getvalue() == "model,value\na,\n,-0.25\n"


def test_a_long_table_has_one_header_and_every_row(tmp_path):
    frame = pd.concat(
        [pd.DataFrame({"model": name, "row": range(150_000)}) for name in ("a", "b,c")], ignore_index=True
    )
    write_csv(frame, tmp_path / "long.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "long.csv"), frame)


def test_an_empty_table_keeps_its_header():
    assert written(pd.DataFrame(columns=["a", "b"])) == [["a", "b"]]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.text(), st.floats(allow_nan=False)), min_size=1, max_size=5))
def test_text_and_numbers_read_back_exactly(rows):
    found = written(pd.DataFrame(rows, columns=["text", "number"]))[1:]
    for (text, number), (read_text, read_number) in zip(rows, found, strict=True):
        assert read_text.replace("'", "") == text.replace("'", "")
        assert float(read_number) == number
