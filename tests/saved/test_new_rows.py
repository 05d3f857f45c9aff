"""New rows are read as the training rows were, so that some of those very rows get the model's own predictions."""

import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import foldwise
from foldwise.datasets.prepare import read_dataset
from foldwise.errors import StudyError
from foldwise.jobs.predict import predict_file
from foldwise.saved.saving import fit_and_save
from foldwise.settings.datasets import Request
from foldwise.settings.models import Recipe, recipe
from foldwise.settings.outline import DatasetOutline, Judging

ROWS = 120


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(ROWS, 3)).round(3), columns=list("abc"))
    return frame.assign(y=(frame.a + random.normal(size=ROWS) > 0) * 1)


def fitted(tmp_path, file, made=None, **source):
    """The saved model, and its probabilities of the second class for the table that it was fitted on."""
    prepared = read_dataset(Request(path=str(tmp_path / file), **source))
    dataset = DatasetOutline(name="d", summary=prepared.summary, judging=Judging(measure="error"), schemes=())
    about = {"model": "m", "reading": prepared.reading}
    fit_and_save(tmp_path / "m", made or recipe("logistic"), prepared.table, prepared.features, dataset, about)
    saved = foldwise.load(tmp_path / "m", trust=True)
    return saved, saved.model.predict(prepared.table, np.arange(ROWS))[:, 1]


def predicted(saved, path, **said):
    return predict_file(saved, path, (), **said)[0].iloc[:, -1].to_numpy()


@pytest.mark.parametrize("order", ["yabc", "bayc", "bcay"])
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("left_out", [[], ["y"]])
def test_without_a_header_columns_are_paired_by_position_with_or_without_the_target(
    data, tmp_path, order, header, left_out
):
    data[list(order)].to_csv("d.csv", header=False, index=False)
    saved, expected = fitted(tmp_path, "d.csv", recipe("logistic", select={"k": 1}), target=order.index("y"))
    data[list(order)].drop(columns=left_out)[:9].to_csv("new.csv", header=header, index=False)
    np.testing.assert_allclose(predicted(saved, tmp_path / "new.csv"), expected[:9])
    np.testing.assert_allclose(
        saved.predict_proba(pd.read_csv("new.csv", header=0 if header else None))[:, 1], expected[:9]
    )


def test_without_a_header_other_columns_are_refused_unless_they_have_the_models_names(data, tmp_path):
    data[list("yabc")].to_csv("d.csv", header=False, index=False)
    saved, expected = fitted(tmp_path, "d.csv", recipe("logistic", select={"k": 1}), target=0)
    data[["a", "b"]].to_csv("new.csv", header=False, index=False)
    with pytest.raises(StudyError, match="has 2 columns, and the training file had 4"):
        predicted(saved, tmp_path / "new.csv")
    data[["a"]].to_csv("new.csv", header=["column1"], index=False)
    np.testing.assert_allclose(predicted(saved, tmp_path / "new.csv"), expected)


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_a_few_rows_of_words_do_not_lose_their_first_to_a_header(data, tmp_path, rows):
    words = data.apply(lambda column: pd.cut(column, 4, labels=[f"{column.name}_{each}" for each in "pqrs"]))
    words.to_csv("d.csv", header=False, index=False)
    saved, expected = fitted(tmp_path, "d.csv", target="last", group="none")
    words[:rows].drop(columns="y").to_csv("new.csv", header=False, index=False)
    np.testing.assert_allclose(predicted(saved, tmp_path / "new.csv"), expected[:rows])


@pytest.mark.parametrize("samples", [1, 5])
def test_transposed_samples_get_their_other_features_from_labels(data, tmp_path, samples):
    data.index = pd.Index([f"S{row}" for row in range(ROWS)], name="sample")
    data[["a", "b"]].T.rename_axis("gene").to_csv("d.csv")
    data[["c", "y"]].to_csv("labels.csv")
    saved, expected = fitted(tmp_path, "d.csv", transpose=True, labels=str(tmp_path / "labels.csv"), target="y")
    data[["b", "a"]][:samples].T.rename_axis("gene").to_csv("new.csv")
    data[["c"]][::-1].to_csv("more.csv")
    np.testing.assert_allclose(predicted(saved, tmp_path / "new.csv", labels=tmp_path / "more.csv"), expected[:samples])


