import re
from pathlib import Path

from foldwise.datasets.prepare import prepare
from foldwise.report import methods as methods_module
from foldwise.report import prose
from foldwise.report.bibliography import bibtex
from foldwise.report.methods import passages
from foldwise.report.results import Results
from foldwise.settings.datasets import Request
from foldwise.settings.outline import ModelOutline
from tests.report.made_studies import SKILLS, study, with_summary


def paragraph(results):
    return " ".join(passages(results))


def test_the_methods_name_only_what_was_run():
    outline, tables = study()
    tables["estimates"] = tables["estimates"].query("model != 'adaboost-tree'")
    methods = paragraph(Results(outline, tables))
    assert "4 models on toy (200 rows, 2 features, 2 classes)" in prose.plain(methods)
    assert prose.cited(methods) == [
        *(
            "breiman1984",
            "breiman1996",
            "chen2016",
            "hothorn2008",
            "hsu1984",
            "lei2020",
            "nadeau2003",
            "tsamardinos2018",
        )
    ]


def test_the_methods_name_the_allowance_for_the_cut_where_it_applies():
    for settings, applies in (
        ({"measure": "f1"}, True),
        ({}, False),
        ({"measure": "f1", "classes": ("a", "b", "c")}, False),
    ):
        assert ("allowance for where a fit puts its cut" in paragraph(Results(*study(**settings)))) == applies


def test_the_methods_give_settings_in_words():
    outline, tables = study({"svm": 1.0, "prior": 0.0})
    settings = {"params": {"kernel": "rbf", "shrinking": False}, "tune": {"C": [1, 10], "gamma": {"low": 1, "high": 2}}}
    svm = outline.models[0].model_copy(update={"type": "sklearn.svm.SVC", "settings": settings})
    methods = paragraph(Results(outline.model_copy(update={"models": (svm, *outline.models[1:])}), tables))
    assert "kernel = rbf, shrinking = false, C tuned over 1 and 10 and gamma tuned between 1 and 2" in methods


def test_the_methods_claim_nothing_about_fits_made_elsewhere():
    outline, tables = study()
    outline = outline.model_copy(update={"models": [ModelOutline(name=name, type="outside") for name in SKILLS]})
    methods = paragraph(Results(outline, tables))
    assert "were made elsewhere" in methods
    assert "preprocessing" not in methods


def test_the_methods_say_what_was_done_to_the_data():
    outline, tables = study({"a": 1, "b": 2}, rows=40)
    facts = {
        "missing_values": 7,
        "left_out": {"id": "it names the rows"},
        "details": {"rows_left_out": {"with no outcome": 3}},
    }
    methods = prose.plain(paragraph(Results(with_summary(outline, **facts), tables)))
    for words in (
        "3 rows with no outcome",
        "no model saw id (it names the rows)",
        "training mean",
        "class of toy was yes",
    ):
        assert words in methods


def test_the_methods_give_the_steps_and_how_tuning_was_done():
    outline, tables = study({"a": 1, "b": 2}, rows=40)
    settings = {"select": {"k": 5}, "balance": "smote", "threshold": {"sensitivity": 0.9}, "tune": {"k": [1, 3]}}
    models = [outline.models[0].model_copy(update={"settings": settings}), outline.models[1]]
    written = {"measure": "auc", "tuning": {"folds": 3}, "learners": {}}
    methods = paragraph(Results(outline.model_copy(update={"models": models, "study": written}), tables))
    for words in ("best 5 features", "SMOTE", "sensitivity of 0.9", "optimised AUC by 3-fold cross-validation"):
        assert words in prose.plain(methods)
    assert "chawla2002" in prose.cited(methods)


def test_every_work_that_the_methods_can_cite_is_in_the_bibliography():
    keys = re.findall(r"'([a-z]+\d{4})'|\"([a-z]+\d{4})\"", Path(methods_module.__file__).read_text())
    assert len(keys) > 15
    assert all(key[-4:] in bibtex(key) for key in map("".join, keys))


def test_the_rows_that_a_file_loses_are_counted_for_the_methods(tmp_path):
    rows = [f"{place * 37 % 101},{'' if place < 2 else 'ab'[place % 2]}" for place in range(60)]
    (tmp_path / "d.csv").write_text("\n".join(["x,y", *rows]))
    _, summary = prepare(Request(path=str(tmp_path / "d.csv"), target="y"))
    assert summary.details["rows_left_out"] == {"with no outcome": 2}
