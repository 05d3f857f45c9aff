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
    levels, _, summary = typed(["0", "1", "3", "3+"] * 3)
    assert levels == ("0", "1", "3", "3+")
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


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0", "1", "2"] * 9 + ["3+"], [0, 1, 2] * 9 + [3]),
        (["0", "1+", "2+", "3 +"], [0, 1, 2, 3]),
        (["1 BHK", "2 BHK", "", "3 bhk"], [1, 2, NAN, 3]),
        (["12.5kg", "7 kg", "-1 kg", "8"], [12.5, 7, -1, 8]),
        (["1 year", "2 years", "10+ years"], [1, 2, 10]),
        (["36,6 °C", "39,1 °C"], [36.6, 39.1]),
    ],
)
def test_one_unit_or_an_open_end_leaves_a_number(typed, save, cells, values):
    test = save(pd.DataFrame({"x": cells[::-1], "y": "a"}), "test.csv")
    assert typed(cells, test=test)[:2] == (None, pytest.approx(values + values[::-1], nan_ok=True))


@pytest.mark.parametrize(
    "cells", [["2 BHK", "2 BHK", "1 RK"], ["5 kg", "5 lb"], ["1a", "2a", "1b"], ["0", "1"] * 9 + ["2 or more"]]
)
def test_a_few_values_that_no_number_holds_are_categories(typed, cells):
    assert set(typed(cells * 2)[0]) == set(cells)


@pytest.mark.parametrize("spelling", ["%H.%M.%S", "%Hh%M", "%I.%M %p"])
def test_times_with_dots_are_no_dates(typed, spelling):
    cells = [datetime.time(hour).strftime(spelling) for hour in range(24)]
    assert typed(cells)[1] == pytest.approx(np.arange(24) / 24)


def test_what_only_looks_like_dates_is_not_lost(typed):
    assert typed(["20-45-77", "40-47-84"] * 4)[0] == ("20-45-77", "40-47-84")
    assert typed(["02.01.70", "03.01.70", "02.01.1970 06.00.00"])[1][:3] == [1, 2, 1.25]


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda span: str(pd.Timedelta(span)),
        lambda span: pd.Timedelta(span).isoformat(),
        lambda span: "{}:{:02}:00".format(*divmod(span // datetime.timedelta(minutes=1), 60)),
        lambda span: "{}:{:02}".format(*divmod(span // datetime.timedelta(minutes=1), 60)),
        lambda span: "{}h {}m".format(*divmod(span // datetime.timedelta(minutes=1), 60)),
        lambda span: "{} hrs {} mins".format(*divmod(span // datetime.timedelta(minutes=1), 60)),
    ],
)
def test_durations_are_milliseconds_in_any_spelling(typed, spell):
    minutes = np.arange(7, 1600, 53)
    assert typed([spell(datetime.timedelta(minutes=int(each))) for each in minutes])[1] == list(60_000 * minutes)


def hourly(days):
    moments = pd.date_range("2021-12-30 22:00", periods=days * 24 // 7, freq="7h")
    random = np.random.default_rng(0)
    return pd.DataFrame({"at": moments, "x": random.normal(size=len(moments)), "y": random.normal(size=len(moments))})


def test_the_time_column_gives_its_month_weekday_and_hour(load, save):
    frame = hourly(400)
    table, summary = load(frame[:-9], time="at", test=save(frame[-9:], "test.csv"))
    assert summary.features == ("at (hour)", "at (month)", "at (weekday)", "x")
    for j, spelling in enumerate(["%-H", "%b", "%a"]):
        assert [table.columns[j].levels[int(code)] for code in table.x[:, j]] == list(frame["at"].dt.strftime(spelling))


def test_a_cycle_that_does_not_come_round_or_is_dropped_is_no_feature(load):
    frame = hourly(60).sample(frac=1, random_state=0)
    assert load(frame, drop="at (hour)")[1].features == ("at", "at (weekday)", "x")
    assert load(frame)[1].details["dates"] == ["at"]
    assert load(frame, drop="at")[1].features == ("x",)
