import numpy as np
import pandas as pd
import pytest

from foldwise.errors import StudyError


@pytest.fixture
def labelled(load):
    def read(labels, **request):
        return load(pd.DataFrame({"x": np.sin(np.arange(len(labels))), "y": labels}), **request)

    return read


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [("cat", "dog", "dog"), ("1", "-1", "1"), ("2", "4", "4"), ("True", "False", "True"), ("Yes", "No", "Yes")],
)
def test_labels_stay_as_typed_and_the_positive_is_yes_or_the_rarer(labelled, common, rare, positive):
    table, summary = labelled([common, rare, common])
    assert [table.classes[code] for code in table.y] == [common, rare, common]
    assert (summary.positive, sorted(summary.class_counts)) == (positive, [1, 2])


@pytest.mark.parametrize("labels", [["Mild", "None", "Severe"], ["AA", "Aa", "aa"], ["1", "01", "1A"], ["EU", "NA"]])
def test_words_that_look_missing_or_alike_are_classes(labelled, labels):
    assert labelled(labels * 2)[0].classes == tuple(labels)


def test_spellings_of_a_label_are_one_class_and_the_report_says_so(labelled, said):
    table, summary = labelled(["Yes", "Yes", "yes", "Yes ", "No"])
    assert (table.classes, table.y.tolist()) == (("No", "Yes"), [1, 1, 1, 1, 0])
    assert "'Yes', 'yes'" in said(summary, "note")


@pytest.mark.parametrize(
    "labels", [["a", "", "b", "?", "a"], ["0", "NA", "1", "", "1.0"], ["no", "NA", "yes", "", "no"]]
)
def test_rows_with_no_target_are_left_out_but_counted(labelled, said, labels):
    table, summary = labelled(labels)
    assert (len(table.classes), table.file_rows.tolist()) == (2, [0, 2, 4])
    assert table.x[:, 0] == pytest.approx(np.sin([0, 2, 4]))
    assert "2 rows" in said(summary, "note")


@pytest.mark.parametrize(
    ("labels", "task", "taken"),
    [
        (list(range(30)) * 5, None, "classification"),
        (list(range(30)) * 2, None, "regression"),
        (list(range(31)) * 2, None, "regression"),
        ([0.5, 1, 2] * 2, None, "regression"),
        ([0.5, 1, 2] * 2, "classification", "classification"),
        ([1, 2, 3] * 2, "regression", "regression"),
    ],
)
def test_fractions_or_many_values_mean_regression_unless_told(labelled, said, labels, task, taken):
    table, summary = labelled(labels, task=task)
    assert summary.task == taken
    assert [float(table.classes[y]) if table.classes else y for y in table.y] == labels
    assert task or taken in said(summary, "note")


@pytest.mark.parametrize(
    ("labels", "task", "message"),
    [
        (["a", "a", ""], None, "only one class, 'a'"),
        ([2.5, 2.5], None, "only one value, 2.5"),
        (["", "?"], None, "empty in every row"),
        (["a", "b"], "regression", "is to be numbers"),
        ([*np.arange(20) / 2, "<0.5"], None, "'<0.5'"),
        ([f"name {i}" for i in range(40)], None, "40 classes in 40 rows"),
        (list(range(1001)) * 3, "classification", "limit is 1,000"),
    ],
)
def test_a_target_that_cannot_be_learnt_is_refused(labelled, labels, task, message):
    with pytest.raises(StudyError, match=message):
        labelled(labels, task=task)


def with_rows(first, *rows):
    return np.repeat(np.arange(first, first + len(rows)), rows)


@pytest.mark.parametrize(
    ("labels", "task"),
    [
        (np.random.default_rng(0).poisson(9, 80), "regression"),
        (np.random.default_rng(0).poisson(3, 500), "regression"),
        (np.random.default_rng(0).negative_binomial(1, 0.3, 300), "regression"),
        (with_rows(0, 200, 9, 20, 30, 25, 14, 6, 2, 0, 1), "regression"),
        (with_rows(0, 50, 50, 50), "classification"),
        (with_rows(0, *[30] * 26), "classification"),
        (with_rows(1, 70, 76, 17, 0, 13, 9, 29), "classification"),
        (with_rows(1, 245, 44, 15, 15, 13, 25, 3, 2, 9, 50, 4), "classification"),
        (with_rows(3, 10, 53, 681, 638, 199, 18), "classification"),
        (10 * with_rows(1, 60, 30, 10, 3), "classification"),
    ],
)
def test_a_count_is_a_number_and_codes_are_classes(labelled, labels, task):
    assert labelled(labels)[1].task == task


@pytest.mark.parametrize("labels", [with_rows(0, 74, 74, 37, 12, 3), with_rows(1, 143, 77, 52, 35, 20, 5, 2, 2)])
def test_numbers_that_may_count_or_code_are_asked_about(labelled, load, labels):
    with pytest.raises(StudyError, match=r"--task regression.*--task classification"):
        labelled(labels)
    for name, task in (("n_visits", "regression"), ("tumour type", "classification")):
        assert load(pd.DataFrame({"x": np.sin(np.arange(len(labels))), name: labels}), target=name)[1].task == task


@pytest.mark.parametrize("absent", ["NA", "nan", "N/A", "NULL", "<NA>"])
def test_a_programs_word_for_no_value_is_no_class(labelled, save, absent):
    test = save(f"x,y\n.5,MALE\n.25,{absent}\n.1,FEMALE\n", "test.csv")
    table, summary = labelled(["MALE", absent, "FEMALE"] * 3, test=test)
    assert (table.classes, summary.rows, summary.test_rows) == (("FEMALE", "MALE"), 6, 2)


def test_na_among_codes_of_two_letters_is_asked_about(labelled):
    labels = ["EU", "NA", "AS"] * 3
    with pytest.raises(StudyError, match=r"--ordinary NA.*--missing NA"):
        labelled(labels)
    assert [len(labelled(labels, **{key: "NA"})[0].classes) for key in ("ordinary", "missing")] == [3, 2]


@pytest.mark.parametrize(
    ("positive", "other"),
    [("sick", "notsick"), ("Smoker", "non-smoker"), ("relapse", "No relapse"), ("tumour", "normal"), ("north", "nord")],
)
def test_the_label_that_the_other_denies_is_positive_however_common(labelled, positive, other):
    assert labelled([positive, positive, other])[1].positive == (other if other == "nord" else positive)
