import numpy as np
import pytest

from foldwise.errors import StudyError

TRAINING = "x,colour,who,y\n1.5,red,p,no\n2.5,blue,p,yes\n3.5,red,q,yes\n4.5,blue,r,no\n"


@pytest.fixture
def with_test(load, save):
    return lambda test, training=TRAINING, **request: load(training, test=save(test, "test.csv"), **request)


def test_columns_pair_by_name_and_a_new_category_is_missing(with_test, said, tmp_path):
    test = "Title\nY;extra;Colour ;X;who\nyes;1;RED;7,5;s\n;1;red;1;s\nno;2;amber;<1;t\n"
    table, summary = with_test(test, group="who")
    assert np.array_equal(table.x[4:], [[1, 7.5], [np.nan, np.nan]], equal_nan=True)
    assert (table.y[4:].tolist(), table.file_rows.tolist(), summary.test_rows) == ([1, 0], [0, 1, 2, 3, 0, 2], 2)
    assert [table.group_names[code] for code in table.groups] == list("ppqrst")
    assert "'amber'" in said(summary, "note")
    assert "'<1'" in said(summary, "warning")
    assert str(tmp_path) not in summary.model_dump_json()


def test_the_test_file_changes_nothing_of_the_training_rows(load, with_test):
    alone, summary = load(TRAINING)
    table, joint = with_test("x,colour,who,y\n" + "01,aaa,1,no\n9,Red,2,no\nlow,Red,3,no\n" * 20)
    assert (table.columns, table.classes, joint.class_counts) == (alone.columns, alone.classes, summary.class_counts)
    assert np.array_equal(table.x[:4], alone.x)


def test_labels_with_a_full_stop_are_paired_and_named(with_test, said):
    table, summary = with_test("3, >50K.\n4, <=50K.\n", "1.5, <=50K\n2.5, >50K\n3.5, <=50K\n", target="last")
    assert table.y.tolist() == [0, 1, 0, 1, 0]
    assert "'<=50K.', '>50K.' do not occur in training" in said(summary, "warning")


def test_a_class_of_the_test_rows_alone_comes_last(with_test):
    table, summary = with_test("x,y\n1,b\n2,a\n", "x,y\n1.5,b\n2.5,c\n3.5,d\n")
    assert (table.classes, table.y[3:].tolist(), summary.class_counts) == (("b", "c", "d", "a"), [0, 3], (1, 1, 1, 0))


def test_test_rows_copied_from_training_are_named(with_test, noise, said):
    assert "10 rows copied from training" in said(with_test(noise()[95:105], noise())[1], "warning")


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("x,who,y\n1,s,no\n", "test.csv lacks 'colour'"),
        ("x,colour,who,y\n1,red,q,no\n", "'who' has 'q' in both"),
        ("x,colour,who,y\n1,red,s,0\n2,red,s,1\n", "'0', '1' do not occur in training"),
        ("x,colour,who,y\n1,red,s,\n", "empty in every row"),
        ("x,colour,who,y\nlow,red,s,no\n", "'x' holds 'low'"),
        ("1,red,no\n2,red,no\n", "3 columns and data.csv has 4"),
    ],
)
def test_a_test_file_that_does_not_fit_is_refused(with_test, test, message):
    with pytest.raises(StudyError, match=message):
        with_test(test, group="who")
