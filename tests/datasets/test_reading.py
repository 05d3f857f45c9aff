import bz2
import datetime
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from foldwise.datasets.prepare import prepare
from foldwise.datasets.reading.any_format import read_sheet
from foldwise.datasets.reading.cells import as_text
from foldwise.errors import StudyError
from foldwise.settings import limits
from foldwise.settings.datasets import Request

HEADER = ["age", "city", "weight", "y"]
ROWS = [
    [34, "Paris", 1070.5, "yes"],
    [45, "Zürich", -80.25, "no"],
    [51, "Paris", 2066.125, "no"],
    [29, "Rome", 90.5, "yes"],
    [45, "Rome", 12.75, "no"],
    [62, "Zürich", 7.5, "yes"],
]
X = [[34, 0, 1070.5], [45, 2, -80.25], [51, 0, 2066.125], [29, 1, 90.5], [45, 1, 12.75], [62, 2, 7.5]]
Y = [1, 0, 0, 1, 0, 1]


def text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


TABLE = [HEADER, *ROWS]
CLEAN = text(TABLE)
ARFF = "% A comment\n@RELATION\tvisits\n@attribute age integer\n@attribute city {Rome, Paris, Zürich}\n"
ARFF += "@attribute weight integer\n@attribute y {no,yes}\n@data\n"
LAYOUTS = {
    "clean": TABLE,
    "title": [["Visits, 2024 to 2025"], [], *TABLE],
    "padded title": [["Visits", "", "", ""], [""] * 4, *TABLE],
    "export details": [["Exported:", "2024-01-01", "", ""], ["Target:", "y", "", ""], *TABLE],
    "group names": [["Person", "", "Visit", ""], *TABLE],
    "units": [HEADER, ["years", "", "kg", ""], *ROWS],
    "totals": [*TABLE, ["Total", "", 3166.625, ""], ["Mean", "", 527.8, 0.5]],
    "mean and spread": [*TABLE, ["Mean", "", 527.8, ""], ["SD", "", 872.4, ""]],
    "footnote": [*TABLE, [], ["Source: the clinic"]],
    "empty rows": [HEADER, *ROWS[:2], [], [""] * 4, [" "], *ROWS[2:], [""] * 4],
    "repeated header": [HEADER, *ROWS[:3], HEADER, *ROWS[3:]],
    "offset": [[], *(["", *row, ""] for row in TABLE)],
    "reversed columns": [row[::-1] for row in TABLE],
    "other names": [["AGE ", " City", "Weight", "Y"], *ROWS],
}
FILES = {
    **{f"text, {name}": text(rows) for name, rows in LAYOUTS.items()},
    **{f"workbook, {name}": workbook(visits=rows) for name, rows in LAYOUTS.items()},
    **{f"separator {separator!r}": text(TABLE, separator) for separator in (";", "\t", "|", ", ", "   ")},
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    **{module.__name__: module.compress(CLEAN.encode()) for module in (gzip, bz2, lzma)},
    "fast bzip2": bz2.compress(CLEAN.encode(), 1),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "quotes after spaces": text([[f'"{cell}"' for cell in row] for row in TABLE], ", "),
    "decimal commas": text(TABLE, ";").replace(".", ",").replace("1070", "1.070").replace("2066", "2 066"),
    "spare separators": CLEAN.replace("7.5,yes", "7.5,yes,,"),
    "thousands commas": CLEAN.replace("1070.5", '"1,070.5"'),
    "comments": "# made by hand, twice\n" + CLEAN + "# the end, at last\n",
    "R's row names": text([HEADER, *([i, *row] for i, row in enumerate(ROWS, 1))], " "),
    "notes sheet first": workbook(notes=[["Read me"], ["a", "b"]], visits=TABLE),
    "Parquet": pd.DataFrame(ROWS, columns=HEADER, index=[5, 3, 1, 0, 2, 4]).to_parquet(),
    "ARFF": ARFF + text(ROWS),
    "ARFF with comments": ARFF.replace("yes}", "yes} % it's low, high").replace("@data", "@data % rows")
    + text(ROWS).replace("no\n", "no % seen, twice\n"),
    "ARFF with tabs": ARFF.replace(" ", "\t") + text(ROWS, "\t"),
    "ARFF with spaces": ARFF + text(ROWS, " ").replace("Rome", "'Rome'"),
    "commas after semicolons": text(TABLE, ";")
    .replace("\n", ";;,,,\n", 1)
    .replace("yes\n", "yes;;,\n")
    .replace("no\n", "no;;\n"),
    "semicolons after commas": CLEAN.replace("\n", ";;;\n"),
    "sparse ARFF": ARFF + "".join(f"{{0 {a}, 1 {b}, 2 {c}{', 3 yes' * (d == 'yes')}}}\n" for a, b, c, d in ROWS),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it_gives_the_clean_table(load, name):
    table, _ = load(FILES[name])
    assert (table.x.tolist(), table.y.tolist(), table.classes, table.file_rows) == (X, Y, ("no", "yes"), None)
    assert table.columns[1].levels == ("Paris", "Rome", "Zürich")


@pytest.mark.parametrize("target", ["last", "-1", "3", 3])
@pytest.mark.parametrize("rows", [TABLE, ROWS, [["Visits"], *ROWS], LAYOUTS["group names"], LAYOUTS["units"]])
def test_a_target_by_position_works_with_and_without_a_header(load, rows, target):
    table, _ = load(text(rows), target=target)
    assert (table.x.tolist(), table.y.tolist()) == (X, Y)


def test_a_column_of_that_name_wins_over_a_position(load):
    assert load("last,b\nu,1.5\nv,2.5\nu,3.5\n", target="last")[1].target == "last"


def read_columns(path):
    return pa.table({name: as_text(cells) for name, cells in read_sheet(Path(path)).columns.items()})


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("colour,spam\nred,spam\nblue,ham\nred,ham\nblue,spam\n", ["colour", "spam"], 4),
        ("red,spam\nblue,ham\nred,ham\nblue,spam\n", ["column0", "column1"], 4),
        ("0,1,2\n1.5,2.5,0\n0.5,3.5,1\n2.5,1.5,1\n", ["0", "1", "2"], 3),
        ("400,402,label\n1.5,2.5,0\n0.5,3.5,1\n2.5,1.5,1\n", ["400", "402", "label"], 3),
        ("400,402,label\n1.5,2.5,a\n0.5,3.5,b\n2.5,1.5,b\n1.5,0.5,a\n", ["400", "402", "label"], 4),
        ("?,<0.5,a\n1,2.5,b\n2,3.5,a\n3,1.5,b\n", ["column0", "column1", "column2"], 4),
        ("n/a,n/a,a\n1,2.5,b\n2,3.5,a\n3,1.5,b\n", ["column0", "column1", "column2"], 4),
        ("1,,,,a\n1,2,3,4,b\n2,3,4,5,a\n3,4,5,6,b\n", [f"column{j}" for j in range(5)], 4),
        ("a,a,,A\n1,2,3,4\n5,6,7,8\n", ["a", "a (2)", "column2", "A"], 2),
        ("x,y\nn/a,rare\n1,b\n2,a\n3,b\n", ["x", "y"], 4),
        ("kind,x,y\ntotal,1,a\npartial,2,b\nsum,3,a\n", ["kind", "x", "y"], 3),
        ("kind,x,y\nnone,1,0\npartial,2,1\ntotal,3,0\nnone,2,1\n", ["kind", "x", "y"], 4),
        ("state,x,y\nOR,2,1\nRI,3,0\nSD,1,1\n", ["state", "x", "y"], 3),
        ("state,x,y\nOR,2,1\nSD,1,1\nTN,3,0\n", ["state", "x", "y"], 3),
        ("colour,y\n#ff0000,a\n#00ff00,b\n#ff0000,b\n", ["colour", "y"], 3),
        ('note,y\n"one, two\nthree",a\n5" pipe,b\n', ["note", "y"], 2),
        ("first name,the y\nAnn B Lee,a b\nJo K Ma,c d\nAnn B Lee,a b\n", ["first name", "the y"], 3),
        ("x\ty\nNew York\tno way\nLos Angeles\tof course\nNew York\tno way\n", ["x", "y"], 3),
        ("x,y\n" + "1,a\n2,b\n" * 2 + "\n" * 300 + "3,a\n", ["x", "y"], 5),
    ],
)
def test_no_data_row_is_taken_for_a_header_units_or_totals(save, content, names, rows):
    table = read_columns(save(content))
    assert (table.column_names, len(table)) == (names, rows)


