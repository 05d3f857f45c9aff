"""The answer for one dataset: what to use, how good it will be, what else may be as good, and what to do next."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from foldwise.errors import counted
from foldwise.report import rounding
from foldwise.report.answer import doubts
from foldwise.report.designs import scheme_phrase, why_no_verdict
from foldwise.report.leaderboard import Leaderboard
from foldwise.report.names import label, listed, printable
from foldwise.report.prose import code, link, name, names
from foldwise.report.results import text_of
from foldwise.report.sections import ensembles
from foldwise.report.sections.data import positive_class
from foldwise.report.sections.mistakes import confusions
from foldwise.report.sections.section import View
from foldwise.settings.measures import MEASURES

_WORTH_NAMING = 0.1
"""A feature's importance, as a share of the largest."""


@dataclass(frozen=True)
class Answer:
    headline: str
    reasons: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    """What the reader must not miss."""
    parts: dict[str, list[str]] = field(default_factory=dict)
    """Paragraphs by their title."""


def answer(view: View) -> Answer:
    board = view.board
    alerts = list(doubts.alerts(view))
    if not board.estimates:
        return Answer(_nothing(board), alerts=alerts)
    parts = {
        "How good it will be": [*_expectation(view), *_outside_test(view), *_mistakes(view)],
        "What else may be as good": [] if board.has_no_signal else list(_shortlist(board)),
        "What could make this wrong": list(doubts.doubts(view)),
        "What to do next": [*_settling(board), *_next_steps(view)],
        "What drives it": list(_drivers(view)),
    }
    if len(view.results.counted) == 1 and _is_the_answer(view) and (said := ensembles.conclusion(view.results)):
        parts["Bagging or boosting"] = [said]
    reasons = [_why(board), *_place(view), *_carrier(view)]
    return Answer(_headline(view), reasons, alerts, {title: own for title, own in parts.items() if own})


def _is_the_answer(view: View) -> bool:
    return view.is_first and view.is_headline and not view.dataset.summary.suspects


def _nothing(board: Leaderboard) -> str:
    where = f"on {name(board.dataset.name)} under {scheme_phrase(board.scheme)}"
    if not board.undefined:
        return f"No model finished {where}."
    reason = printable(next(iter(board.undefined.values()))).rstrip(".")
    return f"No model's {board.label} is defined {where}: {reason or 'see the notes'}."


def _headline(view: View) -> str:
    board, model, dataset = view.board, name(view.board.recommended), name(view.dataset.name)
    if suspects := view.dataset.summary.suspects:
        return f"Do not rely on these results yet: {names(suspects)} may give the answer away."
    if not _is_the_answer(view):
        outcome = "no model clearly beats guessing" if board.has_no_signal else f"the choice would be {model}"
        return f"By {board.label} under {name(board.scheme.name)}, {outcome}."
    if board.has_no_signal:
        return f"No model clearly beats guessing on {dataset}."
    if any(doubts.refutations(view)):
        return f"{model} is the choice on {dataset}, but its score does not hold under every scheme."
    if len(board.ranked) > 1 and not board.gaps:
        return f"{model} comes first on {dataset}, but that was not tested."
    return f"Use {model} on {dataset}."


def _why(board: Leaderboard) -> str:
    best, model = board.best, board.recommended
    under = f"under {scheme_phrase(board.scheme)}"
    first = f"{board.superlative} of the {len(board.ranked)} models {under}"
    if board.has_no_signal and board.prior:
        return (
            f"The best {board.label} is {board.value(best)}, from {name(best)} {under}. Guessing, which ignores every "
            f"feature, gives {board.value(board.prior)}, and luck can explain the difference. The features say little "
            "about the outcome, or the rows are too few."
        )
    if len(board.ranked) == 1:
        return f"It is the only model to choose from, and was tested {under}."
    if model != best:
        return (
            f"{name(model)} is simpler or cheaper than {name(best)}, and nearly as good. {name(best)} has {first}, "
            f"but its lead, {board.value(best)} against {board.value(model)}, is small and may be luck."
        )
    if not board.gaps:
        return f"{name(best)} has {first}. {why_no_verdict(board.scheme)}"
    if others := len(board.shortlist) - 1:
        return f"{name(best)} has {first}. It is no clear winner: {counted(others, 'other')} may be as good."
    return f"{name(best)} has {first}. It is a clear winner: every other model is ruled out."


