import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.report import prose
from foldwise.report.answer import advice
from foldwise.report.results import Results
from foldwise.report.sections import ablation, across, drivers, signal
from foldwise.report.sections.section import View
from foldwise.statistics.across import summarise
from tests.report.made_studies import study

SKILLS = {"prior": 0.0, "tree": 0.6, "good": 2.5, "twin": 2.45}


@pytest.fixture(scope="module")
def few():
    return study(SKILLS, datasets=("a", "b", "c"), rows=100)


def said(outline, tables):
    return " ".join(map(prose.plain, across.answer(Results(outline, tables))))


def cells(table):
    return {title: [entry.text for entry in entries] for title, entries in table.columns}


def test_three_datasets_name_what_is_best_on_them_and_admit_that_a_new_one_is_open(few):
    answer = said(*few)
    assert answer.startswith(("On these 3 datasets, good has the best", "On these 3 datasets, twin has the best"))
    assert "clearly beats guessing (prior)" in answer
    assert "The other one is clearly worse" in answer
    assert "no model can be ruled out. Too few datasets" in answer


def test_the_results_table_has_every_interval_and_ends_with_the_mean_ranks(few):
    (table,) = (each for each in next(across.sections(Results(*few))).tables if each.table == "overview")
    assert cells(table)["Dataset"] == ["a", "b", "c", "Mean rank"]
    assert (cells(table)["tree"][-1], cells(table)["prior"][-1]) == ("3.00", "–")
    assert all(entry.interval for entry in dict(table.columns)["tree"][:3])


def test_a_varied_model_gets_its_effects_with_the_mean_over_datasets_first(few):
    outline, tables = few
    levels = {"tree": "1", "good": "50"}
    models = tuple(
        m.model_copy(update={"variant_of": "mine", "levels": {"size": levels[m.name]}}) if m.name in levels else m
        for m in outline.models
    )
    outline = outline.model_copy(update={"models": models})
    (section,) = ablation.sections(Results(outline, tables | summarise(outline, tables)))
    assert [dot.row for dot in section.figures[0].shape.dots] == ["size: 1 → 50"]
    shown = cells(section.tables[0])
    assert (shown["Dataset"][:3], shown["Verdict"][:2]) == (["mean of all", "mean of all", "a"], ["", "better"])


def test_a_formula_is_listed_by_weight_with_its_odds_ratios(few):
    outline, tables = few
    terms = {"feature": ["", "age", "sex", "sex"], "level": ["", "", "f", "m"], "value": [-2, 0.001, 0, np.log(3)]}
    rows = pd.DataFrame(terms | {"per_sd": [None, 0.02, None, None], "dataset": "a", "model": "good", "class": "yes"})
    (section,) = drivers.sections(View.of(Results(outline, tables | {"coefficients": rows}), outline.datasets[0]))
    shown = cells(section.tables[0])
    assert shown["Term"] == ["(intercept)", "sex = f", "sex = m", "age"]
    assert shown["Odds ratio"] == ["–", "1.000", "3.000", "1.001"]


@pytest.mark.parametrize(("p", "finding"), [(0.01, "The features carry signal"), (0.3, "No signal was found")])
def test_the_permutation_test_says_what_it_found(few, p, finding):
    outline, tables = few
    row = {"dataset": "a", "model": "good", "measure": "error", "value": 0.2, "chance": 0.5, "permutations": 99}
    results = Results(outline, tables | {"permutation": pd.DataFrame([row | {"p": 0.01, "p_adjusted": p}])})
    assert next(signal.sections(View.of(results, outline.datasets[0]))).items[0].startswith(finding)


@pytest.mark.parametrize(("better", "best"), [("higher", "knn"), ("lower", "svm")])
def test_a_table_of_scores_gets_ranks_tests_and_a_page(better, best, tmp_path, monkeypatch, capsys):
    from scipy import stats

    monkeypatch.chdir(tmp_path)
    scores = pd.DataFrame(
        np.random.default_rng(0).normal([0.7, 0.75, 0.8], 0.02, (12, 3)), columns=["svm", "rf", "knn"]
    )
    tables = foldwise.compare(scores, scores=better)
    assert tables.ranks.friedman_p[0] == pytest.approx(stats.friedmanchisquare(*scores.T.to_numpy()).pvalue)
    assert list(tables.ranks.model[tables.ranks.on_shortlist]) == [best]
    assert f"Over 12 datasets, {best} has the best mean rank" in capsys.readouterr().out
    assert "We compared the given scores of 3 models on 12 datasets" in tables.report.read_text()


@pytest.mark.parametrize(("first", "is_named"), [(0.2, True), (0.05, False)])
def test_a_column_that_carries_the_score_is_named_in_the_opening(few, first, is_named):
    outline, tables = few
    dataset = outline.datasets[0]
    dataset = dataset.model_copy(update={"summary": dataset.summary.model_copy(update={"features": tuple("tuvw")})})
    rows = pd.DataFrame({"feature": list("tuvw"), "value": [first, 0.03, 0.01, -0.01], "spread": 0.01})
    rows = pd.concat([rows.assign(dataset="a", scheme="cv", measure="error", model=model) for model in SKILLS])
    opening = advice.answer(View.of(Results(outline, tables | {"importance": rows}), dataset)).reasons
    assert ("One column, t, carries the score" in prose.plain(" ".join(opening))) == is_named
