from math import nan

import pytest

from foldwise.report.rounding import decimals, number, p_phrase, roughly


@pytest.mark.parametrize(
    ("value", "width", "expected"),
    [
        (0.163461, 0.12, "0.163"),
        (0.163461, 0.3, "0.16"),
        (0.163461, 0.004, "0.1635"),
        (54_321.9, 5_000, "54,300"),
        (1.23456e-9, 2e-10, "1.23e−09"),
        (0.163461, nan, "0.163"),
        (-0.00001, 0.12, "0.000"),
    ],
)
def test_a_value_is_rounded_to_what_its_interval_supports(value, width, expected):
    assert number(value, decimals([value], [width])) == expected


def test_an_undefined_value_is_never_zero():
    assert number(nan, 2) == "–"


def test_a_tiny_p_is_never_zero():
    assert [p_phrase(p) for p in (1e-9, 0.0569, 1)] == ["p < 0.001", "p = 0.057", "p = 1.00"]


@pytest.mark.parametrize(
    ("value", "text"), [(0.0456, "0.046"), (0.02, "0.02"), (1.04, "1"), (1234.5, "1,200"), (0, "0")]
)
def test_a_rough_number_has_two_digits_and_no_exponent(value, text):
    assert roughly(value) == text
