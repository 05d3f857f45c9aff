"""The models across datasets: on the study's own, and on a new one like them."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise.errors import counted
from foldwise.report import rounding
from foldwise.report.display_table import (
    MARKS,
    NOTHING,
    Column,
    DisplayTable,
    Entry,
    numbers,
    p_values,
    plain,
    texts,
    with_intervals,
)
from foldwise.report.mean_ranks import MeanRanks, rankings
from foldwise.report.names import capital, file_stem, label, printable
from foldwise.report.prose import link, name, names
from foldwise.report.results import Results
from foldwise.report.sections.section import Section
from foldwise.report.shapes import Dot, Dots, FigureSpec, Heatmap, Heatmaps, RankDiagram

_LISTED_PAIRS = 200
_PAIR = {"model_a": "Model a", "model_b": "Model b"}
_SCALED = "Each dataset's values are taken as a share of what guessing scores there, as their units differ."


def answer(results: Results) -> list[str]:
    """Paragraphs for the top of the page and the terminal, from the first scheme. The first is the headline."""
    ranked = [each for each in rankings(results) if each.is_headline and len(each.mean_ranks) > 1]
    return [paragraph for each in ranked if each.scheme == ranked[0].scheme for paragraph in _answer(results, each)]


def _answer(results: Results, ranking: MeanRanks) -> Iterator[str]:
    datasets, measure = counted(ranking.datasets, "dataset"), label(ranking.measure)
    if ranking.means.empty:
        have = "has" if len(ranking.leaders) == 1 else "share"
        yield f"Over {datasets}, {names(ranking.leaders)} {have} the best mean rank in {measure}."
    else:
        best, rivals = ranking.means.index[0], list(ranking.means.index[ranking.means["on_shortlist"]][1:])
        yield f"On these {datasets}, {name(best)} {'has' if rivals else 'clearly has'} the best mean {measure}."
        yield _on_these(results, ranking)
    yield f"{_on_a_new_one(ranking)}{link(_key(ranking), 'Across datasets')}"


def _on_these(results: Results, ranking: MeanRanks) -> str:
    means, pairs = ranking.means, ranking.mean_pairs
    best, value = means.index[0], means["value"].iloc[0]
    said = f"Its mean {label(ranking.measure)} is {rounding.number(value, _places(means))}"
    if means["scaled"].any():
        said = f"On average its {label(ranking.measure)} is {value:.0%} of what guessing gives"
    for prior in results.models_of_type("prior")[:1]:
        for pair in pairs[pairs[list(_PAIR)].isin([best, prior]).all(axis=1)].itertuples():
            beats = pair.verdict == ("a" if pair.model_a == best else "b")
            said += f", which {'clearly beats' if beats else 'is not shown to beat'} guessing ({name(prior)})"
    rivals = list(means.index[means["on_shortlist"]][1:])
    return f"{said}. {_rivals(rivals, len(means) - 1 - len(rivals), 'be as good here', 'clearly worse')}"


def _on_a_new_one(ranking: MeanRanks) -> str:
    best, (rank, *_) = ranking.leaders[0], ranking.mean_ranks.values()
    rivals = [model for model in ranking.ranks.index[ranking.ranks["on_shortlist"]] if model != best]
    said = (
        f"For a new dataset like these, {name(best)} is the best bet, with a mean rank of {rank:.1f} among "
        f"{len(ranking.mean_ranks)} models."
    )
    if (beaten := len(ranking.mean_ranks) - 1 - len(rivals)) == 0:
        return f"{said} But no model can be ruled out. {printable(ranking.note)}".rstrip()
    return f"{said} {_rivals(rivals, beaten, 'rank as well', 'ruled out')} {printable(ranking.note)}".rstrip()


def _rivals(rivals: list[str], beaten: int, may: str, out: str) -> str:
    if not rivals:
        return f"Every other model is {out}."
    rest = f" The other {'one is' if beaten == 1 else f'{beaten} are'} {out}." * bool(beaten)
    return f"But {names(rivals)} may {may}.{rest}"


def _key(ranking: MeanRanks) -> str:
    return _name("across", ranking)


def _name(kind: str, ranking: MeanRanks) -> str:
    return file_stem(kind, ranking.scheme, ranking.measure)


def _places(means: pd.DataFrame) -> int:
    return rounding.decimals(means["value"], means["gap_high"] - means["gap_low"])


def sections(results: Results) -> Iterator[Section]:
    for place, ranking in enumerate(rankings(results)):
        items = [*_these(ranking), *_new(ranking), *_ranks(ranking), _results(ranking), *_pairs(ranking)]
        yield Section(_key(ranking), f"Across datasets: {ranking.title}", items, is_folded=place > 0)


def _these(ranking: MeanRanks) -> Iterator[FigureSpec | DisplayTable]:
    if (means := ranking.means).empty:
        return
    measure, places = label(ranking.measure), _places(means)
    gaps = with_intervals(means[["gap", "gap_low", "gap_high"]].to_numpy(float).tolist(), places)
    reading = (
        f"How far each model's mean {measure} over the {counted(ranking.datasets, 'dataset')} is behind the best of "
        f"the others. A model is ruled out when its interval lies above 0. {_SCALED * bool(means['scaled'].any())}"
    ).strip()
    dots = [
        Dot(
            row.Index,
            row.gap,
            row.gap_low,
            row.gap_high,
            row.Index,
            hollow=not row.on_shortlist,
            remark=f"{gap.text} ({gap.interval})",
        )
        for row, gap in zip(means.itertuples(), gaps, strict=True)
    ]
    shape = Dots(dots, f"Gap in mean {measure} behind the best of the others", reference=0)
    yield FigureSpec(
        _name("across_shortlist", ranking), "On these datasets", f"{reading} Its dot is then hollow.", shape
    )
    columns = [
        ("Model", texts(means.index)),
        (f"Mean {measure}", numbers(means["value"], places)),
        ("Gap", gaps),
        ("p", p_values(means["p"])),
        ("Verdict", _verdicts(means)),
    ]
    yield DisplayTable(
        "across_shortlist", _name("across_shortlist", ranking), "On these datasets", reading, columns, place="folded"
    )


def _new(ranking: MeanRanks) -> Iterator[FigureSpec | DisplayTable]:
    if len(ranks := ranking.ranks) < 2:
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
    title = "On a new dataset: the critical-difference diagram"
    yield FigureSpec(_name("critical_difference", ranking), title, caption.strip(), shape)
    ratings = with_intervals(ranks[["elo", "elo_low", "elo_high"]].to_numpy(float).tolist(), 0, "")
    elo = "A lead of 400 Elo points means winning ten splits for each one lost, and the mean is 1,000."
    columns = [
        ("Model", texts(ranks.index)),
        ("Mean rank", numbers(ranks["mean_rank"], 2)),
        ("Elo", ratings),
        ("p", p_values(ranks["p"])),
        ("Verdict", _verdicts(ranks)),
    ]
    caption = (
        f"Rank 1 is best. The verdict is on whether a model may have the best mean rank over all datasets like these. "
        f"{elo} Nemenyi's critical difference is {ranking.critical_difference:.2f}."
    )
    yield DisplayTable("ranks", _name("ranks", ranking), "On a new dataset", caption, columns)
    dots = [
        Dot(row.Index, row.elo, row.elo_low, row.elo_high, row.Index, remark=f"{rating.text} ({rating.interval})")
        for row, rating in zip(ranks.itertuples(), ratings, strict=True)
    ]
    caption = (
        f"{elo} The interval shows how far a rating depends on which datasets were chosen. It is no test of a pair."
    )
    yield FigureSpec(
        _name("elo", ranking), "Elo ratings", caption, Dots(sorted(dots, key=lambda dot: -dot.value), "Elo")
    )


def _verdicts(rows: pd.DataFrame) -> list[Entry]:
    first = "clearly the best" if rows["on_shortlist"].sum() == 1 else "may be the best"
    return texts(first if is_on else "ruled out" for is_on in rows["on_shortlist"])


def _marks(ranking: MeanRanks) -> pd.DataFrame:
    """Datasets × models."""
    rank = ranking.matrix("rank").astype(float)
    marks = np.where(rank.eq(rank.min(axis=1), axis=0), "best", "shortlist")
    return pd.DataFrame(np.where(ranking.matrix("tied_with_best").eq(True), marks, ""), rank.index, rank.columns)


def _ranks(ranking: MeanRanks) -> Iterator[FigureSpec]:
    rank = ranking.matrix("rank").astype(float).dropna(axis=1, how="all").T
    if min(rank.shape) < 2:
        return
    places = [["" if math.isnan(place) else f"{place:g}" for place in row] for row in rank.to_numpy()]
    caption = (
        f"Each model's rank in {label(ranking.measure)} on each dataset: darker is better. A star marks the best, and "
        "a dot the others on that dataset's shortlist. A model with no result has a blank."
    )
    matrix = Heatmap(rank.to_numpy().tolist(), places, _marks(ranking).T.loc[rank.index].to_numpy().tolist())
    shape = Heatmaps([matrix], list(rank.index), list(rank), "rank", (1, len(rank)), "Rank", ("best", "worst"))
    yield FigureSpec(_name("overview", ranking), "Ranks by dataset", caption, shape)


def _results(ranking: MeanRanks) -> DisplayTable:
    """The one table that a methods paper prints."""
    value, low, high = (ranking.matrix(column).astype(float) for column in ("value", "low", "high"))
    titles, rows = list(value.index), []
    for dataset, marks in _marks(ranking).iterrows():
        own = [each.loc[dataset] for each in (value, low, high)]
        entries = with_intervals(zip(*own, strict=True), rounding.decimals(own[0], own[2] - own[1]), "")
        rows.append([entry._replace(mark=mark) for entry, mark in zip(entries, marks, strict=True)])
    if ranking.mean_ranks:
        ranks = ranking.ranks
        marks = {
            model: "best" if model in ranking.leaders else "shortlist" for model in ranks.index[ranks["on_shortlist"]]
        }
        means = dict(zip(ranks.index, numbers(ranks["mean_rank"], 2), strict=True))
        titles.append("Mean rank")
        rows.append([means.get(model, NOTHING)._replace(mark=marks.get(model, "")) for model in value])
    columns: list[Column] = [("Dataset", texts(titles)), *zip(value.columns, zip(*rows, strict=True), strict=True)]
    caption = f"{capital(label(ranking.measure))} of each model, in order of mean rank"
    caption += f", with its {rounding.percent(1 - ranking.alpha)} interval" * bool(low.notna().any(axis=None))
    return DisplayTable(
        "overview", _name("overview", ranking), "Datasets and models", f"{caption}. {MARKS}", columns, place="folded"
    )


def _pairs(ranking: MeanRanks) -> Iterator[DisplayTable]:
    def table(kind: str, title: str, caption: str, rows: pd.DataFrame, middle: list[Column]) -> DisplayTable:
        winners = np.select(
            [rows["verdict"] == "a", rows["verdict"] == "b"], [rows["model_a"], rows["model_b"]], "unclear"
        )
        columns = [*plain(rows, _PAIR), *middle, ("p", p_values(rows["p_adjusted"])), ("Better", texts(winners))]
        caption += " p allows for the number of pairs."
        return DisplayTable(
            kind, _name(kind, ranking), title, caption, columns, place="file" if len(rows) > _LISTED_PAIRS else "folded"
        )

    if len(rows := ranking.mean_pairs):
        triples = rows[["difference", "low_adjusted", "high_adjusted"]].to_numpy(float).tolist()
        caption = f"The difference in mean {label(ranking.measure)}, with intervals that hold for all pairs at once."
        differences: list[Column] = [("a − b", with_intervals(triples, _places(ranking.means)))]
        yield table("across_comparisons", "Every pair, on these datasets", caption, rows, differences)
    if len(rows := ranking.pairs):
        record = plain(rows, {"wins": "Wins", "ties": "Ties", "losses": "Losses", "p": "Wilcoxon's p"})
        caption = "The datasets on which a's estimate is better than b's, the same and worse."
        yield table("rank_comparisons", "Every pair, on a new dataset", caption, rows, record)
