"""The few lines that end a run."""

from collections.abc import Iterator, Sequence

from foldwise.report import answer, prose
from foldwise.report.designs import scheme_phrase, why_no_verdict
from foldwise.report.leaderboard import TIED, Leaderboard, headline_of, leaderboards
from foldwise.report.mean_ranks import rankings
from foldwise.report.names import counted, label, listed, printable
from foldwise.report.results import Results, Tables
from foldwise.settings.outline import Outline

_FULL_BOARDS = 2
_TOP_MODELS = 5
_MOST_LINES = 40
_MOST_PROBLEMS = 8
_NAME_LETTERS = 40
_MESSAGE_LETTERS = 200
_VERDICTS = {
    "unclear": "cannot be told from {}",
    "equivalent": "equivalent to {}",
    "worse": "worse than {}",
    "better": "better than {}",
    "untested": "not tested against {}",
}


def leaderboard(outline: Outline, tables: Tables) -> str:
    results = Results(outline, tables)
    datasets = [dataset for dataset in results.datasets if dataset.schemes]
    headlines = [headline_of(leaderboards(results, each, each.schemes[0])) for each in datasets[:_MOST_LINES]]
    if len(datasets) > _FULL_BOARDS:
        blocks = [_aligned([("dataset", "best model", "measure", "estimate", "interval", ""), *map(_line, headlines)])]
        blocks[0] += [f"… and {len(datasets) - _MOST_LINES} more datasets"] * (len(datasets) > _MOST_LINES)
    else:
        blocks = [_board(results, board) for board in headlines]
    blocks += [
        list(_ranks(results)),
        [prose.plain(line) for line in answer.of_schemes(results)[1:]],
        list(_problems(results)),
    ]
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)


def _board(results: Results, board: Leaderboard) -> list[str]:
    title = f"{board.dataset.name}: {board.label} under {scheme_phrase(board.scheme)}"
    if not board.estimates:
        return [title, "  no result"]
    anchor = board.anchor
    whom = "the control" if anchor == board.dataset.judging.control else "the best"
    references = (*results.models_of_type("xgboost"), *results.models_of_type("prior"), anchor)
    rows = [
        (
            *(f"{place:>3}", model, board.value(model), board.interval(model)),
            board.is_tested
            * (whom if model == anchor else _VERDICTS[board.contrast(model, anchor).relation].format(whom)),
        )
        for place, model in enumerate(board.estimates, 1)
        if place <= _TOP_MODELS or model in references
    ]
    untested = [f"  {why_no_verdict(board.scheme)}"] * (len(rows) > 1 and not board.is_tested)
    return [title, *_aligned(rows), *untested]


def _line(board: Leaderboard) -> tuple[str, ...]:
    if not board.estimates:
        return board.dataset.name, "no result", "", "", "", ""
    best, others = board.best, len(board.estimates) - 1
    verdict = "no verdict"
    if board.is_tested and board.anchor == best:
        if tied := len(board.related(best, *TIED)):
            verdict = f"cannot be told from {tied} of {others}"
        elif untested := len(board.related(best, "untested")):
            verdict = f"not tested against {untested} of {others}"
        else:
            verdict = "better than the rest"
    elif board.is_tested:
        verdict = _VERDICTS[board.contrast(best, board.anchor).relation].format("the control")
    return board.dataset.name, best, board.label, board.value(best), board.interval(best), verdict


def _ranks(results: Results) -> Iterator[str]:
    ranked = [ranking for ranking in rankings(results) if ranking.mean_ranks]
    for ranking in ranked:
        if ranking.scheme == ranked[0].scheme:
            top = [f"{model} {rank:.1f}" for model, rank in list(ranking.mean_ranks.items())[:3]]
            over = counted(ranking.datasets, "dataset")
            yield f"Best mean ranks in {label(ranking.measure)} over {over}: {', '.join(top)}."


def _problems(results: Results) -> Iterator[str]:
    failures = [
        f"Failed: {model or 'all models'} on {listed(rows['dataset'].unique(), 4)}: {rows['message'].iloc[0]}"
        for model, rows in results.problems("failed").groupby("model", sort=False)
    ]
    warnings = [f"Warning: {listed(datasets, 4)}: {message}" for message, datasets in results.warnings().items()]
    for lines in (failures, warnings):
        yield from (_cut(" ".join(line.split()), _MESSAGE_LETTERS) for line in lines[:_MOST_PROBLEMS])
        if len(lines) > _MOST_PROBLEMS:
            yield f"… and {len(lines) - _MOST_PROBLEMS} more, which the report lists."


def _cut(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[_cut(printable(cell), _NAME_LETTERS) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
