"""The tables across datasets."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise.report import rounding
from foldwise.report.leaderboard import TIED, Leaderboard
from foldwise.report.mean_ranks import MeanRanks
from foldwise.report.names import capital, file_stem, label
from foldwise.report.results import Results
from foldwise.report.tables.display import MARKS, Cell, DisplayTable, numbers, plain, texts, with_intervals
from foldwise.report.tables.one_dataset import estimate_cells

_NOTHING = Cell(rounding.MISSING, math.nan)
_RECORD = {"wins": "Wins", "ties": "Ties", "losses": "Losses"}


def winners(results: Results, headlines: list[Leaderboard]) -> DisplayTable:
    """A row for each dataset, from its first scheme."""
    bests = [each.best if each.estimates else "" for each in headlines]
    pairs = list(zip(headlines, bests, strict=True))
    measures = [each.label for each in headlines]
    title = "Estimate" if len(set(measures)) > 1 else capital(measures[0])
    columns = [
        ("Dataset", texts([each.dataset.name for each in headlines])),
        ("Best model", texts([best or "no result" for best in bests])),
        *([("Measure", texts(measures))] if len(set(measures)) > 1 else []),
        (title, [estimate_cells(each, [best])[0]._replace(mark="") for each, best in pairs]),
        ("Lead", [_lead(each) for each in headlines]),
        ("Tied", [_tied(each) for each in headlines]),
    ]
    for other in (*results.models_of_type("xgboost")[:1], *results.models_of_type("prior")[:1]):
        relations = [
            ""
            if other not in each.estimates
            else "is the best"
            if best == other
            else each.contrast(best, other).relation
            for each, best in pairs
        ]
        columns.append((f"Against {other}", texts(relations)))
    caption = (
        f"The best model under each dataset's first scheme and its lead over the next, with {headlines[0].level} "
        "intervals. Tied counts the other models that the test does not tell from it."
    )
    return DisplayTable("estimates", "winners", "The best model on each dataset", caption, columns)


def _lead(board: Leaderboard) -> Cell:
    if len(board.estimates) < 2:
        return _NOTHING
    lead = board.lead(*list(board.estimates)[:2])
    return with_intervals([(lead.difference, lead.low, lead.high)], board.places_of([lead]), "")[0]


def _tied(board: Leaderboard) -> Cell:
    if not board.estimates or not board.is_tested or board.anchor != board.best:
        return _NOTHING
    count = len(board.related(board.best, *TIED))
    return Cell(f"{count} of {len(board.estimates) - 1}", count)


def of_ranking(ranking: MeanRanks, leaderboards: dict[str, Leaderboard]) -> Iterator[DisplayTable]:
    """`leaderboards` is by dataset, for the ranking's scheme and measure."""

    def grid(table: str, title: str, caption: str, columns: list) -> DisplayTable:
        name = file_stem(table, ranking.scheme, ranking.measure)
        return DisplayTable(table, name, f"{title}: {ranking.title}", caption.strip(), columns)

    values, ranks, tied = (ranking.matrix(column) for column in ("value", "rank", "tied_with_best"))
    marks = np.where(ranks.eq(ranks.min(axis=1), axis=0), "best", np.where(tied.eq(True), "tied", ""))
    rows = []
    for dataset, row, row_marks in zip(values.index, values.to_numpy(float).tolist(), marks.tolist(), strict=True):
        cells = numbers(row, leaderboards[dataset].places if dataset in leaderboards else None)
        rows.append([cell._replace(mark=mark) for cell, mark in zip(cells, row_marks, strict=True)])
    columns = [("Dataset", texts(values.index)), *zip(values.columns, zip(*rows, strict=True), strict=True)]
    yield grid("overview", "Datasets and models", f"Models are in order of mean rank. {MARKS}", columns)
    if ranking.mean_ranks:
        columns = [
            ("Model", texts(list(ranking.mean_ranks))),
            ("Mean rank", numbers(list(ranking.mean_ranks.values()), 2)),
        ]
        caption = f"1 is best. {ranking.friedman} {ranking.note}"
        if not math.isnan(ranking.critical_difference):
            caption += f" Nemenyi's critical difference is {ranking.critical_difference:.2f}."
        yield grid("ranks", "Mean ranks", caption, columns)
    if len(ranking.pairs):
        titles = {"model_a": "Model a", "model_b": "Model b", **_RECORD, "p": "p", "p_holm": "p (Holm)"}
        caption = "The datasets on which a's estimate is better than b's, the same and worse, with Wilcoxon's test."
        yield grid("rank_comparisons", "Every pair", caption, plain(ranking.pairs, titles))


def wins(scheme: str, rows: pd.DataFrame) -> DisplayTable:
    table = "bagging_vs_boosting_wins"
    caption = "Datasets won, tied and lost by the first-named method. Any difference in the estimates counts."
    columns = plain(rows, {"learner": "Learner", "comparison": "Comparison", **_RECORD})
    return DisplayTable(table, file_stem(table, scheme), f"Bagging against boosting under {scheme}", caption, columns)


def scheme_bias(results: Results) -> Iterator[DisplayTable]:
    titles = {"scheme": "Scheme", "measure": "Estimate", "model": "Model", "true_error": "True error"}
    titles |= {"estimate": "Mean estimate", "bias": "Bias", "spread": "Spread"}
    for generator, rows in results.table("scheme_bias").groupby("generator", sort=False):
        caption = f"Each estimate beside the true error, over {rows['draws'].max()} datasets from the generator."
        columns = plain(rows.assign(measure=rows["measure"].map(label)), titles)
        name = file_stem("scheme_bias", str(generator))
        yield DisplayTable("scheme_bias", name, f"Bias and spread of the schemes: {generator}", caption, columns)


def problems(rows: pd.DataFrame, kind: str, title: str, caption: str) -> DisplayTable:
    """One row for each message, with everywhere that it arose."""
    merged = rows.groupby(["message", "model"], sort=False)[["dataset", "scheme"]].agg(_distinct).reset_index()
    merged = merged.groupby(["message", "dataset", "scheme"], sort=False)["model"].agg(_distinct).reset_index()
    columns = plain(merged, {"dataset": "Dataset", "scheme": "Scheme", "model": "Model", "message": "Reason"})
    return DisplayTable("problems", file_stem("problems", kind), title, caption, columns)


def _distinct(names: pd.Series) -> str:
    return ", ".join(dict.fromkeys(names))
