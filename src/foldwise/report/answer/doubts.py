"""What could make one dataset's answer wrong."""

from collections.abc import Iterator

from foldwise.report import rounding
from foldwise.report.designs import scheme_phrase
from foldwise.report.leaderboard import Leaderboard, leaderboards
from foldwise.report.names import listed
from foldwise.report.prose import link, message, name, names
from foldwise.report.sections.section import View
from foldwise.settings.measures import MEASURES, ONE_SIDED


def alerts(view: View) -> Iterator[str]:
    """What changes the meaning of the answer, and so stands beside its headline."""
    yield from _leak(view)
    yield from refutations(view)
    dataset, scheme = view.dataset, view.board.scheme.name
    failed = [row for row in view.results.failures if row.dataset == dataset.name and row.scheme in ("", scheme)]
    if missing := [row.model for row in failed if row.model and row.model not in view.board.estimates]:
        yield f"This leaves out {names(dict.fromkeys(missing))}, which failed.{link('failed', 'Why')}"
    elif failed:
        yield f"Part of the work failed.{link('failed', 'Why')}"
    suspects = view.dataset.summary.suspects
    for warning, datasets in view.results.warnings.items():
        if {dataset.name, ""} & {*datasets} and not any(reason in warning for reason in suspects.values()):
            yield message(warning)


def doubts(view: View) -> Iterator[str]:
    board = view.board
    if not board.has_no_signal:
        yield from _other_winners(view)
        yield from _subgroups(view)
    yield from _permutation(view)
    if board.undefined:
        yield f"It leaves out {names(board.undefined)}, with no {board.label}."
    if not board.has_no_signal:
        yield (
            "It holds for cases that are gathered and measured as these were. Another place, time or instrument "
            "can do worse, and only data from there can tell."
        )


def _leak(view: View) -> Iterator[str]:
    results, dataset = view.results, view.dataset
    whole = results.dataset(dataset.twin_of) if dataset.twin_of else dataset
    if not (suspects := whole.summary.suspects):
        return
    reasons = listed([f"{name(column)} ({message(reason)})" for column, reason in suspects.items()], 5)
    sentences = [f"There may be a leak, a column that holds the outcome or is only known after it: {reasons}."]
    if not whole.twin:
        sentences.append("No feature would be left without it, so there is no result to set against this one.")
    else:
        sentences.append("This result is without it." if dataset.twin_of else "This result is with it.")
        other = whole if dataset.twin_of else results.dataset(whole.twin)
        board = leaderboards(results, other, view.board.scheme.name).get(view.board.measure)
        if board and board.estimates:
            sentences.append(
                f"{'With' if dataset.twin_of else 'Without'} it, as {name(other.name)}, {name(board.recommended)} "
                f"would reach {board.written(board.expected)} in {board.label}."
            )
    yield " ".join(sentences)


def other_schemes(view: View) -> Iterator[Leaderboard]:
    """Those in which the recommended model has the same measure."""
    for scheme in view.dataset.schemes if view.board.estimates else ():
        other = leaderboards(view.results, view.dataset, scheme).get(view.board.measure)
        if other and other is not view.board and view.board.recommended in other.estimates:
            yield other


def refutations(view: View) -> Iterator[str]:
    """Another scheme gives the model a worse score, and each of the two scores lies outside the other's interval."""
    board = view.board
    for other in other_schemes(view) if not board.has_no_signal else ():
        model = board.recommended
        here, there = board.estimates[model], other.estimates[model]
        is_apart = all(a.value < b.low or a.value > b.high for a, b in ((here, there), (there, here)))
        if is_apart and other.loss(model) > board.loss(model):
            yield (
                f"Under {scheme_phrase(other.scheme)} ({name(other.scheme.name)}), the {board.label} of {name(model)} "
                f"is {other.written(there)}, against {board.value(model)} here"
                f"{', and no model clearly beats guessing' * other.has_no_signal}. Go by the scheme whose test rows "
                "differ from its training rows as your new cases will."
            )


def _other_winners(view: View) -> Iterator[str]:
    model = view.board.recommended
    for other in other_schemes(view):
        if other.best != view.board.best and other.best != model:
            outcome = "is ruled out" if other.is_ruled_out(model) else "may still be the best" if other.gaps else ""
            yield (
                f"Under {scheme_phrase(other.scheme)}, {name(other.best)} comes first"
                f"{f', and {name(model)} {outcome}' * bool(outcome)}."
            )
    # A measure of one class alone is won by calling every case that class, and a complement says nothing new.
    against: dict[str, list[str]] = {}
    for measure, other in view.boards.items():
        is_telling = measure not in ONE_SIDED and not MEASURES[measure].complement_of
        if is_telling and other.is_ruled_out(model) and MEASURES[measure].better != "nearer_zero":
            against.setdefault(other.best, []).append(other.label)
    if against:
        winners = listed([f"{name(best)} by {listed(labels, 4)}" for best, labels in against.items()], 3)
        yield (
            f"The measure matters. {name(model)} is ruled out by others, where the best is {winners}."
            + link("measures", "Every measure")
        )


def _subgroups(view: View) -> Iterator[str]:
    tests = [row for row in view.records("subgroup_tests") if row.model == view.board.recommended]
    if columns := dict.fromkeys(row.by for row in tests if row.verdict == "differs"):
        yield f"It does not do equally well across {names(columns)}.{link('subgroups', 'By subgroup')}"


def _permutation(view: View) -> Iterator[str]:
    if view.is_first and view.is_headline and (rows := view.records("permutation")):
        p = min(row.p_adjusted for row in rows)
        outcome = "so there is some signal" if p <= view.dataset.judging.alpha else "so there may be no signal at all"
        how_often = "seldom" if p <= view.dataset.judging.alpha else "too often"
        yield f"With the outcomes shuffled, a model {how_often} does as well ({rounding.p_phrase(p)}), {outcome}."
