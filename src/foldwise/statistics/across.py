"""The tables that look across datasets."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import special

from foldwise.records.arrays import Floats
from foldwise.records.tables import COLUMNS
from foldwise.settings.measures import MEASURES, as_loss
from foldwise.settings.outline import Judging, Outline
from foldwise.statistics import bagging_vs_boosting, elo, new_dataset, ranks, these_datasets
from foldwise.statistics.ablation import ablation
from foldwise.statistics.frames import Piece, frame
from foldwise.statistics.pooled import Pooled
from foldwise.statistics.scheme_bias import scheme_bias

TABLES = (
    *("overview", "across_shortlist", "across_comparisons", "ranks", "rank_comparisons"),
    *("bagging_vs_boosting_wins", "bagging_vs_boosting_overall", "ablation", "scheme_bias"),
)
_READ = ("estimates", "shortlist", "standard_errors", "split_estimates")
Tables = Mapping[str, pd.DataFrame]


def summarise(outline: Outline, tables: Tables) -> dict[str, pd.DataFrame]:
    """From the tables of all panels, end to end."""
    tables = {name: frame(name, []) for name in (*_READ, "bagging_vs_boosting")} | dict(tables)
    # A dataset's twin counts in its place, and the draws of a generator count as one dataset.
    counted = [dataset for dataset in outline.datasets if dataset.twin is None]
    counted_as = {dataset.name: dataset.family or dataset.name for dataset in counted}
    judging = counted[0].judging
    headlines = Counter({counted_as[dataset.name]: dataset.judging.measure for dataset in counted}.values())
    asked = [*headlines, *(name for dataset in counted for name in dataset.judging.measures if MEASURES[name].better)]
    ranked = [model.name for model in outline.models if model.rank]

    pieces: list[tuple[str, Piece]] = []
    for scheme in outline.schemes:
        for measure in dict.fromkeys([*asked, "error"]):
            place = {"scheme": scheme.name, "measure": measure}
            own = {name: _rows(tables[name], place, counted_as) for name in _READ}
            values = own["estimates"].pivot(index="dataset", columns="model", values="value").astype(float)
            values = values.reindex(index=list(counted_as), columns=[model.name for model in outline.models])
            if (values := values.dropna(how="all").dropna(axis=1, how="all")).empty:
                continue
            pooled = Pooled(measure, values, counted_as, own["standard_errors"])
            found = list(_standings(pooled, [name for name in ranked if name in values], own, judging))
            if measure == headlines.most_common(1)[0][0]:
                rows = bagging_vs_boosting.overall(outline.models, pooled, judging.alpha)
                found += [("bagging_vs_boosting_overall", piece) for piece in rows]
            if measure in asked:
                found += [("ablation", piece) for piece in _ablations(outline, pooled, judging.alpha)]
            pieces += [(table, place | dict(piece)) for table, piece in found]
    ensembles = tables["bagging_vs_boosting"]
    wins = bagging_vs_boosting.wins(ensembles[ensembles["dataset"].isin(counted_as)], counted_as)
    pieces += [("bagging_vs_boosting_wins", piece) for piece in wins]
    pieces += [("scheme_bias", piece) for piece in scheme_bias(outline, tables["estimates"].dropna(subset="value"))]
    return {table: frame(table, (piece for name, piece in pieces if name == table)) for table in TABLES}


def _rows(table: pd.DataFrame, place: Mapping[str, str], datasets: Mapping[str, str]) -> pd.DataFrame:
    own = table[(table["scheme"] == place["scheme"]) & (table["measure"] == place["measure"])]
    return own[own["dataset"].isin(datasets)]


def _standings(pooled: Pooled, ranked: list[str], own: Tables, judging: Judging) -> Iterator[tuple[str, Piece]]:
    yield "overview", _overview(pooled, ranked, own, judging.alpha)
    if len(pooled.values) < 2 or len(ranked) < 2:
        return
    complete = pooled.having(ranked)
    datasets, notes = len(complete.values), []
    if left_out := [name for name in pooled.values.index if name not in complete.values.index]:
        notes.append(f"left out, as some model has no value there: {', '.join(left_out)}")
    if datasets < (needed := new_dataset.datasets_needed(judging.alpha)):
        notes.append(f"too few datasets for any pair to differ on a new one at {judging.alpha:g}: that takes {needed}")
    by_model = dict.fromkeys(COLUMNS["ranks"][2:], np.nan) | {"model": np.array(ranked, object), "datasets": datasets}
    by_model |= {"on_shortlist": True, "note": "; ".join(notes)}
    if datasets < 2:
        yield "ranks", by_model
        return
    tested, pairs = new_dataset.rank_tests(complete.losses[ranked], judging)
    yield (
        "ranks",
        {**by_model, **tested, **elo.ratings(_win_shares(complete, ranked, own["split_estimates"]), judging.alpha)},
    )
    yield "rank_comparisons", pairs
    if len(own["standard_errors"]):
        yield "across_shortlist", these_datasets.shortlist(complete, ranked, judging.alpha)
        yield "across_comparisons", these_datasets.comparisons(complete, judging)


def _overview(pooled: Pooled, ranked: list[str], own: Tables, alpha: float) -> Piece:
    cells = pooled.values.stack().dropna().rename_axis(["dataset", "model"])

    def by_cell(table: pd.DataFrame) -> "pd.api.typing.DataFrameGroupBy":
        return table.groupby([table["dataset"].map(pooled.counted_as), "model"])

    losses = as_loss(pooled.measure, cells[cells.index.isin(ranked, level="model")])
    rank = losses.groupby("dataset").transform(lambda row: ranks.rank_losses(row.to_numpy())).reindex(cells.index)
    tested = own["shortlist"].dropna(subset="p").astype({"on_shortlist": float})
    tied = by_cell(tested)["on_shortlist"].mean().reindex(cells.index) >= 0.5
    # The interval of a generator's mean comes from the spread between its draws.
    estimates = by_cell(own["estimates"].astype(dict.fromkeys(("value", "low", "high"), float)))
    draws, spread = (each.reindex(cells.index) for each in (estimates["value"].count(), estimates["value"].sem()))
    reach = special.stdtrit(draws - 1, 1 - alpha / 2) * spread
    low, high = (estimates[end].first().reindex(cells.index) for end in ("low", "high"))
    columns = {
        "value": cells,
        "rank": rank,
        "tied_with_best": tied | (rank == rank.groupby("dataset").transform("min")),
        "low": low.where(draws == 1, cells - reach),
        "high": high.where(draws == 1, cells + reach),
    }
    return {name: column.to_numpy() for name, column in pd.DataFrame(columns).reset_index().items()}


def _win_shares(pooled: Pooled, ranked: list[str], splits: pd.DataFrame) -> Floats:
    """Datasets × models × models. Where no split has every model's value, the dataset is one game."""
    games = splits.pivot(index=["dataset", "repeat", "fold"], columns="model", values="value")
    games = games.reindex(columns=ranked).dropna().astype(float)
    by_dataset = dict(iter(games.groupby(games.index.get_level_values("dataset").map(pooled.counted_as))))
    played = (by_dataset.get(dataset, pooled.values.loc[[dataset], ranked]) for dataset in pooled.values.index)
    return np.array([elo.win_shares(as_loss(pooled.measure, own.to_numpy())) for own in played])


def _ablations(outline: Outline, pooled: Pooled, alpha: float) -> Iterator[Piece]:
    if any(model.variant_of for model in outline.models):
        parts = {dataset: pooled.on(dataset) for dataset in pooled.values.index}
        for dataset, part in (parts | ({"": pooled} if len(parts) > 1 else {})).items():
            yield from ({"dataset": dataset, **piece} for piece in ablation(outline.models, part, alpha))
