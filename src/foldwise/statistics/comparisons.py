"""Differences between models, each by the test that the design calls for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from foldwise.records.arrays import Floats
from foldwise.settings.measures import MEASURES
from foldwise.settings.outline import Judging
from foldwise.settings.schemes import Inference
from foldwise.statistics import paired
from foldwise.statistics.design import Design
from foldwise.statistics.disagreement import Disagreement
from foldwise.statistics.frames import Piece
from foldwise.statistics.measured import ERRORS, Measured
from foldwise.statistics.paired import Outcome, Studentized
from foldwise.statistics.pairs import Pairs
from foldwise.statistics.replicates import Spread
from foldwise.statistics.simultaneous import Family, JointErrors
from foldwise.statistics.variance import Variance, variance

_VERDICTS = np.array(["unclear", "b", "a"], object)


@dataclass(frozen=True, eq=False)
class Comparison:
    """One measure's test of every pair of the models that have it."""

    measure: str
    pairs: Pairs
    outcome: Outcome
    variance: Variance
    p_classic: Floats
    noise: JointErrors

    def errors(self) -> Piece:
        """Of every pair, for what is pooled over datasets or variants."""
        every = self.pairs.columns(self.pairs.with_control(None))
        rows, a, b = self.noise.covariance, self.pairs.a, self.pairs.b
        return every | {
            "measure": self.measure,
            "standard_error": np.sqrt(self.variance.total),
            "df": self.variance.df,
            "row_error": np.sqrt((rows[a, a] + rows[b, b] - 2 * rows[a, b]).clip(0)),
        }

    def piece(self, judging: Judging, control: str | None, shortlist: Sequence[Family] = ()) -> Piece:
        """`shortlist` holds its families: no verdict goes against a model that is on it."""
        chosen, outcome = self.pairs.with_control(control), self.outcome
        t = outcome.t[chosen]
        family = self.noise.family(self.pairs.a[chosen], self.pairs.b[chosen], two_sided=True).no_laxer_than(shortlist)
        p_adjusted, reach = family.adjusted(t.p), t.reach(family.level(judging.alpha) / 2)
        least, most = MEASURES[self.measure].bounds
        ends = (outcome.low[chosen], outcome.high[chosen], t.difference - reach, t.difference + reach)
        low, high, low_adjusted, high_adjusted = np.clip(ends, least - most, most - least)
        a_is_better = t.difference > 0 if MEASURES[self.measure].better == "higher" else t.difference < 0
        verdict = _VERDICTS[(p_adjusted < judging.alpha) * (1 + a_is_better)]
        # The margin is in the units of the headline measure.
        if judging.margin is not None and self.measure == judging.measure:
            verdict[(-judging.margin < low_adjusted) & (high_adjusted < judging.margin)] = "equivalent"
        return self.pairs.columns(chosen) | {
            "measure": self.measure,
            "difference": t.difference,
            "low": low,
            "high": high,
            "test": outcome.test,
            "p": outcome.p[chosen],
            "p_classic": self.p_classic[chosen],
            "p_holm": paired.holm(outcome.p[chosen]),
            "verdict": verdict,
            "p_adjusted": p_adjusted,
            "low_adjusted": low_adjusted,
            "high_adjusted": high_adjusted,
        }


def compare(
    measure: str, measured: Mapping[str, Measured], errors: Disagreement | None, design: Design, judging: Judging
) -> Comparison:
    """`measured` holds two models or more, whose values are defined."""
    pairs, alpha = Pairs.of(list(measured)), judging.alpha
    spread = Spread.stacked([oriented(measure, own.spread) for own in measured.values()])
    unseen = np.array([own.grain + own.cut for own in measured.values()])
    found = variance(measure, spread, design, unseen[pairs.a] + unseen[pairs.b], pairs)
    difference = paired.subtract(spread.value[pairs.a], spread.value[pairs.b])

    is_delong = measure == "auc" and design.is_plain_test_set
    df = np.where(found.df > 0, np.inf, 0.0) if is_delong else found.df
    t = Studentized(difference, _no_surer_than_signs(difference, found.total, df, design.units), df)
    if design.inference.has_splits:
        test = "guarded_t" if design.nesting is None else "nested_t"
        p_classic = np.concatenate(
            [
                paired.corrected_t(paired.subtract(own, spread.by_split[a + 1 :]), design.test_to_train)[1]
                for a, own in enumerate(spread.by_split[:-1])
            ]
        )
    else:
        test, p_classic = "delong" if is_delong else "bootstrap", np.full(len(difference), np.nan)
        if is_delong:
            p_classic = replace(t, error=np.sqrt(pairs.product(spread.units, spread.units).clip(0))).p
    outcome = Outcome.of(test, t, alpha)
    if measure in ERRORS and errors is not None:
        outcome = _test_of_errors(errors if measure == "error" else errors.swapped, design, outcome, alpha)
    noise = JointErrors(spread.units @ spread.units.T + np.diag(unseen), pairs.models, judging.seed)
    return Comparison(measure, pairs, outcome, found, p_classic, noise)


def oriented(measure: str, spread: Spread) -> Spread:
    """A measure that is best at zero is compared by its size."""
    return -spread if MEASURES[measure].better == "nearer_zero" and spread.value < 0 else spread


def _no_surer_than_signs(difference: Floats, squared: Floats, df: Floats, units: int) -> Floats:
    """The standard error. Without any spread, the evidence is that every unit points the same way: the sign test's."""
    error = np.sqrt(squared)
    flat = (error < paired.FLAT * np.abs(difference)) & (df > 0)
    error[flat] = np.abs(difference[flat] / special.stdtrit(df[flat], 2.0 ** -min(units, 50)))
    return error


def _test_of_errors(errors: Disagreement, design: Design, general: Outcome, alpha: float) -> Outcome:
    """McNemar's test, where a form of it suits the design."""
    if design.is_plain_test_set:
        interval = paired.paired_shares_interval(errors.n01, errors.n10, design.rows, alpha)
        return Outcome("mcnemar_exact", errors.p, *interval, paired.mcnemar(errors.n01, errors.n10, design.rows))
    if design.inference is Inference.ONE_TEST_SET:
        error = np.sqrt(np.maximum(errors.squares, 2) * design.units / max(design.units - 1, 1)) / design.rows
        t = replace(general.t, error=error, df=np.where(general.t.df > 0, np.inf, 0.0))
        return Outcome.of("mcnemar_clustered", t, alpha)
    if design.inference is Inference.FIVE_BY_TWO and design.rows_are_alike:
        return paired.mcnemar_5x2(errors.n01 / 2, errors.n10 / 2, design.rows / 2, alpha)
    return general