@pytest.mark.parametrize(("labelled", "shown"), [((1, 5), (1, 3, 5)), ((1, 3, 5), (1, 2, 4))])
def test_value_labels_apply_as_in_training_whichever_codes_the_new_rows_hold(data, tmp_path, labelled, shown):
    data["a"] = pd.qcut(data.a, 5, labels=False) + 1.0
    labels, some = {"a": {code: f"answer {code}" for code in labelled}}, data.a.isin(shown)
    pyreadstat.write_sav(data, "d.sav", variable_value_labels=labels)
    pyreadstat.write_sav(data[some], "new.sav", variable_value_labels=labels)
    saved, expected = fitted(tmp_path, "d.sav", target="y")
    np.testing.assert_allclose(predicted(saved, tmp_path / "new.sav"), expected[some])
    table = read_dataset(Request(path=str(tmp_path / "d.sav"), test=str(tmp_path / "new.sav"), target="y")).table
    np.testing.assert_array_equal(table.x[ROWS:], table.x[:ROWS][some])


def test_a_skipped_row_is_reported(data, tmp_path):
    data.to_csv("d.csv", index=False)
    (tmp_path / "new.csv").write_text("state,a,b,c\nNY,1,0,1\nTX,0,1,1\nTotal,1,1,2\n")
    found, remarks = predict_file(fitted(tmp_path, "d.csv", target="y")[0], tmp_path / "new.csv", ())
    assert (len(found), remarks) == (2, ["Skipped the row 'Total' below the table."])


def test_a_time_that_no_longer_holds_dates_is_refused_though_only_its_parts_are_features(data, tmp_path):
    data = data.assign(day=(np.datetime64("2020-01-01") + 5 * np.arange(ROWS)).astype(str))
    data.to_csv("d.csv", index=False)
    saved, expected = fitted(tmp_path, "d.csv", target="y", time="day")
    np.testing.assert_allclose(saved.predict_proba(data)[:, 1], expected)
    with pytest.raises(StudyError, match="'day' holds 'week 1'"):
        saved.predict(data.assign(day="week 1"))


def test_the_file_holds_no_remark_from_a_cell_and_no_level_of_a_column_that_it_does_not_read(data, tmp_path):
    data = data.astype({"a": str}).assign(doctor=np.resize(["Okafor", "Lindqvist", "Baptiste"], ROWS))
    data.loc[7, "a"] = "ask Mrs Whitlock"
    data.to_csv("d.csv", index=False)
    saved, expected = fitted(tmp_path, "d.csv", recipe("knn", select={"k": 1}), target="y")
    with zipfile.ZipFile("m") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"Whitlock" not in content and b"Okafor" not in content
    found, remarks = predict_file(saved, tmp_path / "d.csv", ())
    assert (list(found.p_1), remarks) == (list(expected), [])


def test_rows_that_a_foreign_estimator_cannot_take_get_a_message(data, tmp_path):
    data.to_csv("d.csv", index=False)
    made = Recipe(type="sklearn.linear_model.LogisticRegression", settings={"params": {}, "input": "frame"})
    with pytest.raises(StudyError, match=r"failed on X \(ValueError: Input X contains NaN"):
        fitted(tmp_path, "d.csv", made, target="y")[0].predict(data.assign(a=np.nan))


def test_no_rows_get_no_predictions(data, tmp_path):
    data.to_csv("d.csv", index=False)
    saved = fitted(tmp_path, "d.csv", recipe("mlp", epochs=1), target="y")[0]
    assert (saved.predict(data[:0]).shape, saved.predict_proba(data[:0]).shape) == ((0,), (0, 2))


@pytest.mark.parametrize("distinct", [3, ROWS])
def test_times_of_day_are_the_same_in_every_format(data, tmp_path, distinct):
    data = data.assign(at=pd.to_datetime(11 * (np.arange(ROWS) * 7 % distinct), unit="m").time)
    data.to_parquet("d.parquet")
    data.to_csv("d.csv", index=False)
    for file, other in (("d.csv", "d.parquet"), ("d.parquet", "d.csv")):
        saved, expected = fitted(tmp_path, file, target="y")
        assert "at" in saved.needed
        np.testing.assert_allclose(predicted(saved, tmp_path / other), expected)
        np.testing.assert_allclose(saved.predict_proba(data)[:, 1], expected)
