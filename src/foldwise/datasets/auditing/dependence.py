"""How much rows that share a group resemble each other: the one question that the audit asks of every grouping."""

from collections.abc import Collection
from functools import cached_property
from math import log, sqrt

import numpy as np

from foldwise.datasets.auditing.cases import Cases, codes_of, ranks_of, spread
from foldwise.datasets.auditing.identifiers import MOST_ROWS_PER_UNIT
from foldwise.records.arrays import Floats, Ints

CHANCE = 0.01
"""A bound on the share of tables with independent rows in which any of a check's tries succeeds."""
NOTABLE = 0.15
"""Groups that explain this share of an even two-class target can lower the error by about 20 points."""
CORRELATIONS = (0.1, 0.4, 0.9)
SCORED_CLASSES = 16
PROBED_FEATURES = 24


class Dependence:
    """Of some rows, grouped by `values`. Rows that are tied already count once in a group, so only new links show.

    Shares are intraclass correlations, by the analysis of variance. A `jump` is the same share estimated from the
    differences between neighbouring values (von Neumann 1941): an ID has it, while a measurement's effect is smooth.
    """

    def __init__(self, cases: Cases, rows: Ints, values: np.ndarray, ties: Ints | None) -> None:
        codes = codes_of(values)
        if ties is not None and len(rows):
            once = np.sort(np.unique(ties[rows] * len(rows) + codes, return_index=True)[1])
            rows, codes = rows[once], codes[once]
        self.cases, self.rows, self.codes, self.ties = cases, rows, codes, ties
        self.sizes = np.bincount(codes)
        self.groups = len(self.sizes)
        self.repeats = len(rows) - self.groups

    @cached_property
    def evidence(self) -> float:
        return _log_bayes_factor(self.codes, self.cases.labels[self.rows]) / self._design_effect

    def is_shown(self, tries: int, share: float = NOTABLE) -> bool:
        """Whether the groups explain that share of the target, beyond what luck gives in so many tries."""
        return self.groups > 1 and self.repeats > 1 and self.target >= share and self.evidence > log(tries / CHANCE)

    def is_rough(self, tries: int) -> bool:
        """Whether the groups foretell the target clearly better than runs of neighbouring groups do."""
        labels = self.cases.labels[self.rows]
        smooth = max(_log_bayes_factor(self.codes // run, labels) for run in (2, 4, 8, 16))
        return self.evidence - smooth / self._design_effect > log(tries / CHANCE) / 2

    @property
    def target(self) -> float:
        return self._target_shares[0]

    @property
    def jump(self) -> float:
        return self._target_shares[1]

    def features(self, besides: Collection[str] = (), *, by_jumps: bool = False) -> float:
        """The groups' mean share in the other features, within a class. It is 0 where luck could give it."""
        others = spread([each for each in self.cases.features if each.name not in besides], PROBED_FEATURES)
        if not others or self.groups < 2 or self.repeats < 2:
            return 0.0
        scores = np.column_stack([ranks_of(each.values[self.rows]) for each in others])
        if self.cases.target.levels:
            scores = centred(scores, self.cases.labels[self.rows])
        variances = scores.var(axis=0)
        if not (varies := variances > 1e-9).any():
            return 0.0
        share = float(np.mean(self._components(scores[:, varies])[int(by_jumps)] / variances[varies]))
        ratio = 1 + share * len(self.rows) / self.groups / max(1 - share, 1e-9)
        # The spread of an F ratio, averaged over features, of which no more than four count as independent.
        noise = sqrt((3 / self.groups + 2 / self.repeats) / min(int(varies.sum()), 4))
        return share if ratio > 1 + 4 * noise else 0.0

    def is_a_setting(self) -> bool:
        """Whether the groups are large and their effect mild, as with the prices of a month."""
        return bool(np.median(self.sizes[self.codes]) > MOST_ROWS_PER_UNIT and self.target < 1 / 2)

    def are_classes(self) -> bool:
        return bool(self.cases.target.levels) and are_classes(self.codes, self.cases.labels[self.rows])

    @cached_property
    def _design_effect(self) -> float:
        """How many rows are worth one, where the rows of a tie agree on the target and lie in several groups."""
        if self.ties is None:
            return 1.0
        tied = Dependence(self.cases, self.rows, self.ties[self.rows], None)
        return 1 + (tied.sizes @ tied.sizes / len(self.rows) - 1) * max(tied.target, 0) ** 2

    @cached_property
    def _target_shares(self) -> tuple[float, float]:
        if self.cases.target.levels:
            labels = self.cases.labels[self.rows]
            scores = 1.0 * (labels[:, None] == np.argsort(-np.bincount(labels), kind="stable")[:SCORED_CLASSES])
        else:
            scores = ranks_of(self.cases.target.values[self.rows])[:, None]
        if self.groups < 2 or not self.repeats or not (total := scores.var(axis=0).sum()):
            return 0.0, 0.0
        plain, jump = self._components(scores).sum(axis=1) / total
        return min(plain, 1.0), jump

    def _components(self, scores: Floats) -> Floats:
        """For each column, the variance between groups: about the overall mean, and between neighbours."""
        sizes, rows = self.sizes, len(self.rows)
        means = np.column_stack([np.bincount(self.codes, column) for column in scores.T]) / sizes[:, None]
        between = sizes @ (means - scores.mean(axis=0)) ** 2
        within = (rows * scores.var(axis=0) - between) / self.repeats
        weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
        luck = (self.groups - 1) * within
        plain = (between - luck) / (rows - sizes @ sizes / rows)
        return np.array([plain, (weights @ np.diff(means, axis=0) ** 2 - luck) / (2 * weights.sum())])


def are_classes(codes: Ints, labels: Ints) -> bool:
    """Whether most classes lie mostly in one group, so that a test group's class would be absent from training."""
    cells, sizes = np.unique(labels * (codes.max() + 1) + codes, return_counts=True)
    largest = np.zeros(labels.max() + 1)
    np.maximum.at(largest, cells // (codes.max() + 1), sizes)
    return bool(largest.sum() > len(labels) / 2)


def centred(scores: Floats, labels: Ints) -> Floats:
    """Each column less its mean in the row's class."""
    sizes = np.maximum(np.bincount(labels), 1)
    return scores - np.column_stack([(np.bincount(labels, column) / sizes)[labels] for column in scores.T])


def _log_bayes_factor(codes: Ints, labels: Ints) -> float:
    """Of a Dirichlet-multinomial, in which each group has class shares of its own, against one multinomial.

    For independent rows, it passes 1/p with a chance of at most about p, for any sizes of groups and classes.
    """
    shares = (np.bincount(labels) / len(labels))[labels]
    mates, agreeing = _earlier(codes), _earlier(codes * (labels.max() + 1) + labels)
    weights = 1 / np.array(CORRELATIONS)[:, None] - 1
    factors = np.log((weights + agreeing / shares) / (weights + mates)).sum(axis=1)
    return float(np.logaddexp.reduce(factors)) - log(len(CORRELATIONS))


def _earlier(codes: Ints) -> Ints:
    """For each row, how many rows before it have its code."""
    order = np.argsort(codes, kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return counts
