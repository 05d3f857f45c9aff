"""Which model is better on average over the study's own datasets."""

import numpy as np

from foldwise.settings.outline import Judging
from foldwise.statistics.frames import Piece
from foldwise.statistics.pairs import Pairs
from foldwise.statistics.pooled import Pooled
from foldwise.statistics.ranks import AllPairs


def shortlist(pooled: Pooled, ranked: list[str], alpha: float) -> Piece:
    """Each model against the best of the others (Hsu 1984), one-sided, with Bonferroni's bound over those others."""
    places = np.array([pooled.models.index(model) for model in ranked])
    others = np.array([np.delete(places, own) for own in range(len(places))])
    behind, rivals = pooled.pairs[places[:, None], others], len(places) - 1
    reach = behind.reach(alpha / rivals)
    p = np.minimum(np.fmin.reduce(behind.p_above, axis=1) * rivals, 1.0)
    return {
        "model": np.array(ranked, object),
        "value": pooled.sign * pooled.losses[ranked].mean().to_numpy(),
        "gap": behind.difference.max(axis=1),
        "gap_low": np.fmax.reduce(behind.difference - reach, axis=1),
        "gap_high": np.max(behind.difference + behind.reach(alpha / 2), axis=1),
        "p": p,
        "on_shortlist": ~(p < alpha),
        "datasets": len(pooled.values),
        "scaled": pooled.is_scaled,
    }


def comparisons(pooled: Pooled, judging: Judging) -> Piece:
    pairs = Pairs.of(pooled.models)
    family = pairs.with_control(judging.control)
    own, correction = pooled.pairs[pairs.a[family], pairs.b[family]], AllPairs(len(pooled.models), int(family.sum()))
    difference, p_adjusted = pooled.sign * own.difference, correction.adjusted(own.p)
    alone, together = own.reach(judging.alpha / 2), own.reach(correction.level(judging.alpha) / 2)
    return pairs.columns(family) | {
        "difference": difference,
        "low": difference - alone,
        "high": difference + alone,
        "p": own.p,
        "p_adjusted": p_adjusted,
        "low_adjusted": difference - together,
        "high_adjusted": difference + together,
        "verdict": np.where(p_adjusted < judging.alpha, np.where(own.difference < 0, "a", "b"), "unclear"),
    }
