"""The models side by side: the leaderboard by one measure, and every measure at once."""

from collections.abc import Iterator, Sequence

from foldwise.report import rounding
from foldwise.report.display_table import (
    MARKS,
    NOTHING,
    Column,
    DisplayTable,
    Entry,
    p_values,
    texts,
    with_intervals,
)
from foldwise.report.leaderboard import Leaderboard
from foldwise.report.names import capital, listed
from foldwise.report.sections.section import Item, Section, View
from foldwise.report.shapes import Dot, Dots, FigureSpec
from foldwise.settings.measures import MEASURES


def sections(view: View) -> Iterator[Section]:
    if view.board.estimates:
        items: list[Item] = [_leaderboard(view), _estimates(view), *_gaps(view)]
        yield Section("leaderboard", f"The models by {view.board.label}", items)


def entries(board: Leaderboard, models: Sequence[str]) -> list[Entry]:
    return [
        Entry(board.value(model), True, board.interval(model), board.mark(model))
        if model in board.estimates
        else NOTHING
        for model in models
    ]


def _leaderboard(view: View) -> DisplayTable:
    board, models = view.board, [*view.board.estimates, *view.board.undefined]
    others = [view.boards[each] for each in view.dataset.judging.measures if each != board.measure]
    columns: list[Column] = [
        ("Model", texts(models)),
        ("Verdict", texts(map(board.verdict, models))),
        (capital(board.label), entries(board, models)),
    ]
    caption = f"Best first. Beside each number is its {board.level} interval, where the scheme gives one."
    if board.gaps:
        triples = [gap[:3] for gap in board.gaps.values()]
        gaps = dict(zip(board.gaps, with_intervals(triples, board.places_of(board.gaps.values())), strict=True))
        p = dict(zip(board.gaps, p_values(gap.p for gap in board.gaps.values()), strict=True))
        columns += [("Gap", [gaps.get(m, NOTHING) for m in models]), ("p", [p.get(m, NOTHING) for m in models])]
        caption += (
            " The gap is how far a model is behind the best of the others. It is ruled out when luck would seldom "
            f"leave a best model so far behind: p, the chance of that, is below {view.dataset.judging.alpha:g}. {MARKS}"
        )
    columns += [_column(each, models) for each in others if each.estimates]
    return view.table("estimates", "Leaderboard", caption, columns, "leaderboard", notes=_notes([board]))


def _column(board: Leaderboard, models: Sequence[str]) -> Column:
    is_untested = MEASURES[board.measure].better and len(board.ranked) > 1 and not board.gaps
    return capital(board.label) + " (not tested)" * bool(is_untested), entries(board, models)


def _estimates(view: View) -> FigureSpec:
    board = view.board
    dots = [
        Dot(model, *each[:3], model, hollow=board.is_ruled_out(model), remark=_remark(board, model))
        for model, each in board.estimates.items()
    ]
    has_intervals = any(map(board.interval, board.estimates))
    caption = f"Each model's {board.label}. The dashed line marks the best"
    caption += ", and a hollow mark a model that is ruled out. " if board.gaps else ". "
    caption += (
        "Two models can differ though their intervals overlap, since both met the same easy and hard rows."
        if has_intervals
        else "This scheme gives no interval."
    )
    axis = capital(board.label) + f", with {board.level} interval" * has_intervals
    return view.figure("estimates", "Estimates", caption, Dots(dots, axis, board.estimates[board.best].value))


def _remark(board: Leaderboard, model: str) -> str:
    return board.value(model) + (f" ({board.interval(model)})" if board.interval(model) else "")


def _gaps(view: View) -> Iterator[FigureSpec]:
    board, judging = view.board, view.dataset.judging
    if not board.gaps:
        return
    places, margin = board.places_of(board.gaps.values()), judging.margin if board.measure == judging.measure else None
    dots = [
        Dot(
            *(model, gap.gap, gap.low, gap.high, model),
            hollow=board.is_ruled_out(model),
            remark=f"{rounding.number(gap.gap, places, '+')}, {board.verdict(model)}",
        )
        for model in board.estimates
        if (gap := board.gaps.get(model))
    ]
    caption = (
        "How far each model is behind the best of the others, on the same splits. A model whose interval reaches "
        "left of the dashed line may be the best. A hollow mark is one that is ruled out."
        + (f" The grey band is the margin of ±{margin:g}." if margin else "")
    )
    shape = Dots(dots, f"Gap in {board.label}, with {board.level} interval", 0.0, margin=margin)
    yield view.figure("differences", "Gaps behind the best", caption, shape)


def every_measure(view: View) -> Iterator[Section]:
    if models := list(dict.fromkeys([*view.board.estimates, *(row.model for row in view.records("estimates"))])):
        columns = [
            ("Model", texts(models)),
            *(_column(each, models) for each in view.boards.values() if each.estimates),
        ]
        caption = (
            f"With {view.board.level} intervals where there are any. {MARKS} A column without marks was not tested."
        )
        table = view.table("estimates", "Every measure", caption, columns, notes=_notes(list(view.boards.values())))
        yield Section("measures", "Every measure", [table], is_folded=True)


def _notes(boards: list[Leaderboard]) -> list[str]:
    """Each distinct note once, with the measures and models that it is about."""
    about: dict[tuple[str, str], list[str]] = {}
    for board in boards:
        notes = {model: each.note for model, each in board.estimates.items()} | board.undefined
        for note in filter(None, dict.fromkeys(notes.values())):
            models = [model for model in notes if notes[model] == note]
            whose = "" if len(models) == len(notes) else f" of {listed(models, 4)}"
            about.setdefault((note, whose), []).append(board.label)
    return [capital(f"{listed(labels, 4)}{whose}: {note.rstrip('.')}.") for (note, whose), labels in about.items()]
