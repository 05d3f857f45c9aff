"""The lines that end a run."""

import textwrap
from collections.abc import Iterator, Sequence

from foldwise.report import prose
from foldwise.report.answer import advice, doubts, several_datasets
from foldwise.report.answer.advice import Answer
from foldwise.report.display_table import Column, Entry, texts
from foldwise.report.leaderboard import Leaderboard
from foldwise.report.names import listed, printable
from foldwise.report.results import Results, Tables
from foldwise.report.sections.data import left_out
from foldwise.report.sections.section import View
from foldwise.report.sections.shortlist import entries
from foldwise.settings.outline import Outline

_WIDTH = 100
_UNBROKEN = "\0"
"""Stands for a space in a command, which stays on one line."""
_TOP_MODELS = 8
_MOST_LINES = 40
_MOST_PROBLEMS = 8
_NAME_LETTERS = 40
_MESSAGE_LETTERS = 200


def leaderboard(outline: Outline, tables: Tables) -> str:
    results = Results(outline, tables)
    blocks = [block for answer in several_datasets.answers(results) for block in _answer(answer)]
    if winners := several_datasets.winners(results):
        blocks += [_aligned(winners.columns), list(_alerts(results))]
    elif results.counted and len(results.table("estimates")):
        view = View.of(results, results.counted[0])
        opening, *parts = _answer(advice.answer(view))
        blocks = [opening, _board(view.board), *parts, *blocks]
    blocks += [list(_left_out(results)), list(_failures(results))]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _wrapped(sentences: str, indent: str = "") -> list[str]:
    text = prose.typeset(sentences, some_code=lambda words: f"`{words}`".replace(" ", _UNBROKEN))
    later = " " * len(indent) if indent else "  " * text.startswith(("Warning", "Left out"))
    lines = textwrap.wrap(
        text, _WIDTH, initial_indent=indent, subsequent_indent=later, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace(_UNBROKEN, " ") for line in lines]


def _answer(answer: Answer) -> Iterator[list[str]]:
    opening = [answer.headline, *answer.reasons, *(f"Warning: {alert}" for alert in answer.alerts)]
    yield [line for paragraph in opening for line in _wrapped(paragraph)]
    for title, paragraphs in answer.parts.items():
        yield [title, *(line for paragraph in paragraphs for line in _wrapped(paragraph, "  "))]


def _board(board: Leaderboard) -> list[str]:
    always = (board.prior, board.recommended) if board.estimates else ()
    models = [model for place, model in enumerate(board.estimates) if place < _TOP_MODELS or model in always]
    columns = [("model", texts(models)), (board.label, entries(board, models)), ("", texts(map(board.verdict, models)))]
    rest = len(board.estimates) - len(models)
    return [f"  {line}" for line in (*_aligned(columns), *[f"… and {rest} more"] * bool(rest))] if models else []


def _alerts(results: Results) -> Iterator[str]:
    about: dict[str, list[str]] = {}
    for dataset in results.counted:
        for alert in doubts.alerts(View.of(results, dataset)):
            about.setdefault(alert, []).append(dataset.name)
    for alert, datasets in list(about.items())[:_MOST_LINES]:
        yield from _wrapped(f"Warning: {prose.names(datasets, 4)}: {alert}")


def _left_out(results: Results) -> Iterator[str]:
    for dataset in results.counted:
        if columns := left_out(dataset):
            yield from _wrapped(f"Left out of {prose.name(dataset.name)}: {'; '.join(columns)}.")


def _failures(results: Results) -> Iterator[str]:
    lines = [
        f"Failed: {model or 'all models'} on {listed(rows['dataset'].unique(), 4)}: {rows['message'].iloc[0]}"
        for model, rows in results.problems("failed").groupby("model", sort=False)
    ]
    yield from (_cut(" ".join(line.split()), _MESSAGE_LETTERS) for line in lines[:_MOST_PROBLEMS])
    if len(lines) > _MOST_PROBLEMS:
        yield f"… and {len(lines) - _MOST_PROBLEMS} more, which the report lists."


def _cut(text: str, letters: int) -> str:
    text = printable(text)
    return text if len(text) <= letters else text[: letters - 1] + "…"


def _aligned(columns: Sequence[Column]) -> list[str]:
    def written(entry: Entry) -> str:
        return _cut(entry.text + f" ({entry.interval})" * bool(entry.interval), _NAME_LETTERS)

    cells = [[title, *map(written, own[:_MOST_LINES])] for title, own in columns]
    widths = [max(map(len, column)) for column in cells]
    rest = len(columns[0][1]) - _MOST_LINES
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*cells, strict=True)]
    return lines + [f"… and {rest} more"] * (rest > 0)
