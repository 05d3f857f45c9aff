"""A target that follows a date, a counter, or the order of the file's rows."""

import numpy as np

from foldwise.datasets.auditing.cases import SAMPLED_ROWS, Cases, codes_of, ranks_of, spread
from foldwise.datasets.auditing.dependence import PROBED_FEATURES, Dependence, centred
from foldwise.datasets.typing.variables import Variable
from foldwise.records.arrays import Floats, Ints

FEWEST_ROWS = 30
LEAST_SHARE = 0.05
SMOOTH = 0.3
"""The correlation between one row and the next at which the features, too, tell a row's place."""
SORTED = 0.9
FEWEST_BLOCKS, MOST_BLOCKS = 10, 100
UNIX_SECONDS = (6e8, 2.2e9)
"""From 1989 to 2039."""


def holds_dates(column: Variable, rows: Ints) -> bool:
    """Whether nearly every row has a date, be it written as a number."""
    seen = column.values[rows[:SAMPLED_ROWS]]
    if column.kind not in ("date", "number") or np.isnan(seen).mean() > 0.1:
        return False
    values = seen[~np.isnan(seen)]
    return column.kind == "date" or (column.is_whole() and (_are_unix_times(values) or _are_written_dates(values)))


def is_clock(feature: Variable, rows: Ints) -> bool:
    """Whether a feature holds dates, or ticks evenly with no repeat."""
    if holds_dates(feature, rows):
        return True
    seen = feature.values[rows[:SAMPLED_ROWS]]
    values = np.unique(seen)
    if feature.kind != "number" or len(values) < FEWEST_ROWS or np.isnan(values[-1]):
        return False
    gaps = np.diff(values)
    if len(values) < len(seen) or not np.allclose(gaps / gaps.min(), np.round(gaps / gaps.min()), atol=0.05):
        return False
    gaps = np.diff(np.sort(feature.values[rows]))
    return bool(np.mean(np.abs(gaps - np.median(gaps)) < 0.05 * np.median(gaps)) > 0.9)


def target_follows(cases: Cases, values: Floats, ties: Ints | None, tries: int) -> bool:
    """Whether rows that lie close in the order agree on the target, at any scale."""
    rows = _in_order(cases, values)
    if len(rows) < FEWEST_ROWS:
        return False
    moments = codes_of(values[rows])
    lengths = [length for length in (1, 2, 4, 8, 24, 64, 256, 1024) if 3 * length <= moments[-1] + 1]
    return any(
        Dependence(cases, rows, moments // length, ties).is_shown(tries * len(lengths), LEAST_SHARE)
        for length in lengths
    )


def features_follow(cases: Cases, values: Floats, ties: Ints | None) -> float:
    """For how many rows the features stay alike, within a class. It is 0 unless the target follows the order too.

    Sorting by the target or a measurement makes neighbours alike and links no rows, so that gives 0 as well.
    """
    rows = _in_order(cases, values)
    untied = np.ones(len(rows) - 1, bool) if ties is None else np.diff(ties[rows]) != 0
    if untied.sum() < FEWEST_ROWS:
        return 0.0
    scores = np.column_stack([ranks_of(each.values[rows]) for each in spread(cases.features, PROBED_FEATURES)])
    if cases.target.levels:
        scores = centred(scores, cases.labels[rows])
    scores = scores[:, scores.var(axis=0) > 1e-9]
    if not scores.size:
        return 0.0
    alike = float(np.median(1 - (np.diff(scores, axis=0)[untied] ** 2).mean(axis=0) / (2 * scores.var(axis=0))))
    if alike < max(SMOOTH, 4 / np.sqrt(untied.sum())) or _is_sorted(cases, rows):
        return 0.0
    if not target_follows(cases, values, ties, 1):
        return 0.0
    return 1 / max(1 - alike, 1e-3)


def blocks(cases: Cases, rows_alike: float) -> Ints:
    """Runs of the file's rows, long enough to forget one another, cut where the features jump most."""
    count = int(np.clip(len(cases) / (10 * rows_alike), FEWEST_BLOCKS, MOST_BLOCKS))
    jumps = sum(np.diff(ranks_of(each.values)) ** 2 for each in spread(cases.features, PROBED_FEATURES))
    reach = max(1, len(cases) // (3 * count))
    starts = np.arange(1, count) * len(cases) // count - reach
    cuts = [start + np.argmax(np.asarray(jumps)[start : start + 2 * reach]) for start in starts]
    return np.searchsorted(cuts, np.arange(len(cases)))


def _in_order(cases: Cases, values: Floats) -> Ints:
    """The filled rows by their values. Of a long table, some stretches."""
    rows = cases.sharing_values(values)
    return rows[np.argsort(values[rows], kind="stable")]


def _is_sorted(cases: Cases, rows: Ints) -> bool:
    """Whether the target or a measurement runs one way, or a category comes in one run each, as after sorting."""
    for column in (cases.target, *cases.features):
        values = column.values[rows]
        steps = np.diff(values)
        changes = np.count_nonzero(np.nan_to_num(steps))
        if (column.levels or changes < FEWEST_BLOCKS) and 0 < changes < 2 * len(np.unique(values)) < len(rows) / 2:
            return True
        rises, falls = (steps > 0).sum(), (steps < 0).sum()
        if column.kind != "date" and rises + falls >= FEWEST_BLOCKS and max(rises, falls) >= SORTED * (rises + falls):
            return True
    return False


def _are_unix_times(values: Floats) -> bool:
    return any(UNIX_SECONDS[0] < values.min() / unit and values.max() / unit < UNIX_SECONDS[1] for unit in (1, 1e3))


def _are_written_dates(values: Floats) -> bool:
    """As in 20240131."""
    year, month, day = values // 10_000, values // 100 % 100, values % 100
    return bool(((year >= 1900) & (year <= 2100) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