def test_an_accent_far_down_a_windows_file_is_read(save):
    table = read_columns(save(("city,y\n" + "Paris,1\n" * 40_000 + "Malmö,0\n").encode("cp1252")))
    assert table["city"][-1].as_py() == "Malmö"


def test_a_long_file_keeps_every_digit_and_names_a_late_stray_word(load, said):
    values = np.random.default_rng(0).normal(size=130_000)
    rows = [[repr(value), repr(value), "ab"[i % 2]] for i, value in enumerate(values.tolist())]
    rows[5][0], rows[-1][1] = "NA", "<0.5"
    table, summary = load(text([["u", "v", "y"], *rows]))
    assert np.array_equal(table.x[:-1, 1], values[:-1])
    assert np.argwhere(np.isnan(table.x)).tolist() == [[5, 0], [len(values) - 1, 1]]
    assert "'<0.5'" in said(summary, "warning")


def test_libsvm_has_its_labels_as_typed_and_zeros_where_nothing_is_written(save):
    training, test = save("+1 1:0.5 3:2 # first\n-1 2:1.5\n+1 1:1\n"), save("-1 1:7\n1 2:1 \n", "test")
    table, summary = prepare(Request(path=training, test=test))
    assert table.x.tolist() == [[0.5, 0, 2], [0, 1.5, 0], [1, 0, 0], [7, 0, 0], [0, 1, 0]]
    assert (table.classes, table.y.tolist(), summary.positive) == (("-1", "+1"), [1, 0, 1, 0, 1], "+1")