def _place(view: View) -> Iterator[str]:
    """How this view stands to the one that gives the answer."""
    dataset = view.results.dataset(view.dataset.twin) if view.dataset.twin else view.dataset
    if not dataset.schemes or dataset.summary.suspects:
        return
    main = View.of(view.results, dataset).board
    if main.dataset is view.dataset and main.scheme == view.board.scheme and main.measure != dataset.judging.measure:
        yield f"This scheme gives no {label(dataset.judging.measure)}, so {main.label} stands in for it."
    if main is not view.board and main.estimates:
        outcome = "no model clearly beats guessing" if main.has_no_signal else f"use {name(main.recommended)}"
        yield (
            f"The study's answer goes by {main.label} on {name(dataset.name)} "
            f"under {name(main.scheme.name)}: {outcome}."
        )


def _expectation(view: View) -> Iterator[str]:
    board, model = view.board, view.board.recommended
    sentences = [f"On new cases like these, expect its {board.label} to be about {board.written(board.expected)}."]
    if meaning := MEASURES[board.measure].meaning:
        sentences.append(meaning)
    if board.prior and board.prior != model:
        sentences.append(f"Guessing gives {board.value(board.prior)}.")
    yield " ".join(sentences)
    sentences = ["Every score comes from rows that the model was not trained on."]
    sentences += ["The interval is the range that they leave plausible."] * (not math.isnan(board.expected.low))
    if board.is_honest and len(board.ranked) > 1:
        own = board.value(model)
        is_same = own == rounding.number(board.expected.value, board.places)
        sentences.append(
            f"The figure allows for the luck in picking the best of {len(board.ranked)} models"
            + ("." if is_same else f", which the leaderboard's {own} does not.")
        )
    elif len(board.ranked) > 1:
        sentences.append("The same rows picked this model, so the figure is a little too hopeful.")
    yield " ".join(sentences)


def _outside_test(view: View) -> Iterator[str]:
    model = view.board.recommended
    if not view.is_first:
        return
    for other in doubts.other_schemes(view):
        if other.scheme.type == "fixed":
            yield (
                f"On the outside test set, which had no part in the choice, its {other.label} is "
                f"{other.written(other.estimates[model])}."
            )


def _mistakes(view: View) -> Iterator[str]:
    model, classes = view.board.recommended, view.dataset.summary.classes
    if not (counts := confusions(view).get(model)):
        return
    totals = {truth: sum(count for (own, _), count in counts.items() if own == truth) for truth in classes}
    if positive := positive_class(view.dataset):
        negative = classes[classes[0] == positive]
        if not totals[positive] or not totals[negative]:
            return
        missed, alarms = counts.get((positive, negative), 0), counts.get((negative, positive), 0)
        called, misses_most = totals[positive] - missed + alarms, missed > totals[positive] / 2
        yield (
            f"{_threshold(view)}, it misses {_in_100(missed, totals[positive])} of every 100 cases of class "
            f"{name(positive)}, and raises a false alarm on {_in_100(alarms, totals[negative])} of every 100 of class "
            f"{name(negative)}."
            + (f" Of 100 that it calls positive, {_in_100(called - alarms, called)} are." if called else "")
            + f" A lower {code('threshold')} would miss fewer, and raise more false alarms." * misses_most
            + link("mistakes", "The counts")
        )
    elif wrong := {pair: count for pair, count in counts.items() if pair[0] != pair[1] and count}:
        truth, predicted = max(wrong, key=wrong.__getitem__)
        yield (
            f"Its commonest mistake is to take class {name(truth)} for class {name(predicted)}, as it does with "
            f"{_in_100(wrong[truth, predicted], totals[truth])} of every 100 cases of class {name(truth)}."
            + link("mistakes", "The counts")
        )


def _in_100(part: float, whole: float) -> str:
    share = 100 * part / whole
    return "under 1" if 0 < share < 0.5 else "over 99" if 99.5 <= share < 100 else f"{share:.0f}"


def _threshold(view: View) -> str:
    own = view.results.models[view.board.recommended].settings.get("threshold", view.dataset.judging.threshold)
    which = f"a threshold of {own:g}" if isinstance(own, float) else "its threshold"
    return f"At {which} (the risk from which it calls a case positive)"


