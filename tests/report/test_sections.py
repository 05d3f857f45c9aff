import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.report import contents
from foldwise.report.results import Results
from foldwise.report.sections import checklist
from tests.report.made_studies import CV, study


def figures(outline, tables, scheme="cv"):
    sections = contents.of_panel(Results(outline, tables), outline.datasets[0], scheme)
    return {each.name.partition("__")[0]: each for section in sections for each in section.figures}


def test_confusion_matrices_go_by_the_headline_measure():
    outline, tables = study({"a": 3, "b": 1}, rows=60, measure="auc")
    _, turned = study({"a": 1, "b": 3}, rows=60, measure="auc")
    for name in ("estimates", "shortlist", "choice"):
        tables[name] = pd.concat([tables[name].query("measure != 'auc'"), turned[name].query("measure == 'auc'")])
    assert [matrix.series for matrix in figures(outline, tables)["confusion"].shape.matrices] == ["b", "a"]


def test_calibration_and_net_benefit_have_bands_and_the_range_with_data_under_every_scheme():
    outline, tables = study({"a": 2}, schemes=(CV, CV.model_copy(update={"name": "again"})), rows=60)
    curves = tables["curves"]
    curves.loc[curves["curve"] == "reliability", ["x", "y", "low", "high"]] *= 0.28
    curves.loc[(curves["curve"] == "net_benefit") & (curves["x"] > 0.35), "y"] = 0
    found = figures(outline, tables, "again")
    assert np.ravel(found["reliability"].shape.limits).tolist() == pytest.approx([0, 0.3, 0, 0.3])
    assert found["net_benefit"].shape.limits[0] == (0, 0.4)
    for kind in ("reliability", "net_benefit"):
        (line,) = found[kind].shape.lines
        assert found[kind].has_files
        assert len(line.low) == len(line.high) == len(line.x)


def test_the_checklist_has_each_of_the_27_items():
    (section,) = checklist.sections(Results(*study({"a": 1}, rows=30)))
    numbers = set()
    for entry in section.tables[0].columns[0][1]:
        for item in entry.text.split(", "):
            ends = [int(end.rstrip("abcdefg")) for end in item.split("–") if end[0].isdigit()]
            numbers |= set(range(ends[0], ends[-1] + 1))
    assert numbers == set(range(1, 28))


def test_a_notebook_shows_the_answer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("foldwise.report.drawing._draw_all", lambda *_: [])
    truth = np.array(["no", "yes"] * 50)
    predictions = pd.DataFrame({"y": truth, "good": truth, "poor": np.sort(truth)})
    assert "Use <b>good</b>" in foldwise.compare(predictions, truth="y")._repr_html_()
