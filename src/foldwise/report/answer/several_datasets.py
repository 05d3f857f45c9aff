"""The answer for a study of several datasets."""

from foldwise.errors import counted
from foldwise.report.answer.advice import Answer
from foldwise.report.answer.doubts import alerts
from foldwise.report.display_table import NOTHING, Column, DisplayTable, Entry, texts, with_intervals
from foldwise.report.leaderboard import Leaderboard
from foldwise.report.names import capital
from foldwise.report.prose import link, message, names
from foldwise.report.results import Results
from foldwise.report.sections import across, ensembles, scheme_bias
from foldwise.report.sections.section import View


def answers(results: Results) -> list[Answer]:
    """Empty for a study of one dataset, whose own answer is the study's."""
    if results.table("estimates").empty and results.table("overview").empty:
        return [
            Answer(
                "No model finished, so there is no answer yet.",
                [f"The run says why.{link('failed', 'What failed')}"] * bool(results.failures),
            )
        ]
    found = []
    if len(results.counted) > 1 or not results.counted:
        each = [f"Each of the {counted(len(results.counted), 'dataset')} has its own answer."] * bool(results.counted)
        if paragraphs := across.answer(results) or each:
            said = [*paragraphs[1:], ensembles.conclusion(results)]
            found.append(Answer(paragraphs[0], list(filter(None, said)), _alerts(results)))
    if paragraphs := scheme_bias.answer(results):
        found.append(Answer(paragraphs[0], paragraphs[1:], [] if found else _alerts(results)))
    return found


def _alerts(results: Results) -> list[str]:
    doubted = [each.name for each in results.counted if any(alerts(View.of(results, each)))]
    found = [f"Read the warnings in the answer for {names(doubted)} before you rely on it."] * bool(doubted)
    # A generator's draws and the rows of a table of scores have no answer of their own to hold their warnings.
    answered = {each.name for each in results.datasets} | ({""} if results.datasets else set())
    return found + [message(warning) for warning, about in results.warnings.items() if answered.isdisjoint(about)]


def winners(results: Results) -> DisplayTable | None:
    """A row for each dataset, from its first scheme."""
    if len(results.counted) < 2:
        return None
    boards = [View.of(results, dataset).board for dataset in results.counted]
    is_mixed = len({board.measure for board in boards}) > 1
    columns: list[Column] = [
        ("Dataset", texts(board.dataset.name for board in boards)),
        ("Use", texts(map(_advice, boards))),
        *[("Measure", texts(board.label for board in boards))] * is_mixed,
        ("Expect" if is_mixed else capital(boards[0].label), list(map(_expected, boards))),
        ("Shortlist", [Entry(f"{len(b.shortlist)} of {len(b.gaps)}", True) if b.gaps else NOTHING for b in boards]),
    ]
    caption = (
        f"What to expect on new cases, with its {boards[0].level} interval, allowing for the luck in picking a model "
        "where the scheme can. The shortlist counts the models that may be the best."
    )
    return DisplayTable("choice", "winners", "What to use on each dataset", caption, columns)


def _advice(board: Leaderboard) -> str:
    if not board.estimates:
        return "no result"
    if board.dataset.summary.suspects:
        return "none: a suspected leak"
    return "none beats guessing" if board.has_no_signal else board.recommended


def _expected(board: Leaderboard) -> Entry:
    return with_intervals([board.expected[:3]], board.places, "")[0] if board.estimates else NOTHING
