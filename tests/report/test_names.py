import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from foldwise.report.names import file_stem, listed, printable

NAMES = st.tuples(*[st.text("aA_-. /é", max_size=5) | st.text(max_size=60)] * 2)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(NAMES, NAMES)
@example(("Heart", "cv"), ("heart", "cv"))
@example(("a__b", "c"), ("a", "b__c"))
@example(("a_", "b"), ("a", "_b"))
@example(("../x", "cv"), ("x", "cv"))
@example(("x" * 300 + "a", "cv"), ("x" * 300 + "b", "cv"))
def test_file_names_are_safe_and_differ_when_names_do(one, other):
    assert re.fullmatch(r"[a-z0-9_-]{1,120}", file_stem("roc", *one))
    assert (file_stem("roc", *one) == file_stem("roc", *other)) == (one == other)


def test_plain_names_are_kept_in_file_names():
    assert file_stem("roc", "breast_w", "cv-10") == "roc__breast_w__cv-10"


def test_control_and_direction_characters_are_written_out():
    assert printable("a\x1b[31m\n\u202eñ") == r"a\x1b[31m\n\u202eñ"


def test_a_long_list_counts_the_rest():
    assert [listed(list("abcde")[:n], 3) for n in (1, 2, 3, 5)] == ["a", "a and b", "a, b and c", "a, b and 3 more"]
