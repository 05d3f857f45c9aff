"""Differences between models, each by the test that the design calls for."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from foldwise.records.arrays import Floats
from foldwise.settings.measures import MEASURES
from foldwise.settings.outline import Judging
from foldwise.statistics import paired
from foldwise.statistics.design import Design, Inference
from foldwise.statistics.disagreement import Disagreement
from foldwise.statistics.frames import Block
from foldwise.statistics.measured import Measured, uses_delong
from foldwise.statistics.paired import Outcome
from foldwise.statistics.pairs import Pairs
from foldwise.statistics.replicates import Spread
from foldwise.statistics.variance import variance

COARSENESS = {"mcc": 8}
"""One row moves MCC further than it moves a share, where few rows are called positive."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """One measure's test of every pair of the models that have it."""

    measure: str
    pairs: Pairs
    difference: Floats
    outcome: Outcome
    p_classic: Floats
    standard_error: Floats
    df: Floats

    def errors(self) -> Block:
        """Of every pair, for what is pooled over datasets or variants."""
        every = self.pairs.columns(self.pairs.with_control(None))
        return every | {"measure": self.measure, "standard_error": self.standard_error, "df": self.df}

    def block(self, judging: Judging, control: str | None) -> Block:
        family = self.pairs.with_control(control)
        least, most = MEASURES[self.measure].bounds
        low, high = (np.clip(end[family], least - most, most - least) for end in (self.outcome.low, self.outcome.high))
        difference, p = self.difference[family], self.outcome.p[family]
        p_holm = paired.holm(p)
        a_is_better = difference > 0 if MEASURES[self.measure].better == "higher" else difference < 0
        verdict = np.where(p_holm < judging.alpha, np.where(a_is_better, "a", "b"), "unclear")
        # The margin is in the units of the headline measure.
        if judging.margin is not None and self.measure == judging.measure:
            verdict = np.where((-judging.margin < low) & (high < judging.margin), "equivalent", verdict)
        return self.pairs.columns(family) | {
            "measure": self.measure,
            "difference": difference,
            "low": low,
            "high": high,
            "test": self.outcome.test,
            "p": p,
            "p_classic": self.p_classic[family],
            "p_holm": p_holm,
            "verdict": verdict,
            "p_adjusted": p_holm,
            "low_adjusted": np.nan,
            "high_adjusted": np.nan,
        }


def compare(
    measure: str, measured: Mapping[str, Measured], errors: Disagreement | None, design: Design, alpha: float
) -> Comparison:
    """`measured` holds two models or more, whose values are defined."""
    pairs = Pairs.of(list(measured))
    spreads = [_oriented(measure, own.spread) for own in measured.values()]
    values, by_split, splits, units = (
        np.stack([getattr(spread, field.name) for spread in spreads]) for field in fields(Spread)
    )
    is_delong = measure == "auc" and uses_delong(design)
    # One more row for each side, as counts of a few rows can agree by chance, and then show no spread.
    trials = np.array([own.trials for own in measured.values()])
    grain = np.nan_to_num(trials**-2) * (0 if is_delong else COARSENESS.get(measure, 1))
    unseen = grain + [own.cut for own in measured.values()]

    # One model at a time against those after it, since DeLong's deviations are as many as the rows.
    parts = []
    for a in range(len(spreads) - 1):
        b = slice(a + 1, None)
        gap = Spread(
            paired.subtract(values[a], values[b]),
            paired.subtract(by_split[a], by_split[b]),
            splits[a] - splits[b],
            units[a] - units[b],
        )
        guarded = variance(measure, gap, design, trials[a], unseen[a] + unseen[b])
        parts.append((gap.value, gap.by_split, (gap.units**2).sum(axis=-1), *guarded))
    difference, split_differences, between_rows, squared, df = map(np.concatenate, zip(*parts, strict=True))

    test = "delong" if is_delong else "bootstrap" if design.inference is Inference.ONE_TEST_SET else "guarded_t"
    outcome = paired.t_test(test, difference, squared, np.inf if is_delong else df, alpha)
    # Without any spread, the evidence is that every unit points the same way: the sign test's.
    unanimous = (squared < (paired.NEGLIGIBLE * difference) ** 2) * 2.0 ** (1 - design.units)
    outcome = replace(outcome, p=np.maximum(outcome.p, unanimous))
    if measure == "error" and errors is not None:
        outcome = _test_of_errors(errors, design, outcome, alpha)

    p_classic = np.full(len(difference), np.nan)
    if design.inference is not Inference.ONE_TEST_SET:
        p_classic = paired.corrected_t(split_differences, design.test_to_train)[1]
    elif is_delong:
        p_classic = paired.t_test(test, difference, between_rows, np.inf, alpha).p
    return Comparison(measure, pairs, difference, outcome, p_classic, np.sqrt(squared), df)


def _test_of_errors(errors: Disagreement, design: Design, general: Outcome, alpha: float) -> Outcome:
    """McNemar's test, where a form of it suits the design."""
    if design.inference is Inference.ONE_TEST_SET:
        if design.grouped:
            return replace(general, test="mcnemar_clustered", p=errors.p)
        interval = paired.paired_shares_interval(errors.n01, errors.n10, design.rows, alpha)
        return Outcome("mcnemar_exact", errors.p, *interval)
    if design.inference is Inference.FIVE_BY_TWO and not design.grouped:
        return paired.mcnemar_5x2(errors.n01 / 2, errors.n10 / 2, design.rows / 2, alpha)
    return general


def _oriented(measure: str, spread: Spread) -> Spread:
    """A measure that is best at zero is compared by its size."""
    if MEASURES[measure].better != "nearer_zero" or spread.value >= 0:
        return spread
    return Spread(*(-getattr(spread, field.name) for field in fields(Spread)))
