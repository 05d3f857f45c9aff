"""The models across datasets."""

import math
from collections.abc import Iterator

import numpy as np

from foldwise.report.designs import scheme_phrase
from foldwise.report.display_table import MARKS, Column, DisplayTable, numbers, plain, texts
from foldwise.report.leaderboard import leaderboards
from foldwise.report.mean_ranks import MeanRanks, rankings
from foldwise.report.names import counted, file_stem, label, printable
from foldwise.report.prose import link, names
from foldwise.report.results import Results
from foldwise.report.sections.section import Section
from foldwise.report.sections.shortlist import entries
from foldwise.report.shapes import FigureSpec, Heatmaps, Matrix, RankDiagram


def answer(results: Results) -> list[str]:
    """Paragraphs for the top of the page and the terminal, from the first scheme. The first is the headline."""
    ranked = [ranking for ranking in rankings(results) if len(ranking.mean_ranks) > 1]
    return [each for ranking in ranked if ranking.scheme == ranked[0].scheme for each in _answer(results, ranking)]


def _answer(results: Results, ranking: MeanRanks) -> Iterator[str]:
    (best, rank), *_ = ranking.mean_ranks.items()
    leaders = [model for model, other in ranking.mean_ranks.items() if math.isclose(other, rank)]
    yield (
        f"Over {counted(ranking.datasets, 'dataset')}, {names(leaders)} {'has' if len(leaders) == 1 else 'share'} the "
        f"best mean rank in {label(ranking.measure)}."
    )
    beaten = [model for model in ranking.mean_ranks if {best, model} in ranking.told_apart()]
    yield (
        f"Its mean place is {rank:.1f} among {len(ranking.mean_ranks)} models, under "
        f"{scheme_phrase(results.schemes[ranking.scheme])}. On a new dataset like these, it is likely to beat "
        f"{names(beaten, 12) or 'none of the others for certain'}. {printable(ranking.note)}".rstrip()
        + link(_key(ranking), "The ranks")
    )


def _key(ranking: MeanRanks) -> str:
    return file_stem("across", ranking.scheme, ranking.measure)


def sections(results: Results) -> Iterator[Section]:
    for place, ranking in enumerate(rankings(results)):
        items = [*_critical_difference(ranking), *_ranks(ranking), *_tables(results, ranking)]
        yield Section(_key(ranking), f"Across datasets: {ranking.title}", items, is_folded=place > 0)


def _name(kind: str, ranking: MeanRanks) -> str:
    return file_stem(kind, ranking.scheme, ranking.measure)


def _critical_difference(ranking: MeanRanks) -> Iterator[FigureSpec]:
    if len(ranking.mean_ranks) < 2:
        return
    joined = (
        f"the control, {ranking.control}, and its neighbours that are not told from it"
        if ranking.control
        else "models of which no two are told apart"
    )
    caption = (
        f"Models by their mean rank in {label(ranking.measure)} over {counted(ranking.datasets, 'dataset')}. "
        f"A thick bar joins {joined}. That does not show that they are alike. {ranking.friedman} {ranking.note}"
    )
    shape = RankDiagram(list(ranking.mean_ranks), list(ranking.mean_ranks.values()), ranking.groups())
    yield FigureSpec(_name("critical_difference", ranking), "Critical-difference diagram", caption.strip(), shape)


def _ranks(ranking: MeanRanks) -> Iterator[FigureSpec]:
    rank = ranking.matrix("rank").astype(float).dropna(axis=1, how="all").T
    if min(rank.shape) < 2:
        return
    is_on = ranking.matrix("tied_with_best").T.loc[rank.index].eq(True)
    marks = np.where(is_on, np.where(rank == rank.min(), "best", "shortlist"), "")
    places = [["" if math.isnan(place) else f"{place:g}" for place in row] for row in rank.to_numpy()]
    caption = (
        f"Each model's rank in {label(ranking.measure)} on each dataset: darker is better. A star marks the best, and "
        "a dot the others on that dataset's shortlist. A model with no result has a blank."
    )
    matrix = Matrix(rank.to_numpy().tolist(), places, marks.tolist())
    shape = Heatmaps([matrix], list(rank.index), list(rank), "rank", (1, len(rank)), "Rank", ("best", "worst"))
    yield FigureSpec(_name("overview", ranking), "Ranks by dataset", caption, shape)


def _tables(results: Results, ranking: MeanRanks) -> Iterator[DisplayTable]:
    def table(kind: str, title: str, caption: str, columns: list[Column]) -> DisplayTable:
        place = "file" if columns[0][0] == "Model a" and len(ranking.pairs) > 200 else "folded"
        return DisplayTable(kind, _name(kind, ranking), title, caption.strip(), columns, place=place)  # type: ignore[arg-type]

    values, own = ranking.matrix("value"), {each.name: each for each in results.datasets if each.schemes}
    rows = [
        [entry._replace(interval="") for entry in entries(boards[ranking.measure], list(values))]
        if dataset in own and ranking.measure in (boards := leaderboards(results, own[dataset], ranking.scheme))
        else numbers(values.loc[dataset])
        for dataset in values.index
    ]
    columns = [("Dataset", texts(values.index)), *zip(values.columns, zip(*rows, strict=True), strict=True)]
    yield table("overview", "Datasets and models", f"Models are in order of mean rank. {MARKS}", columns)
    if ranking.mean_ranks:
        columns = [("Model", texts(ranking.mean_ranks)), ("Mean rank", numbers(ranking.mean_ranks.values(), 2))]
        caption = f"1 is best. {ranking.friedman} {ranking.note}"
        if not math.isnan(ranking.critical_difference):
            caption += f" Nemenyi's critical difference is {ranking.critical_difference:.2f}."
        yield table("ranks", "Mean ranks", caption, columns)
    if len(ranking.pairs):
        titles = {"model_a": "Model a", "model_b": "Model b", "wins": "Wins", "ties": "Ties", "losses": "Losses"}
        caption = "The datasets on which a's estimate is better than b's, the same and worse, with Wilcoxon's test."
        yield table("rank_comparisons", "Every pair", caption, plain(ranking.pairs, titles | {"p_holm": "p (Holm)"}))
