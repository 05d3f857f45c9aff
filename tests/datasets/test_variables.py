import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.datasets.reading.cells import from_values
from foldwise.datasets.typing.categories import categorise
from foldwise.datasets.typing.dates import parse_dates
from foldwise.datasets.typing.numbers import parse_numbers
from foldwise.errors import StudyError

NAN = np.nan
QUICK = settings(max_examples=40, derandomize=True, deadline=None)


@pytest.fixture
def typed(load):
    """The levels, values and summary of a column `x` with these cells."""

    def read(cells, separator=",", **request):
        frame = pd.DataFrame({"x": cells, "y": np.resize(["a", "b"], len(cells))})
        table, summary = load(frame.to_csv(index=False, sep=separator), **request)
        return table.columns[0].levels, table.x[:, 0].tolist(), summary

    return read


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "NA", "?", "", "n/a", "#DIV/0!", " 2.5 ", "1e3"], [1, NAN, NAN, NAN, NAN, NAN, 2.5, 1000]),
        (["1,234.5", "(80)", "−3", "4-", "12%", "$5", "１２"], [1234.5, -80, -3, -4, 0.12, 5, 12]),
        (["1.234,5", "2,25", "1\xa0000", "2.000"], [1234.5, 2.25, 1000, 2000]),
        (["1,234", "999", "1,000,000"], [1234, 999, 10**6]),
    ],
)
def test_numbers_are_read_as_people_write_them(typed, said, cells, values):
    levels, read, summary = typed(cells)
    assert levels is None
    assert "'x'" not in said(summary)
    assert read == pytest.approx(values, nan_ok=True)


@QUICK
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=8), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_formatted_number_reads_back(numbers, marks):
    cells = [f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]
    assert parse_numbers(from_values(cells)).tolist() == [float(f"{number:.2f}") for number in numbers]


def test_the_other_columns_settle_a_fraction_against_a_thousand(load):
    assert load("a;b;y\n1.234;0,5;u\n987;1,5;v\n")[0].x[:, 0].tolist() == [1234, 987]
    assert load("a;b;y\n1.234;0.5;u\n987;1.5;v\n")[0].x[:, 0].tolist() == [1.234, 987]


def test_a_mark_that_nothing_settles_is_asked_about(typed):
    with pytest.raises(StudyError, match=r"'1,234'.*`decimal"):
        typed(["1,234", "987"], separator=";")
    assert typed(["1,234", "987"], separator=";", decimal=",")[1] == [1.234, 987]
    assert typed(["1,234", "987"], separator=";", decimal=".")[1] == [1234, 987]


@pytest.mark.parametrize("strays", [["<0.5"], ["inf"], ["<0.5"] * 60, ["about 3", "lost", "12 kg"]])
def test_stray_words_among_numbers_are_missing_and_named(typed, said, strays):
    levels, values, summary = typed([*(np.arange(40) / 4), *strays])
    assert (levels, np.isnan(values).sum()) == (None, len(strays))
    assert all(f"'{stray}'" in said(summary, "warning") for stray in strays)


def test_numbers_that_become_categories_are_named(typed, said):
    levels, _, summary = typed(["0", "1", "2", "3+"] * 3)
    assert levels == ("0", "1", "2", "3+")
    assert "'3+'" in said(summary, "warning")


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["NA", "EU", "?", ""], {"EU", "NA"}),
        (["None", "Mild", "Severe"], {"None", "Mild", "Severe"}),
        (["01", "1", "1A"], {"01", "1", "1A"}),
        (["01", "1", "2"], {"01", "1", "2"}),
        (["AA", "Aa", "aa"], {"AA", "Aa", "aa"}),
        (["AABB", "Aabb", "aabb"], {"AABB", "Aabb", "aabb"}),
        (["hid", "hId"], {"hid", "hId"}),
        (["Paris", "Paris", "PARIS", "Paris.", "Rome"], {"Paris", "Rome"}),
        (["Zürich", "Zu\u0308rich", "Rome"], {"Zürich", "Rome"}),
        (["M", "M", "m", "F"], {"M", "F"}),
        (["TRUE", "TRUE", "true", "FALSE", "NA"], {"TRUE", "FALSE"}),
    ],
)
def test_categories_keep_their_values_and_lose_their_misspellings(typed, cells, levels):
    assert set(typed(cells * 2)[0]) == levels


