"""How the models stand across datasets, read from the tables of ranks."""

import math
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from foldwise.report import rounding
from foldwise.report.names import capital, label
from foldwise.report.results import Results, text_of
from foldwise.settings.measures import MEASURES

_TABLES = ("ranks", "rank_comparisons", "across_shortlist", "across_comparisons", "overview")


@dataclass(frozen=True)
class MeanRanks:
    """For one scheme and measure."""

    scheme: str
    measure: str
    alpha: float
    control: str | None
    """The model that alone was tested against the others, if it is among them."""
    is_headline: bool
    note: str
    ranks: pd.DataFrame
    """The answer for a new dataset, by model, with the best first."""
    pairs: pd.DataFrame
    means: pd.DataFrame
    """The answer for these datasets, likewise. Empty where they were not tested."""
    mean_pairs: pd.DataFrame
    overview: pd.DataFrame

    @property
    def title(self) -> str:
        return label(self.measure) + f" under {self.scheme}" * bool(MEASURES[self.measure].needs)

    @property
    def mean_ranks(self) -> dict[str, float]:
        return self.ranks["mean_rank"].to_dict()

    @property
    def leaders(self) -> list[str]:
        return [model for model, rank in self.mean_ranks.items() if math.isclose(rank, self.ranks["mean_rank"].min())]

    @property
    def datasets(self) -> float:
        return self.ranks["datasets"].max()

    @property
    def critical_difference(self) -> float:
        return self.ranks["critical_difference"].max()

    @property
    def friedman(self) -> str:
        return f"Friedman's test gives {rounding.p_phrase(self.ranks['friedman_p'].max())}."

    def told_apart(self) -> set[frozenset[str]]:
        rows = self.pairs[self.pairs["verdict"].isin(["a", "b"])]
        return set(map(frozenset, zip(rows["model_a"], rows["model_b"], strict=True)))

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


def rankings(results: Results) -> list[MeanRanks]:
    """One for each scheme and each measure that is a headline or among `measures`, where several datasets have it."""
    found = []
    judgings = [dataset.judging for dataset in results.outline.datasets]
    headlines = [measure for measure, _ in Counter(each.measure for each in judgings).most_common()]
    for scheme in results.schemes:
        for measure in dict.fromkeys([*headlines, *(name for each in judgings for name in each.measures)]):
            ranks, pairs, means, mean_pairs, overview = (
                table[(table["scheme"] == scheme) & (table["measure"] == measure)]
                for table in map(results.table, _TABLES)
            )
            if overview["dataset"].nunique() < 2:
                continue
            note = next((capital(text).rstrip(".") + "." for text in map(text_of, ranks["note"]) if text), "")
            ranks, means = _best_first(ranks, "mean_rank"), _best_first(means.dropna(subset="p"), "gap")
            alpha, control = judgings[0].alpha, judgings[0].control if judgings[0].control in ranks.index else None
            shown = (ranks, pairs, means, mean_pairs if len(means) else mean_pairs[:0], overview)
            found.append(MeanRanks(scheme, measure, alpha, control, measure in headlines, note, *shown))
    return found


def _best_first(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    return rows.dropna(subset=by).sort_values(by, kind="stable").set_index("model").astype({"on_shortlist": bool})
