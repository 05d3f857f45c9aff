"""The score of picking the best model, which allows for the pick having been lucky."""

from collections.abc import Mapping

import numpy as np

from foldwise.records.arrays import Floats
from foldwise.settings.measures import MEASURES, as_loss
from foldwise.settings.outline import Judging
from foldwise.statistics.design import Design
from foldwise.statistics.estimates import interval_around
from foldwise.statistics.frames import Piece
from foldwise.statistics.measured import Measured
from foldwise.statistics.paired import FLAT
from foldwise.statistics.replicates import Spread
from foldwise.statistics.simultaneous import DRAWS, JointErrors
from foldwise.statistics.variance import variance


def honest_score(measure: str, measured: Mapping[str, Measured], design: Design, judging: Judging) -> Piece:
    """`measured` holds the two or more models that are picked from."""
    spread = Spread.stacked([own.spread for own in measured.values()])
    if design.nesting is not None:
        picks = _picks(measure, spread.inner_values)
        method, value = "nested", float((picks * spread.parts).sum())
    else:
        # Tsamardinos and others' (2018) correction, in its normal form: the rows that a resample leaves out err as
        # much as those that it holds, the other way. Repeats remove about half of what refitting adds.
        covariance = (spread.units @ spread.units.T + spread.singles @ spread.singles.T) / 2
        noise = JointErrors(covariance, list(measured), judging.seed)
        errors = noise.scale * noise.draws.astype(float)
        picks = _picks(measure, spread.value[:, None] + errors)
        method, value = "bootstrap", float(spread.value @ picks.mean(axis=1) - np.vdot(picks, errors) / DRAWS)

    value, shares = float(np.clip(value, *MEASURES[measure].bounds)), picks.mean(axis=1)
    picked = [own for own, share in zip(measured.values(), shares, strict=True) if share]
    variances = [variance(measure, own.alone, design, own.cut) for own in picked]
    # The pick is unsure too, and by about as much as it flatters.
    flattery = value - shares @ spread.value
    squared = float(shares[shares > 0] @ [each.total for each in variances] + flattery**2)
    trials, df = picked[0].trials, min(float(each.df) for each in variances)
    low, high = interval_around(measure, value, squared, df, trials, judging.alpha)
    return {"honest_value": value, "low": low, "high": high, "honest_method": method}


def _picks(measure: str, values: Floats) -> Floats:
    """From models × trials, each model's share of being the best in each. Ties share it."""
    losses = np.fmin(as_loss(measure, values), np.inf)
    least = losses.min(axis=0)
    best = losses <= least + FLAT * np.abs(least)
    return best / best.sum(axis=0)