def test_arff_declares_categories_dates_and_its_target(load):
    content = "@relation r\n@attribute class {1,2}\n@attribute 'the code' {1,2}\n@attribute day date \"yyyy-MM-dd\"\n"
    table, summary = load(content + "@data\n1,2,1970-01-02\n2,?,1970-01-05\n", target=None)
    assert (summary.target, summary.features, summary.categorical) == ("class", ("day", "the code"), 1)
    assert table.x[:, 0].tolist() == [1, 4]


def test_two_sheets_with_the_target_need_a_choice_unless_one_is_the_test(load):
    content = workbook(Train=TABLE, Test=TABLE[:3])
    with pytest.raises(StudyError, match=r"'Train', 'Test'.*--sheet"):
        load(content)
    assert load(content, sheet="test")[1].rows == 2
    table, _ = load(content, test="test")
    assert (table.held_out, table.file_rows.tolist()) == (2, [0, 1, 2, 3, 4, 5, 0, 1])


def zipped(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("data.csv", content)
    return stream.getvalue()


REFUSED = {
    "empty": ("", {}, "no data rows"),
    "header only": ("a,y\n", {}, "no data rows"),
    "empty workbook": (workbook(empty=[]), {}, "no data rows"),
    "binary": (bytes(range(256)) * 9, {}, "neither text nor"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-20], {}, "cannot be read"),
    "cut workbook": (workbook(visits=TABLE)[:900], {}, "cannot be read"),
    "cut Parquet": (FILES["Parquet"][:900], {}, "cannot be read"),
    "zip": (zipped(CLEAN), {}, "Unpack it"),
    "extra cell": (CLEAN.replace("Rome,90", "Rome,Italy,90"), {}, "line 5: found 5 cells where the table has 4"),
    "lacking cell": (text(TABLE, " ").replace("Rome 90", "90"), {}, "line 5: found 3 cells"),
    "open quote": (CLEAN.replace("90.5,yes", '90.5,"yes'), {}, "line 5: a quote opens"),
    "undeclared value": (ARFF + "1,Oslo,2,no\n", {}, "not valid ARFF.*Oslo"),
    "unknown target": (CLEAN, {"target": "wieght"}, "no column 'wieght'.*Did you mean 'weight'"),
    "no target": (CLEAN, {"target": None}, "--target.*'age', 'city', 'weight', 'y'"),
    "no header": (text(ROWS), {}, "no header row.*position"),
    "far position": (CLEAN, {"target": 4}, "from 0 to 3"),
    "unknown sheet": (workbook(visits=TABLE), {"sheet": "visit"}, "Did you mean 'visits'"),
    "unknown test": (CLEAN, {"test": "tset.csv"}, "'tset.csv', which is no file"),
    "unknown drop": (CLEAN, {"drop": "cty"}, "`drop`.*Did you mean 'city'"),
    "huge index": ("1 1000000000:1\n0 1:2\n", {}, "limit"),
    "huger index": ("1 100000000000:1\n0 1:2\n", {}, "limit"),
    "far cell": (workbook(visits=[*TABLE, *[[]] * 40_000, {"XFD": 1}]), {}, "limit"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(load, name):
    content, request, message = REFUSED[name]
    with pytest.raises(StudyError, match=message) as refusal:
        load(content, **request)
    assert "data.csv" in str(refusal.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(StudyError, match=r"no file .*absent\.csv"):
        prepare(Request(path=str(tmp_path / "absent.csv")))


@pytest.mark.parametrize("name", ["text, clean", "gzip", "workbook, clean", "Parquet", "ARFF"])
def test_too_many_values_are_refused_in_every_format(load, monkeypatch, name):
    monkeypatch.setattr(limits, "VALUES", 20)
    with pytest.raises(StudyError, match="limit is 20 values"):
        load(FILES[name])


def test_a_file_that_unpacks_too_far_is_refused(load, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    with pytest.raises(StudyError, match="unpacks to over 200 times"):
        load(gzip.compress(b"0,0\n" * 10**6))


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.integers(0, 9), st.sampled_from(b'\0\n",; x1%{\xff'))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(load, name, place, length, byte):
    content = FILES[name].encode() if isinstance(FILES[name], str) else FILES[name]
    start = int(place * len(content))
    try:
        table, summary = load(content[:start] + bytes([byte]) + content[start + length :])
    except StudyError as refusal:
        assert "data.csv" in str(refusal)
    else:
        assert table.x.shape == (summary.rows, len(summary.features))


@pytest.mark.parametrize("comments", ["# made by x, v1\n", "# made by x, v1\n# n=20\n", "# a, b\n# c, d\n# e, f\n"])
@pytest.mark.parametrize("target", ["y", "last"])
def test_a_comment_as_wide_as_the_table_is_no_header(load, comments, target):
    text = pd.DataFrame({"z": np.arange(20) / 7, "y": ["a", "b"] * 10}).to_csv(index=False)
    table, summary = load(comments + text, target=target)
    assert (summary.features, len(table)) == (("z",), 20)
    assert load(f"{comments}# {text}", target=target)[1].features == ("# z",)


@pytest.mark.parametrize("rows", ["1,Rome,2,no,{5}\n3,Paris,4,yes\n", "{0 1, 2 2}, {5}\n{0 3, 1 Paris, 2 4, 3 yes}\n"])
def test_arff_instance_weights_weigh_the_rows_unless_dropped(load, rows):
    table, summary = load(ARFF + rows, target="last")
    assert (table.weights.tolist(), table.x.tolist(), summary.target) == ([5, 1], [[1, 1, 2], [3, 0, 4]], "y")
    assert load(ARFF + rows, drop="instance weight")[0].weights is None


def test_a_workbooks_durations_are_those_of_parquet(load):
    rows = [[datetime.timedelta(hours=5 * i, seconds=i), "ab"[i % 2]] for i in range(12)]
    rows[3][0] = None
    parquet = load(pd.DataFrame(rows, columns=["stay", "y"]).to_parquet(), keep="stay")[0].x
    assert np.array_equal(load(workbook(stays=[["stay", "y"], *rows]), keep="stay")[0].x, parquet, equal_nan=True)
    assert parquet[1, 0] == 18_001_000


def cities(names, encoding):
    return text([["city", "y"], *zip(names * 2, "abab", strict=True)]).encode(encoding)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Łódź", "Radom"], "cp1250"),
        (["Brno", "Třebíč"], "cp1250"),
        (["Київ", "Львів"], "cp1251"),
        (["Αθήνα", "Ρόδος"], "cp1253"),
    ],
)
def test_another_code_page_is_asked_about_and_then_read(load, names, encoding):
    with pytest.raises(StudyError, match="--encoding cp1250"):
        load(cities(names, encoding))
    assert set(load(cities(names, encoding), encoding=encoding)[0].columns[0].levels) == set(names)


@pytest.mark.parametrize(
    "names", [["Genève", "Bern"], ["Tromsø", "Århus"], ["A Coruña", "São Paulo"], ["Forlì", "Cantù"]]
)
def test_western_accents_need_no_setting(load, names):
    assert set(load(cities(names, "cp1252"))[0].columns[0].levels) == set(names)


@pytest.mark.parametrize("encoding", ["klingon", "ascii", "hex"])
def test_a_wrong_encoding_is_named(load, encoding):
    with pytest.raises(StudyError, match=f"cannot be read as '{encoding}'"):
        load(CLEAN, encoding=encoding)
