"""One model against another."""

import math
from collections.abc import Iterator

from foldwise.report import rounding
from foldwise.report.display_table import DisplayTable, p_values, plain, texts, with_intervals
from foldwise.report.leaderboard import Leaderboard
from foldwise.report.results import text_of
from foldwise.report.sections.section import Section, View
from foldwise.report.shapes import FigureSpec, Heatmap, Heatmaps
from foldwise.report.trimming import only

_MOST_MODELS = 64
_VERDICTS = {"better": "a better", "worse": "b better"}
_MARKS = {"better": "row", "worse": "column"}
_PAIR = {"model_a": "Model a", "model_b": "Model b"}
_STRICTER = (
    "Allowing for all pairs sets a higher bar than the shortlist does, which asks only whether a model may be the "
    "best. So a model can be ruled out although none of its pairs is clear."
)


def sections(view: View) -> Iterator[Section]:
    board = view.board
    if not board.contrasts:
        return
    control = view.dataset.judging.control
    opening = (
        "The intervals and p-values here allow for all the pairs that were tested, so a difference is clear exactly "
        "when its interval leaves out zero. "
        + ("Only the pairs with the control were tested." if control else _STRICTER)
    )
    yield Section("pairs", "One model against another", [board, opening, *([_table(view)] if view.is_headline else [])])


def _table(view: View) -> DisplayTable:
    board, contrasts = view.board, view.board.contrasts.values()
    columns = [
        ("Model a", texts(a for a, _ in board.contrasts)),
        ("Model b", texts(b for _, b in board.contrasts)),
        ("a − b", with_intervals((each[:3] for each in contrasts), board.places_of(contrasts))),
        ("p", p_values(each.p for each in contrasts)),
        ("Verdict", texts(_VERDICTS.get(each.relation, each.relation) for each in contrasts)),
    ]
    caption = f"Differences in {board.label}. The {board.level} intervals and p allow for all the pairs in the table."
    caption += "" if view.dataset.judging.control else f" {_STRICTER}"
    return view.table("comparisons", "Every pair", caption, columns, place="file")


def mcnemar(view: View) -> Iterator[Section]:
    if not view.records("mcnemar"):
        return
    by_error, rows = view.boards["error"], view.rows("mcnemar")
    relations = [by_error.contrast(row.model_a, row.model_b).relation for row in view.records("mcnemar")]
    rows = rows.assign(verdict=[(_VERDICTS | {"untested": "not tested"}).get(each, each) for each in relations])
    caption = (
        "Test rows by which of two models got them right, averaged over repeats. Only the rows on which they differ "
        "bear on z. The verdict is that of their errors."
    )
    titles = _PAIR | {"n00": "Neither", "n01": "Only b", "n10": "Only a", "n11": "Both", "z": "z", "verdict": "Verdict"}
    table = view.table("mcnemar", "McNemar's table", caption, plain(rows, titles), place="file")
    yield Section("mcnemar", "The rows on which two models disagree", [_matrix(view, by_error), table], is_folded=True)


def _matrix(view: View, by_error: Leaderboard) -> FigureSpec:
    z: dict[tuple[str, str], float] = {}
    for row in view.records("mcnemar"):
        z[row.model_a, row.model_b] = math.copysign(row.z, row.n01 - row.n10)
        z[row.model_b, row.model_a] = -z[row.model_a, row.model_b]
    models = list(by_error.estimates)[:_MOST_MODELS]
    marks = {(a, b): _MARKS.get(by_error.contrast(a, b).relation, "") for a in models for b in models}

    def written(a: str, b: str) -> str:
        return rounding.number(z[a, b], 1) + "*" * bool(marks[a, b]) if (a, b) in z else ""

    matrix = Heatmap(
        [[z.get((a, b), math.nan) for b in models] for a in models],
        [[written(a, b) for b in models] for a in models],
        [[marks[a, b] for b in models] for a in models],
    )
    notes = dict.fromkeys(text_of(row.note) for row in view.records("mcnemar"))
    caption = (
        "McNemar's z for each pair, from the rows that one model gets right and the other wrong, with the models in "
        "order of error. Blue: the row's model errs less; red: the column's does. A star, or a triangle that points "
        f"to the better model, marks the pairs whose errors clearly differ. {_STRICTER}"
        + "".join(f" Note: {note.rstrip('.')}." for note in notes if note)
        + only(len(models), len(by_error.estimates), "best models")
    )
    shape = Heatmaps(
        [matrix], models, models, "diverging", (-5, 5), "McNemar's z", ("row errs less", "column errs less")
    )
    return view.figure("mcnemar", "McNemar matrix", caption, shape)
