"""The tables that look across datasets."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from foldwise.settings.measures import as_loss
from foldwise.settings.outline import Judging, Outline
from foldwise.statistics import ranks
from foldwise.statistics.frames import Block, frame
from foldwise.statistics.paired import holm
from foldwise.statistics.pairs import Pairs
from foldwise.statistics.scheme_bias import scheme_bias

TABLES = ("overview", "ranks", "rank_comparisons", "bagging_vs_boosting_wins", "scheme_bias")
_CONTESTS = (("bagging", "single"), ("boosting", "single"), ("bagging", "boosting"))


def summarise(outline: Outline, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """From the tables of all panels, end to end."""
    estimates, comparisons, ensembles = (
        tables[name] if name in tables else frame(name, [])
        for name in ("estimates", "comparisons", "bagging_vs_boosting")
    )
    estimates = estimates.dropna(subset="value")
    # The draws of a generator are one dataset.
    counted_as = {dataset.name: dataset.family or dataset.name for dataset in outline.datasets}
    blocks: dict[str, list[Block]] = {table: [] for table in TABLES}
    measures = dict.fromkeys([*(dataset.judging.measure for dataset in outline.datasets), "error"])
    for scheme in outline.schemes:
        for measure in measures:
            own, tests = (
                table[(table["scheme"] == scheme.name) & (table["measure"] == measure)]
                for table in (estimates, comparisons)
            )
            if own.empty:
                continue
            by_draw = own.pivot(index="dataset", columns="model", values="value").astype(float)
            by_draw = by_draw.reindex(index=list(counted_as), columns=[model.name for model in outline.models])
            values = by_draw.groupby(counted_as, sort=False).mean().dropna(how="all").dropna(axis=1, how="all")
            place = {"scheme": scheme.name, "measure": measure}
            blocks["overview"] += [place | row for row in _overview(measure, values, tests, counted_as)]
            if min(values.shape) > 1:
                overall, contests = _ranking(as_loss(measure, values), outline.datasets[0].judging)
                blocks["ranks"].append(place | overall)
                blocks["rank_comparisons"].append(place | contests)
    blocks["bagging_vs_boosting_wins"] += _ensemble_wins(ensembles, counted_as)
    blocks["scheme_bias"] += scheme_bias(outline, estimates)
    return {table: frame(table, blocks[table]) for table in TABLES}


def _overview(measure: str, values: pd.DataFrame, tests: pd.DataFrame, counted_as: Mapping[str, str]) -> Iterator[dict]:
    by_dataset = dict(iter(tests.groupby(tests["dataset"].map(counted_as))))
    for dataset, row in values.iterrows():
        own = row.dropna()
        rank = ranks.rank_losses(as_loss(measure, own.to_numpy()))
        tied = own.index.isin(
            _not_beaten(by_dataset[dataset], own.index[rank.argmin()]) if dataset in by_dataset else []
        )
        yield {
            "dataset": dataset,
            "model": own.index.to_numpy(),
            "value": own.to_numpy(),
            "rank": rank,
            "low": np.nan,
            "high": np.nan,
            "tied_with_best": tied | (rank == rank.min()),
        }


def _not_beaten(tests: pd.DataFrame, best: str) -> list[str]:
    """The models that were tested against the best and, in half the draws or more, not found worse."""
    own = tests[((tests["model_a"] == best) | (tests["model_b"] == best)) & tests["p"].notna()]
    is_a = own["model_a"] == best
    beaten = (own["verdict"] == np.where(is_a, "a", "b")).groupby(own["model_b"].where(is_a, own["model_a"])).mean()
    return list(beaten.index[beaten <= 0.5])


def _ranking(losses: pd.DataFrame, judging: Judging) -> tuple[dict, dict]:
    complete = losses.dropna().to_numpy()
    datasets, models = complete.shape
    pairs = Pairs.of(list(losses.columns))
    family = pairs.with_control(judging.control)
    size = np.abs(complete).max(axis=1, keepdims=True)
    differences = ranks.denoised(complete[:, pairs.a[family]] - complete[:, pairs.b[family]], size)
    p = np.array([ranks.wilcoxon_p(pair) if datasets else np.nan for pair in differences.T])

    notes = []
    if left_out := list(losses.index[losses.isna().any(axis=1)]):
        notes.append(f"left out, as some model has no value there: {', '.join(left_out)}")
    if family.sum() * 2.0 ** (1 - datasets) >= judging.alpha:
        needed = int(np.log2(family.sum() / judging.alpha)) + 2
        notes.append(f"too few datasets for any pair to differ at {judging.alpha:g}: that takes {needed}")
    ranked = np.array([ranks.rank_losses(row) for row in complete])
    overall = {
        "model": losses.columns.to_numpy(),
        "mean_rank": ranked.mean(axis=0) if datasets else np.nan,
        "friedman_p": ranks.friedman_p(ranked) if datasets > 1 else np.nan,
        "datasets": datasets,
        "critical_difference": ranks.nemenyi_distance(models, datasets, judging.alpha) if datasets else np.nan,
        "note": "; ".join(notes),
    } | dict.fromkeys(("p", "on_shortlist", "elo", "elo_low", "elo_high"), np.nan)
    return overall, pairs.columns(family) | _wins(differences) | {
        "p": p,
        "p_holm": holm(p),
        "p_adjusted": holm(p),
        "verdict": "",
    }


def _ensemble_wins(ensembles: pd.DataFrame, counted_as: Mapping[str, str]) -> Iterator[Block]:
    for (scheme, learner), own in ensembles.groupby(["scheme", "learner"], sort=False):
        by_dataset = own.groupby([own["dataset"].map(counted_as), "measure"])[["single", "bagging", "boosting"]].mean()
        losses = pd.DataFrame([as_loss(measure, row) for (_, measure), row in by_dataset.iterrows()], dtype=float)
        for a, b in _CONTESTS:
            both = losses[[a, b]].dropna().to_numpy()
            if len(both):
                differences = ranks.denoised(both[:, 0] - both[:, 1], np.abs(both).max(axis=1))
                yield {"scheme": scheme, "learner": learner, "comparison": f"{a} vs {b}"} | _wins(differences)


def _wins(differences: np.ndarray) -> dict:
    """From differences in loss, with the datasets on the first axis."""
    sides = {"wins": differences < 0, "ties": differences == 0, "losses": differences > 0}
    return {name: side.sum(axis=0) for name, side in sides.items()}
