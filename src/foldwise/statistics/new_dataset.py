"""Which model would rank better on new datasets like the study's. Each dataset is one observation."""

import numpy as np
import pandas as pd

from foldwise.records.arrays import Floats
from foldwise.settings.outline import Judging
from foldwise.statistics import ranks
from foldwise.statistics.frames import Piece
from foldwise.statistics.paired import Studentized, holm
from foldwise.statistics.pairs import Pairs

BORROWED = 1
"""The degrees of freedom that a pair's variance borrows from the mean over all pairs."""


def rank_tests(losses: pd.DataFrame, judging: Judging) -> tuple[Piece, Piece]:
    """The rows of `ranks` and `rank_comparisons`, from datasets × models without gaps.

    A pair differs when two tests agree. One is on the gap in mean rank, and allows for the number of pairs. The other
    is Wilcoxon's on the pair alone, so that other models cannot make a difference (Benavoli, Corani and Mangili 2016).
    """
    values, alpha = losses.to_numpy(), judging.alpha
    datasets, models = values.shape
    ranked = np.array([ranks.rank_losses(row) for row in values])
    pairs = Pairs.of(list(losses.columns))
    differences = ranks.denoised(values[:, pairs.a] - values[:, pairs.b], np.abs(values).max(axis=1, keepdims=True))
    wilcoxon = np.array([ranks.wilcoxon_p(pair) for pair in differences.T])
    gaps = _rank_gaps(ranked[:, pairs.a] - ranked[:, pairs.b])
    agreed = np.where(
        np.array([ranks.signed_rank_sum(pair) for pair in differences.T]) * gaps.difference > 0, wilcoxon, 2
    )
    # Two models need no correction, and their gap in mean rank says less than Wilcoxon's test does.
    by_rank = gaps.p if models > 2 else np.zeros(1)

    p = np.ones(models)
    worse = np.where(gaps.difference > 0, pairs.a, pairs.b)
    np.minimum.at(p, worse, np.maximum(by_rank * (models - 1), agreed) / 2)
    by_model = {
        "model": losses.columns.to_numpy(),
        "mean_rank": ranked.mean(axis=0),
        "friedman_p": ranks.friedman_p(ranked),
        "datasets": datasets,
        "critical_difference": ranks.nemenyi_distance(models, datasets, alpha),
        "p": p,
        "on_shortlist": p >= alpha,
    }
    family = pairs.with_control(judging.control)
    p_adjusted = np.maximum(ranks.AllPairs(models, int(family.sum())).adjusted(by_rank), agreed).clip(max=1)[family]
    return by_model, pairs.columns(family) | ranks.record(differences[:, family]) | {
        "p": wilcoxon[family],
        "p_holm": holm(wilcoxon[family]),
        "p_adjusted": p_adjusted,
        "verdict": np.where(p_adjusted < alpha, np.where(gaps.difference[family] < 0, "a", "b"), "unclear"),
    }


def datasets_needed(alpha: float) -> int:
    """The fewest on which winning every time is more than luck."""
    return int(np.log2(1 / alpha)) + 2


def _rank_gaps(gaps: Floats) -> Studentized:
    """From datasets × pairs. A few ranks can agree by chance, so a small variance is moderated (Smyth 2004)."""
    own, df = gaps.var(axis=0, ddof=1), len(gaps) - 1
    variance = np.maximum(own, (df * own + BORROWED * own.mean()) / (df + BORROWED))
    # Swapping two ranks moves their summed gap by 2 or more, so half of that is the continuity correction.
    return Studentized(
        gaps.mean(axis=0), np.sqrt(variance / len(gaps)), np.full(len(own), df + BORROWED), 1 / len(gaps)
    )
