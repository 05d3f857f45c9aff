"""What a report says, gathered from the tables before any of it is written."""

from collections.abc import Iterator
from dataclasses import dataclass

from foldwise.report import answer, methods
from foldwise.report.designs import scheme_phrase
from foldwise.report.leaderboard import Leaderboard, headline_of, leaderboards
from foldwise.report.mean_ranks import rankings, win_rows
from foldwise.report.names import capital, counted, file_stem, listed
from foldwise.report.results import Results
from foldwise.report.tables import one_dataset, overview
from foldwise.report.tables.display import DisplayTable
from foldwise.settings.outline import DatasetOutline

_FULL_ANSWERS = 2
"""With more datasets than this, the opening has a row for each, and the sentences are in their sections."""


@dataclass(frozen=True)
class SchemeSection:
    name: str
    description: str
    sentences: list[str]
    leaderboard: DisplayTable | None
    grids: list[DisplayTable]


@dataclass(frozen=True)
class DatasetSection:
    name: str
    anchor: str
    answer: list[str]
    facts: dict[str, str]
    notes: list[str]
    schemes: list[SchemeSection]


@dataclass(frozen=True)
class Contents:
    scope: str
    answers: list[list[str]]
    """Groups of paragraphs, each led by a headline."""
    winners: DisplayTable | None
    failures: DisplayTable | None
    skipped: DisplayTable | None
    warnings: dict[str, list[str]]
    """Each with the datasets that it is about."""
    overview: dict[str, list[DisplayTable]]
    """By scheme; what sets the schemes side by side is under ""."""
    datasets: list[DatasetSection]
    methods: str

    def grids(self) -> Iterator[tuple[str, DisplayTable]]:
        """Every table, with the dataset and scheme that it is about."""
        yield from (("", grid) for grid in (self.winners, self.failures, self.skipped) if grid)
        yield from (("", grid) for grids in self.overview.values() for grid in grids)
        for dataset in self.datasets:
            for scheme in dataset.schemes:
                place = f"{dataset.name}, {scheme.name}"
                yield from ((place, grid) for grid in (scheme.leaderboard, *scheme.grids) if grid)


def gather(results: Results) -> Contents:
    found = {
        dataset.name: {scheme: leaderboards(results, dataset, scheme) for scheme in dataset.schemes}
        for dataset in results.datasets
    }
    sections = [_dataset(results, dataset, found[dataset.name]) for dataset in results.datasets]
    headlines = [_own(by_scheme)[0] for by_scheme in found.values() if by_scheme]
    ranked = rankings(results)
    grids = {"": list(overview.scheme_bias(results)), **{scheme: [] for scheme in results.schemes}}
    for ranking in ranked:
        on_scheme = {name: by_scheme.get(ranking.scheme, {}) for name, by_scheme in found.items()}
        by_dataset = {name: each[ranking.measure] for name, each in on_scheme.items() if ranking.measure in each}
        grids[ranking.scheme] += overview.of_ranking(ranking, by_dataset)
    for scheme, rows in win_rows(results).items():
        grids[scheme].append(overview.wins(scheme, rows))
    answers = [answer.across(results, ranked), answer.of_schemes(results)]
    if len(sections) <= _FULL_ANSWERS:
        answers = [*(section.answer for section in sections), *answers]
    if results.table("estimates").empty:
        answers = [["No model finished, so there is no answer yet.", "The reasons are below."]]
    failed, skipped = results.problems("failed"), results.problems("skipped")
    return Contents(
        scope=_scope(results),
        answers=[each for each in answers if each],
        winners=overview.winners(results, headlines) if len(headlines) > _FULL_ANSWERS else None,
        failures=overview.problems(failed, "failed", "Failed", "The next run tries these again.")
        if len(failed)
        else None,
        skipped=overview.problems(skipped, "skipped", "Skipped", "These do not apply.") if len(skipped) else None,
        warnings=results.warnings(),
        overview={scheme: own for scheme, own in grids.items() if own},
        datasets=sections,
        methods=methods.paragraph(results),
    )


def _scope(results: Results) -> str:
    outline = results.outline
    datasets = {dataset.family or dataset.name for dataset in outline.datasets}
    counts = {"dataset": datasets, "model": outline.models, "resampling scheme": outline.schemes}
    return " · ".join(counted(len(each), noun) for noun, each in counts.items())


def _own(by_scheme: dict[str, dict[str, Leaderboard]]) -> list[Leaderboard]:
    return list(map(headline_of, by_scheme.values()))


def _dataset(results: Results, dataset: DatasetOutline, by_scheme: dict[str, dict[str, Leaderboard]]) -> DatasetSection:
    own = _own(by_scheme)
    schemes = [
        SchemeSection(
            board.scheme.name,
            capital(scheme_phrase(board.scheme)),
            [] if board is own[0] else [answer.headline(board), answer.verdict(board)],
            one_dataset.leaderboard(board),
            list(one_dataset.details(results, by_scheme[board.scheme.name])),
        )
        for board in own
    ]
    notes = [finding.message for finding in dataset.summary.findings if finding.level == "note"]
    sentences = answer.of_dataset(results, own) if own else ["None of the study's schemes applies to this dataset."]
    return DatasetSection(dataset.name, file_stem("dataset", dataset.name), sentences, _facts(dataset), notes, schemes)


def _facts(dataset: DatasetOutline) -> dict[str, str]:
    """The audit."""
    summary, judging = dataset.summary, dataset.judging
    classes = [f"{name} ({count:,})" for name, count in zip(summary.classes, summary.class_counts, strict=False)]
    reasons: dict[str, list[str]] = {}
    for column, reason in summary.left_out.items():
        reasons.setdefault(reason, []).append(column)
    groups = f"{summary.groups:,}, by {summary.group or 'copied rows'}" if summary.groups else ""
    features = f"{len(summary.features):,}" + (
        f", of which {summary.categorical:,} categorical" * (summary.categorical > 0)
    )
    facts = {
        "Task": f"{capital(summary.task)} of {summary.target}",
        "Rows": f"{summary.rows:,}"
        + (f", and {summary.test_rows:,} in an outside test set" if summary.test_rows else ""),
        "Features": features if summary.features else "",
        "Classes": listed(classes, 30),
        "Positive class": judging.positive or summary.positive or "",
        "Missing values": f"{summary.missing_values:,}" if summary.features else "",
        "Groups": groups,
        "Time": summary.time or "",
        "Threshold": f"{judging.threshold:g}" if judging.threshold else "",
        "Left out": "; ".join(f"{listed(columns, 20)} ({reason.rstrip('.')})" for reason, columns in reasons.items()),
        "Source": summary.credit or "",
    }
    return {title: fact for title, fact in facts.items() if fact}