def _shortlist(board: Leaderboard) -> Iterator[str]:
    if not board.gaps or len(board.ranked) < 2:
        return
    others = [model for model in board.shortlist if model != board.recommended]
    ruled_out = [model for model in board.ranked if board.is_ruled_out(model)]
    if others:
        values = listed([f"{name(model)} ({board.value(model)})" for model in others], 12)
        yield (
            f"{values}. With {name(board.recommended)}, {'that makes' if len(others) == 1 else 'they make'} up the "
            f"shortlist, which holds the truly best model in at least {board.level} of studies."
            + link("leaderboard", "The gaps")
        )
    elif len(ruled_out) < len(board.ranked) - 1:
        yield "None of those that were tested."
    else:
        yield f"Nothing: the other models are further behind than luck can explain.{link('leaderboard', 'The gaps')}"
    if others and ruled_out:
        yield f"Ruled out, as further behind than luck can explain: {names(ruled_out, 6)}."


def _settling(board: Leaderboard) -> Iterator[str]:
    choice = board.choice
    if not choice or len(board.shortlist) < 2 or board.has_no_signal or not math.isfinite(choice.detectable):
        return
    sentences = [
        f"These rows can show a difference in {board.label} of about {rounding.roughly(choice.detectable)} between "
        f"{name(board.best)} and {name(choice.rival)}, and seldom a smaller one."
    ]
    if math.isfinite(choice.rows_needed) and choice.rows_needed > board.dataset.summary.rows:
        rows = choice.rows_needed
        sentences.append(
            f"To show one of {rounding.roughly(choice.difference)} would take about {counted(rows, 'row')}, "
            f"where you have {board.dataset.summary.rows:,}."
        )
    elif math.isfinite(choice.rows_needed):
        sentences.append(f"So one of {rounding.roughly(choice.difference)} would most likely have shown.")
    repeats = {"yes": f"More {code('repeats')} would help too.", "no": "More repeats would not help."}
    yield " ".join([*sentences, repeats.get(text_of(choice.repeats_help), "")]).rstrip()


def _next_steps(view: View) -> Iterator[str]:
    board, dataset = view.board, view.dataset
    suspects = view.results.dataset(dataset.twin_of).summary.suspects if dataset.twin_of else dataset.summary.suspects
    if suspects:
        yield (
            f"Decide whether {names(suspects)} will be known when you need a prediction. If so, name it under "
            f"{code('keep')} ({code('--keep')}); if not, under {code('drop')} ({code('--drop')})."
        )
    if not _is_the_answer(view):
        return
    if board.has_no_signal:
        yield "Use none of these models yet. Look for features that say more about the outcome, or collect more rows."
    elif view.results.outline.study:
        yield (
            f"To use it, run {code('foldwise fit')} on the same study or file, which saves the model, and then "
            f"{code('foldwise predict')} on new rows."
        )


def _most_important(view: View) -> list[Any]:
    """The rows of `importance` that are above 0 for the recommended model, largest first."""
    board = view.board
    rows = [
        row for row in view.records("importance") if row.model == board.recommended and row.measure == board.measure
    ]
    return [] if board.has_no_signal else sorted((row for row in rows if row.value > 0), key=lambda row: -row.value)


def _carrier(view: View) -> Iterator[str]:
    """A column that is recorded after the outcome looks like this, and no audit can tell it from a good one."""
    top, summary = _most_important(view), view.dataset.summary
    if top and len(summary.features) > 3 and not summary.suspects and top[0].value > 2 * sum(r.value for r in top[1:]):
        yield (
            f"One column, {name(top[0].feature)}, carries the score: it matters more than twice as much as all others "
            f"together. Make sure that it is known when a prediction is needed.{link('drivers', 'Every feature')}"
        )


def _drivers(view: View) -> Iterator[str]:
    board = view.board
    first = _most_important(view)[:3]
    if top := [row for row in first if row.value >= _WORTH_NAMING * first[0].value]:
        losses = listed([rounding.roughly(row.value) for row in top])
        yield (
            f"It relies most on {names(row.feature for row in top)}. Shuffling {'that' if len(top) == 1 else 'each'}, "
            f"which makes it useless, worsens the {board.label} by {losses}.{link('drivers', 'Every feature')}"
        )