@QUICK
@given(st.lists(st.text("aAb01 .-", max_size=4), min_size=1, max_size=12), st.randoms())
def test_levels_and_codes_ignore_the_order_of_rows(cells, random):
    order = random.sample(range(len(cells)), len(cells))
    categories, codes = categorise(from_values(cells))
    shuffled, shuffled_codes = categorise(from_values([cells[i] for i in order]))
    assert shuffled.levels == categories.levels
    assert np.array_equal(shuffled_codes, codes[order], equal_nan=True)
    assert np.array_equal(categories.codes(from_values(cells)), codes, equal_nan=True)


def test_settings_add_missing_values_and_categories(typed):
    assert typed([1.5, -999.0, 2.5, "refused"], missing=[-999, "refused"])[1] == pytest.approx(
        [1.5, NAN, 2.5, NAN], nan_ok=True
    )
    assert typed([10, 2, 2, -1], categorical="X")[:2] == (("-1", "2", "10"), [2, 1, 1, 0])
    assert typed([10, 2, 2, -999, None], categorical="x", missing=-999)[0] == ("2.0", "10.0")


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%y",
        "%m/%d/%Y %I:%M %p",
    ],
)
def test_dates_are_days_in_any_spelling(typed, spelling):
    days = [19_724, 19_753, 19_755, 10_000]
    cells = [(datetime.datetime(1970, 1, 1) + datetime.timedelta(day)).strftime(spelling) for day in days]
    assert typed([*cells, "NA"])[1] == pytest.approx([*days, NAN], nan_ok=True)


def test_times_and_zones_are_fractions_of_a_day():
    assert parse_dates(from_values(["1970-01-02 06:00", "1970-01-02T14:00:00+02:00"]), None).tolist() == [1.25, 1.5]


def test_dates_that_read_both_ways_are_asked_about(typed):
    cells = ["01/02/1970", "03/01/1970"]
    with pytest.raises(StudyError, match=r"'01/02/1970'.*`dates: day_first`"):
        typed(cells)
    assert typed(cells, dates="day_first")[1] == [31, 2]
    assert typed(cells, dates="month_first")[1] == [1, 59]


def test_awkward_names_stay_text_in_natural_order(load):
    table, _ = load(
        "x10,age [y],a<b,$x_1$,=SUM(A1),<b>,año,X2,X2,y\n" + "1," * 9 + "u\n" + "2," * 9 + "v\n", drop="age [y]"
    )
    assert [column.name for column in table.columns] == [
        "$x_1$",
        "<b>",
        "=SUM(A1)",
        "a<b",
        "año",
        "X2",
        "X2 (2)",
        "x10",
    ]


def test_times_of_day_are_parts_of_a_day_and_a_few_ratios_are_categories(typed, said):
    minutes = np.arange(5, 1440, 61)
    clock = [datetime.time(*divmod(int(each), 60)) for each in minutes]
    for spelling in ("%H:%M", "%H:%M:%S", "%I:%M %p"):
        levels, values, summary = typed([*(each.strftime(spelling) for each in clock), "late"])
        assert (levels, values) == (None, pytest.approx([*minutes / 1440, NAN], nan_ok=True))
        assert "'late'" in said(summary, "warning")
    assert typed(["1:20", "1:40"] * 5)[0] == ("1:20", "1:40")


def test_a_missing_number_is_found_at_single_precision(load, tmp_path):
    frame = pd.DataFrame({"x": np.array([1, -99.9, 2, 3], np.float32), "y": list("abab")})
    frame.to_parquet(tmp_path / "single.parquet")
    table, _ = load("", path=str(tmp_path / "single.parquet"), missing=["-99.9"])
    assert table.x[:, 0].tolist() == pytest.approx([1, NAN, 2, 3], nan_ok=True)
