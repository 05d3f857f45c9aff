from foldwise.report import prose
from foldwise.report.methods import paragraph
from foldwise.report.results import Results
from foldwise.settings.outline import ModelOutline
from tests.report.made_studies import SKILLS, study


def test_the_methods_name_only_what_was_run():
    outline, tables = study()
    tables["estimates"] = tables["estimates"].query("model != 'adaboost-tree'")
    methods = paragraph(Results(outline, tables))
    assert "4 models on toy (200 rows, 2 features, 2 classes)" in prose.plain(methods)
    assert prose.cited(methods) == ["breiman1984", "breiman1996", "chen2016", "hothorn2008", "nadeau2003"]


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
