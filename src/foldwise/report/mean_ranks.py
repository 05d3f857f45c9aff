"""How the models stand across datasets, read from the tables of ranks."""

import math
from dataclasses import dataclass

import pandas as pd

from foldwise.report import rounding
from foldwise.report.names import capital, label
from foldwise.report.results import Results, text_of


@dataclass(frozen=True)
class MeanRanks:
    """For one scheme and measure."""

    scheme: str
    measure: str
    alpha: float
    control: str | None
    """The model that alone was tested against the others, if it is among them."""
    mean_ranks: dict[str, float]
    """Best first."""
    datasets: float
    friedman_p: float
    critical_difference: float
    note: str
    pairs: pd.DataFrame
    overview: pd.DataFrame

    @property
    def title(self) -> str:
        return f"{label(self.measure)} under {self.scheme}"

    @property
    def friedman(self) -> str:
        return "" if math.isnan(self.friedman_p) else f"Friedman's test gives {rounding.p_phrase(self.friedman_p)}."

    def told_apart(self) -> set[frozenset[str]]:
        """The pairs that differ. None do unless Friedman's test, where there is one, finds a difference."""
        if self.friedman_p >= self.alpha:
            return set()
        return _pairs(self.pairs[self.pairs["p_holm"].astype(float) < self.alpha])

    def tested(self) -> set[frozenset[str]]:
        return _pairs(self.pairs.dropna(subset="p_holm"))

    def record(self, model: str, other: str) -> tuple[int, int] | None:
        """The wins and losses of one model against another."""
        for a, b, wins, losses in self.pairs[["model_a", "model_b", "wins", "losses"]].to_numpy():
            if {a, b} == {model, other}:
                return (int(wins), int(losses)) if a == model else (int(losses), int(wins))
        return None

    def groups(self) -> list[tuple[int, int]]:
        """The first and last place of each longest run of models with no pair told apart."""
        models, apart = list(self.mean_ranks), self.told_apart()
        if self.control:
            middle = models.index(self.control)
            breaks = [-1, *(place for place, m in enumerate(models) if {m, self.control} in apart), len(models)]
            first, last = max(p for p in breaks if p < middle) + 1, min(p for p in breaks if p > middle) - 1
            return [(first, last)] if first < last else []
        groups: list[tuple[int, int]] = []
        last = 0
        for first in range(len(models)):
            last = max(last, first)
            while last + 1 < len(models) and not any({m, models[last + 1]} in apart for m in models[first : last + 1]):
                last += 1
            if last > (groups[-1][1] if groups else 0) and last > first:
                groups.append((first, last))
        return groups

    def matrix(self, column: str) -> pd.DataFrame:
        """A column of the overview as datasets × models, with the best mean rank first."""
        present = dict.fromkeys(self.overview["model"])
        models = [model for model in dict.fromkeys([*self.mean_ranks, *present]) if model in present]
        matrix = self.overview.pivot(index="dataset", columns="model", values=column)
        return matrix.reindex(index=list(dict.fromkeys(self.overview["dataset"])), columns=models)


def _pairs(rows: pd.DataFrame) -> set[frozenset[str]]:
    return set(map(frozenset, zip(rows["model_a"], rows["model_b"], strict=True)))


def rankings(results: Results) -> list[MeanRanks]:
    """One for each scheme and headline measure that has several datasets, in the order of the schemes."""
    found = []
    headline_measures = dict.fromkeys(dataset.judging.measure for dataset in results.outline.datasets)
    for scheme in results.schemes:
        for measure in headline_measures:
            ranks, pairs, overview = (
                table[(table["scheme"] == scheme) & (table["measure"] == measure)]
                for table in map(results.table, ("ranks", "rank_comparisons", "overview"))
            )
            if overview["dataset"].nunique() < 2:
                continue
            note = next((capital(text).rstrip(".") + "." for text in map(text_of, ranks["note"]) if text), "")
            ranks = ranks.dropna(subset="mean_rank").sort_values("mean_rank", kind="stable")
            mean_ranks = dict(zip(ranks["model"], ranks["mean_rank"], strict=True))
            count, p, distance = ranks[["datasets", "friedman_p", "critical_difference"]].astype(float).max()
            judging = results.outline.datasets[0].judging
            alpha, control = judging.alpha, judging.control if judging.control in mean_ranks else None
            found.append(
                MeanRanks(scheme, measure, alpha, control, mean_ranks, count, p, distance, note, pairs, overview)
            )
    return found


def win_rows(results: Results) -> dict[str, pd.DataFrame]:
    """By scheme, the wins, ties and losses of bagging and boosting, where they count several datasets."""
    table = results.table("bagging_vs_boosting_wins")
    return {
        str(scheme): rows
        for scheme, rows in table.groupby("scheme", sort=False)
        if (rows["wins"] + rows["ties"] + rows["losses"]).max() > 1
    }
