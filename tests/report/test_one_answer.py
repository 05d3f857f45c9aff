"""On random studies, every mark, interval, sentence and figure agrees with the tables of verdicts."""

import json
import re

import numpy as np
import pytest

from foldwise.report import charts, contents, prose
from foldwise.report.answer import advice
from foldwise.report.results import Results
from foldwise.report.sections.section import View
from tests.report.made_studies import CV, FIXED, LOO, study


@pytest.fixture(scope="module", params=range(10))
def made(request):
    random = np.random.default_rng(request.param)
    skills = {f"m{place}": random.uniform(0.3, 2.2) for place in range(random.integers(2, 7))} | {"prior": 0}
    scheme = (CV, FIXED, CV, CV, LOO)[request.param % 5]
    outline, tables = study(
        skills,
        schemes=(scheme,),
        classes=(("no", "yes"), ("a", "b", "c"), ())[request.param % 3],
        rows=30 if scheme is LOO else int(random.integers(50, 200)),
        alpha=float(random.choice([0.05, 0.1])),
        control="m0" if request.param % 4 == 3 else None,
    )
    return View.of(Results(outline, tables), outline.datasets[0]), tables


def shortlist_of(tables, measure):
    """The tested models, each with whether it is on the shortlist."""
    rows = tables["shortlist"].query("measure == @measure").dropna(subset="p")
    return dict(zip(rows["model"], rows["on_shortlist"], strict=True))


def items_of(view, writers):
    sections = list(contents.written(writers, view))
    return {item.name.partition("__")[0] + type(item).__name__: item for s in sections for item in s.tables + s.figures}


def test_the_leaderboard_its_figures_and_the_sentences_follow_the_shortlist(made):
    headline, tables = made
    for board in (each for each in headline.boards.values() if each.measure in set(tables["choice"]["measure"])):
        view, is_on = View(headline.results, board), shortlist_of(tables, board.measure)
        items = items_of(view, contents.OF_MEASURE)
        models, verdicts, values = (entries for _, entries in items["leaderboardDisplayTable"].columns[:3])
        for model, verdict, value in zip(models, verdicts, values, strict=True):
            assert (verdict.text == "ruled out") == (not is_on.get(model.text, True))
            assert verdict.text.endswith("best") == bool(value.mark) == is_on.get(model.text, False)
        assert {dot.row for dot in items["estimatesFigureSpec"].shape.dots if dot.hollow} == {
            model for model in is_on if not is_on[model]
        }
        for dot in items["differencesFigureSpec"].shape.dots if is_on else ():
            assert dot.hollow == (dot.low > 0) == (not is_on[dot.row])
        answer = advice.answer(view)
        if is_on and not board.has_no_signal:
            rivals, *rest = map(prose.plain, answer.parts["What else may be as good"])
            assert {board.recommended, *re.findall(r"m\d", rivals)} == {model for model in is_on if is_on[model]}
            assert not any(is_on[model] for model in re.findall(r"m\d", " ".join(rest)))
            assert ("is a clear winner" in answer.reasons[0]) == (sum(is_on.values()) == 1)


def test_a_measure_is_marked_only_where_it_was_tested(made):
    view, tables = made
    (_, models), *columns = items_of(view, contents.OF_SCHEME)["estimatesDisplayTable"].columns
    for board, (_, entries) in zip((each for each in view.boards.values() if each.estimates), columns, strict=True):
        marked = {model.text for model, entry in zip(models, entries, strict=True) if entry.mark}
        assert marked == {model for model, is_on in shortlist_of(tables, board.measure).items() if is_on}


def test_a_pairs_interval_as_shown_leaves_out_zero_exactly_when_its_verdict_is_clear(made):
    view, tables = made
    verdicts = tables["comparisons"].set_index(["measure", "model_a", "model_b"])["verdict"].to_dict()
    for board in (each for each in view.boards.values() if each.contrasts):
        shown = json.loads(charts.pairs(board))
        for a, b, relation, _, low, high, p in zip(*shown["columns"], strict=True):
            verdict = verdicts[board.measure, shown["models"][a], shown["models"][b]]
            assert shown["words"][relation][0] == {"a": "better", "b": "worse"}.get(verdict, verdict)
            assert (verdict in "ab") == (low > 0 or high < 0) == (p < 1000 * view.dataset.judging.alpha)


def test_the_mcnemar_matrix_marks_the_pairs_that_the_verdicts_on_error_do(made):
    view, tables = made
    figure, pairs = items_of(view, contents.OF_SCHEME).get("mcnemarFigureSpec"), tables["comparisons"]
    marked = set()
    if figure:
        models, marks = figure.shape.rows, np.array(figure.shape.matrices[0].marks)
        marked = {(models[row], models[column]) for row, column in np.argwhere(marks == "row")}
    clear = pairs.query("measure == 'error' and verdict in ('a', 'b')").itertuples()
    assert marked == {(row.model_a, row.model_b)[:: 1 if row.verdict == "a" else -1] for row in clear}
