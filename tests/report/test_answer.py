import pandas as pd
import pytest

from foldwise.report import prose
from foldwise.report.answer import advice
from foldwise.report.leaderboard import leaderboards
from foldwise.report.page import summary
from foldwise.report.results import Results
from foldwise.report.sections.section import View
from foldwise.report.terminal import leaderboard
from foldwise.settings.datasets import Finding
from tests.report.made_studies import CV, FIXED, LOO, joined, study, with_analyses, with_leak, with_summary


def said(outline, tables):
    """What the terminal prints, on one line."""
    return " ".join(leaderboard(outline, tables).split())


def row(table, **values):
    (found,) = table[(table[list(values)] == pd.Series(values)).all(axis=1)].itertuples()
    return found


@pytest.fixture(scope="module")
def usual():
    return study()


def test_the_answer_says_what_to_use_how_good_it_will_be_and_what_else_may_be(usual):
    choice, text = row(usual[1]["choice"], measure="error"), said(*usual)
    (other,) = {"adaboost-tree", "bagging-tree"} - {choice.recommended}
    assert text.startswith(f"Use {choice.recommended} on toy.")
    assert f"about {choice.honest_value:.3f} (95% interval {choice.low:.3f} to {choice.high:.3f})" in text
    assert "Error is the share of cases put in the wrong class. Guessing gives 0.500." in text
    assert f"What else may be as good {other} (" in text
    assert "luck can explain: xgboost and tree." in text
    assert f"about {choice.detectable:.2g} between" in text
    assert "Neither bagging nor boosting was clearly better." in text


def test_it_says_what_the_model_misses(usual):
    model, confusion = row(usual[1]["choice"], measure="error").recommended, usual[1]["confusion"]
    missed, alarms = (
        row(confusion, model=model, truth=a, predicted=b).count for a, b in (("yes", "no"), ("no", "yes"))
    )
    words = f"misses {missed:.0f} of every 100 cases of class yes, and raises a false alarm on {alarms:.0f} of"
    assert words in said(*usual)


def test_it_names_the_features_that_drive_the_model(usual):
    outline, tables = usual[0], with_analyses(*usual)
    own = tables["importance"][tables["importance"]["model"] == row(tables["choice"], measure="error").recommended]
    assert "It relies most on {}, {} and {}.".format(*own.nlargest(3, "value")["feature"]) in said(outline, tables)


@pytest.mark.parametrize("skills", [{"good": 3, "poor": 0.5}, {"poor": 0.5, "good": 3}])
@pytest.mark.parametrize(("measure", "superlative"), [("error", "lowest error"), ("auc", "highest AUC")])
def test_the_winner_does_not_depend_on_order_or_direction(skills, measure, superlative):
    text = said(*study(skills, measure=measure, rows=100))
    assert text.startswith(f"Use good on toy. good has the {superlative}")
    assert "It is a clear winner" in text


def test_it_recommends_nothing_when_no_model_beats_guessing():
    text = said(*study({"prior": 0, "a": 0.01, "b": 0.02}, rows=100))
    assert text.startswith("No model clearly beats guessing on toy.")
    assert "Use none of these models yet." in text


def test_a_scheme_that_refutes_the_first_stands_beside_the_headline():
    skills = {"prior": 0, "a": 2.0}
    outline, tables = study(skills, schemes=(CV, CV.model_copy(update={"name": "batch"})), measure="auc", rows=100)
    _, poor = study({"prior": 0, "a": 0.01}, schemes=outline.schemes[1:], measure="auc", rows=100)
    tables = joined({name: rows[rows["scheme"] == "cv"] for name, rows in tables.items() if "scheme" in rows}, poor)
    opening = " ".join(leaderboard(outline, tables).split("\n\n")[0].split())
    assert opening.startswith("a is the choice on toy, but its score does not hold under every scheme.")
    shown = float(opening.partition("(batch), the AUC of a is ")[2].split()[0])
    assert shown == pytest.approx(row(poor["estimates"], model="a", measure="auc").value, abs=0.005)
    assert "no model clearly beats guessing" in opening


def test_it_says_when_another_measure_rules_the_model_out():
    # The second ranks the cases better, but its probabilities are too timid.
    outline, tables = study({"a": 3, "b": 1}, rows=100)
    _, turned = study({"a": 1, "b": 3}, rows=100)
    for name in ("estimates", "shortlist", "choice", "comparisons"):
        tables[name] = pd.concat([tables[name].query("measure != 'auc'"), turned[name].query("measure == 'auc'")])
    assert "a is ruled out by others, where the best is b by AUC." in said(outline, tables)


