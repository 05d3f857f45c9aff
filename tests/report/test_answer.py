import pandas as pd
import pytest

from foldwise.report import prose
from foldwise.report.contents import gather
from foldwise.report.mean_ranks import rankings
from foldwise.report.results import Results
from foldwise.report.terminal import leaderboard
from foldwise.settings.outline import ModelOutline
from tests.report.made_studies import CV, FIXED, LOO, SKILLS, study


def answer(outline, tables):
    return " ".join(prose.plain(each) for paragraphs in gather(Results(outline, tables)).answers for each in paragraphs)


def estimate(tables, model, measure="error", scheme="cv"):
    return tables["estimates"].set_index(["scheme", "model", "measure"]).loc[scheme, model, measure]


def test_the_answer_gives_the_best_its_interval_its_ties_the_references_and_the_ensembles():
    outline, tables = study()
    best, text = estimate(tables, "adaboost-tree"), answer(outline, tables)
    interval = f"{best.value:.3f} (95% interval {best.low:.3f} to {best.high:.3f})"
    assert text.startswith(f"adaboost-tree has the lowest error on toy: {interval}")
    assert "There is no clear winner." in text
    assert "It cannot be told apart from bagging-tree." in text
    assert "adaboost-tree is better than xgboost" in text
    assert "adaboost-tree is better than prior" in text
    assert (
        "Bagging helped tree. Boosting helped tree. Between bagging and boosting, neither clearly won for tree." in text
    )
    assert "equal" not in text


@pytest.mark.parametrize("skills", [{"good": 3, "poor": 0.5}, {"poor": 0.5, "good": 3}])
@pytest.mark.parametrize(("measure", "superlative"), [("error", "lowest error"), ("auc", "highest AUC")])
def test_the_winner_and_its_lead_do_not_depend_on_order_or_direction(skills, measure, superlative):
    outline, tables = study(skills, measure=measure)
    text, pair = answer(outline, tables), tables["comparisons"].set_index("measure").loc[measure]
    assert text.startswith(f"good has the {superlative}")
    assert "It is a clear winner." in text
    lead, low, high = map(float, text.split("poor, by ")[1].replace("(95% interval", "to").split(")")[0].split(" to "))
    assert [lead, low, high] == pytest.approx(
        [abs(pair.difference), *sorted([abs(pair.low), abs(pair.high)])], abs=0.006
    )


def test_a_scheme_without_a_test_says_why_and_falls_back_from_auc_to_error():
    text = answer(*study(schemes=(LOO,), rows=30, measure="auc"))
    assert "lowest error" in text
    assert "which gives no AUC" in text
    assert "There is no verdict. Leave-one-out fits share" in text
    assert "is better than" not in text


def test_the_outside_test_set_validates_the_first_schemes_winner():
    outline, tables = study({"a": 3, "b": 1}, schemes=(CV, FIXED))
    tables["estimates"].loc[tables["estimates"].eval("scheme == 'fixed' and model == 'b'"), "value"] = 0.0
    text = answer(outline, tables)
    assert f"choice, the error of a is {estimate(tables, 'a', scheme='fixed').value:.3f}" in text
    assert "b, which has the lowest error, 0.000" in text


def test_with_a_control_no_other_pair_gets_a_verdict():
    text = answer(*study(control="xgboost"))
    assert "tested only against the control, xgboost. The control is worse than adaboost-tree and bagging-tree." in text
    assert "adaboost-tree was not tested against prior" in text
    assert "clear winner" not in text


def test_equivalence_needs_a_margin():
    assert "equivalent, within the margin, to bagging-tree" in answer(*study(margin=0.2))


def test_one_model_has_an_estimate_and_no_comparison():
    assert answer(*study({"only": 1})).endswith("There is no other model to compare it with.")


def test_regression_is_judged_by_rmse():
    assert "has the lowest RMSE" in answer(*study(classes=()))


def test_a_prior_that_nothing_beats_is_said_so():
    outline, tables = study({"prior": 0, "tree": 1})
    tables["estimates"].loc[tables["estimates"]["model"] == "tree", "value"] = 0.6
    assert "No model does better than prior" in answer(outline, tables)


@pytest.fixture(scope="module")
def suite():
    return study({"prior": 0, "a": 1.0, "b": 1.0, "c": 3}, datasets=tuple("abcdefghi"), rows=100)


def test_across_datasets_the_answer_and_the_diagram_follow_the_pairwise_tests(suite):
    assert answer(*suite).startswith("Over 9 datasets, c has the best mean rank in error: 1.0 among 4 models")
    assert "c is better than all 3 other models" in answer(*suite)
    assert rankings(Results(*suite))[0].groups() == [(1, 2)]


def test_a_pair_without_a_test_is_never_counted_as_beaten(suite):
    for outline, tables in (suite, study({"prior": 0, "a": 1.0, "c": 3})):
        pairs = tables["comparisons"]
        untested = pairs.assign(p_holm=pairs.p_holm.mask((pairs.model_a == "a") & (pairs.model_b == "c")))
        said = leaderboard(outline, tables | {"comparisons": untested})
        assert "not tested against" in said
        assert "better than the rest" not in said
    assert "was not tested against a." in answer(outline, tables | {"comparisons": untested})


def test_the_terminal_has_a_line_for_each_dataset_and_names_failures(suite):
    outline, tables = suite
    failure = {"kind": "failed", "dataset": "a", "scheme": "cv", "model": "\x1b[31msvm", "message": "it\nbroke"}
    lines = leaderboard(outline, tables | {"problems": pd.DataFrame([failure])}).splitlines()
    assert [line.split()[:2] for line in lines[1:10]] == [[name, "c"] for name in "abcdefghi"]
    assert lines[-1] == r"Failed: \x1b[31msvm on a: it broke"
    assert len(lines) < 16


def test_the_methods_name_only_what_was_run():
    outline, tables = study()
    tables["estimates"] = tables["estimates"].query("model != 'adaboost-tree'")
    methods = gather(Results(outline, tables)).methods
    assert "4 models on toy (200 rows, 2 features, 2 classes)" in prose.plain(methods)
    assert prose.cited(methods) == ["breiman1984", "breiman1996", "chen2016", "holm1979", "nadeau2003"]


def test_the_methods_name_the_allowance_for_the_cut_where_it_applies():
    for settings, applies in (
        ({"measure": "f1"}, True),
        ({}, False),
        ({"measure": "f1", "classes": ("a", "b", "c")}, False),
    ):
        assert ("allowance for where a fit puts its cut" in gather(Results(*study(**settings))).methods) == applies


def test_the_methods_give_settings_in_words():
    outline, tables = study({"svm": 1.0, "prior": 0.0})
    settings = {"params": {"kernel": "rbf", "shrinking": False}, "tune": {"C": [1, 10], "gamma": {"low": 1, "high": 2}}}
    svm = outline.models[0].model_copy(update={"type": "sklearn.svm.SVC", "settings": settings})
    methods = gather(Results(outline.model_copy(update={"models": (svm, *outline.models[1:])}), tables)).methods
    assert "kernel = rbf, shrinking = false, C tuned over 1 and 10 and gamma tuned between 1 and 2" in methods


def test_the_methods_claim_nothing_about_fits_made_elsewhere():
    outline, tables = study()
    outline = outline.model_copy(update={"models": [ModelOutline(name=name, type="outside") for name in SKILLS]})
    methods = gather(Results(outline, tables)).methods
    assert "were made elsewhere" in methods
    assert "preprocessing" not in methods