def test_a_suspected_leak_gives_both_results_and_the_twin_gives_the_advice():
    outline, tables = with_leak()
    text, results = said(outline, tables), Results(outline, tables)
    honest, flattered = (row(tables["choice"], dataset=name, measure="error") for name in ("toy-without", "toy"))
    assert text.startswith("Use a on toy-without.")
    assert "duration (it alone predicts the target). This result is without it. With it, as toy, b would" in text
    assert f"about {honest.honest_value:.2f}"[:-1] in text
    assert f"would reach {flattered.honest_value:.3f}"[:-1] in text
    leaky = advice.answer(View.of(results, outline.datasets[0]))
    assert prose.plain(leaky.headline) == "Do not rely on these results yet: duration may give the answer away."


def test_a_scheme_without_a_test_says_why_and_falls_back_from_auc_to_error():
    text = said(*study(schemes=(LOO,), rows=30, measure="auc"))
    assert "but that was not tested" in text
    assert "This scheme gives no AUC, so error stands in for it." in text
    assert "There is no verdict. Leave-one-out fits share" in text
    assert "ruled out" not in text


def test_the_outside_test_set_validates_the_first_schemes_choice():
    outline, tables = study({"a": 3, "b": 1}, schemes=(CV, FIXED), rows=100)
    outside = row(tables["estimates"], scheme="fixed", model="a", measure="error")
    assert f"no part in the choice, its error is {outside.value:.2f}" in said(outline, tables)


def test_another_measure_says_whose_answer_counts(usual):
    results = Results(*usual)
    answer = advice.answer(View(results, leaderboards(results, usual[0].datasets[0], "cv")["auc"]))
    assert prose.plain(answer.headline).startswith("By AUC under cv, the choice would be")
    assert prose.plain(answer.reasons[-1]).startswith("The study's answer goes by error on toy under cv: use")


def test_one_model_has_an_estimate_and_no_comparison():
    text = said(*study({"only": 1}, rows=40))
    assert "It is the only model to choose from" in text
    assert "What else" not in text


def test_regression_is_judged_by_rmse():
    assert "the lowest RMSE" in said(*study(classes=(), rows=60))


def test_the_terminal_names_every_column_left_out_and_whole_warnings_but_no_notes(usual):
    columns, warning = [f"id{place}" for place in range(40)], "A long warning. " * 20 + "Use `keep`."
    findings = (Finding(level="warning", message=warning), Finding(level="note", message="One row is a copy."))
    outline = with_summary(usual[0], left_out=dict.fromkeys(columns, "it names the rows"), findings=findings)
    text = said(outline, usual[1])
    assert f"Left out of toy: {', '.join(columns[:-1])} and id39 (it names the rows)." in text
    assert f"Warning: {warning}" in text
    assert "copy" not in text


def test_the_terminal_has_a_line_for_each_dataset_and_names_failures():
    outline, tables = study({"prior": 0, "a": 1.0, "c": 3}, datasets=tuple("xyz"), rows=100)
    failure = {"kind": "failed", "dataset": "x", "scheme": "cv", "model": "\x1b[31msvm", "message": "it\nbroke"}
    lines = leaderboard(outline, tables | {"problems": pd.DataFrame([failure])}).splitlines()
    assert [line.split()[:2] for line in lines if line[:2] in ("x ", "y ", "z ")] == [[name, "c"] for name in "xyz"]
    assert r"Warning: x: This leaves out \x1b[31msvm, which failed." in lines
    assert lines[-1] == r"Failed: \x1b[31msvm on x: it broke"


def test_a_notebook_gets_the_answer_and_no_link_or_script(usual):
    html = summary(Results(*usual))
    assert f"Use <b>{row(usual[1]['choice'], measure='error').recommended}</b>" in html
    assert "<table>" in html
    assert "href" not in html
    assert "<script" not in html


def test_a_warning_about_no_one_dataset_is_still_given(usual):
    problems = pd.DataFrame([{"kind": "data", "dataset": "", "message": "Two rows were merged."}])
    unresampled = [dataset.model_copy(update={"schemes": ()}) for dataset in usual[0].datasets]
    assert "Warning: Two rows were merged." in said(usual[0], usual[1] | {"problems": problems})
    outline, tables = study({"a": 1, "b": 2}, datasets=("toy", "other"), rows=40)
    outline = outline.model_copy(update={"datasets": unresampled})
    scores = {name: tables[name] for name in ("overview", "ranks", "rank_comparisons")}
    assert "Warning: Two rows were merged." in said(outline, scores | {"problems": problems})
