"""Columns that may have been derived from the target. Only the user knows whether they are fair."""

from collections.abc import Collection, Iterator, Sequence
from math import lgamma, log

import numpy as np

from foldwise.datasets.auditing.cases import Cases, codes_of, ranks_of
from foldwise.datasets.auditing.questions import say
from foldwise.datasets.reading.column_names import listing, quoted
from foldwise.datasets.reading.sheet import warning
from foldwise.datasets.typing.variables import Variable
from foldwise.records.arrays import Bools, Floats, Ints
from foldwise.settings.datasets import Finding

SCREENED_ROWS = 1000
CHANCE = 0.01
FEW_VALUES = 20
NAMED_SUSPECTS = 3

# How many of the errors of guessing a rule may leave. What is least like a measurement is suspected soonest.
BY_THRESHOLD, BY_CODE, BY_PRESENCE = 0.03, 0.1, 0.25
UNEXPLAINED = 0.005
"""The share of the variance of a numeric target's ranks that a transform of it may leave."""
MOST_TERMS, MOST_PARTS = 100, 4


def suspected_leaks(cases: Cases, ties: Ints | None, settled: Collection[str]) -> dict[str, str]:
    """Each suspect's name, with the reason."""
    target, tries = cases.target, len(cases.features)
    doubted = [each for each in cases.features if not {each.name, each.column} & set(settled)]
    judge = _class_leak if target.levels else _number_leak
    screened = _screened_rows(cases)
    found = {}
    for feature in doubted:
        # A few rows clear nearly every column, by a lenient rule. The rest are judged on all rows.
        if len(screened) < len(cases) and not judge(feature, target, screened, None, 1, 2.0):
            continue
        if reason := judge(feature, target, cases.shuffled, ties, tries, 1.0):
            found[feature.name] = reason
    if not target.levels:
        found |= _terms([each for each in doubted if each.name not in found], target, screened)
    return found


def leak_findings(suspects: dict[str, str], features: Sequence[Variable]) -> list[Finding]:
    columns = {each.name: each.column for each in features if each.name in suspects}
    findings = [
        warning(
            f"Suspected leak: {quoted(name)}: {suspects[name]}. If it is not known at the time of prediction, say "
            f"{say('drop', columns[name])}. If it is, say {say('keep', name)}."
        )
        for name in list(suspects)[:NAMED_SUSPECTS]
    ]
    if others := list(suspects)[NAMED_SUSPECTS:]:
        findings.append(warning(f"Suspected leaks too: {listing(others, 20)}. `drop` or `keep` settles each."))
    return findings


def _screened_rows(cases: Cases) -> Ints:
    """A sample in which a rare class has its say."""
    if len(cases) <= 2 * SCREENED_ROWS:
        return cases.shuffled
    rare = cases.shuffled[cases.labels[cases.shuffled] != np.bincount(cases.labels).argmax()]
    return np.union1d(cases.shuffled[:SCREENED_ROWS], rare[: SCREENED_ROWS // 10])


def _class_leak(
    feature: Variable, target: Variable, rows: Ints, ties: Ints | None, tries: int, slack: float
) -> str | None:
    x, labels = feature.values[rows], target.values[rows].astype(np.int64)
    values, cells, counts = np.unique(x, return_inverse=True, return_counts=True)
    classes = len(target.levels)
    for how, present in _marks(feature, x, values, counts):
        left = _errors_left(present.astype(np.int64), labels, tries)
        if left <= BY_PRESENCE * slack:
            return f"{how} gives the target in {_hits(present.astype(np.int64), labels)}"
        if how.endswith("filled") and (label := _only_class(present, labels, tries, slack)) is not None:
            return f"it is filled only where the target is {quoted(target.levels[label])}"
    is_code = feature.kind == "category" or len(values) <= classes + 1
    if feature.kind != "category" and len(values) > classes:
        intervals = _intervals(cells, labels, np.isnan(x))
        if (left := _errors_left(intervals, labels, tries)) <= BY_THRESHOLD * slack:
            return f"it alone predicts the target in {_hits(intervals, labels)}"
        is_code |= left > 2 * BY_CODE  # Its order says little.
    if feature.kind == "category" or len(values) <= max(FEW_VALUES, 4 * classes):
        once: Ints | slice = slice(None)
        if ties is not None and len(values) > 2 * classes:  # Tied rows share their values, and so prove nothing more.
            once = np.unique((ties[rows] * len(values) + cells) * classes + labels, return_index=True)[1]
        if _errors_left(cells[once], labels[once], tries) <= (BY_CODE if is_code else BY_THRESHOLD) * slack:
            return f"it alone predicts the target in {_hits(cells, labels)}"
    return None


def _number_leak(
    feature: Variable, target: Variable, rows: Ints, ties: Ints | None, tries: int, slack: float
) -> str | None:
    x, y = feature.values[rows], target.values[rows]
    values, cells, counts = np.unique(x, return_inverse=True, return_counts=True)
    known, places = ~np.isnan(x), codes_of(y)
    if known.sum() >= max(len(x) / 4, 8 + log(tries)) and np.ptp(x[known]) and np.ptp(y[known]):
        ranks = ranks_of(y[known])
        if feature.kind != "category":
            if 1 - np.corrcoef(ranks_of(x[known]), ranks)[0, 1] ** 2 <= UNEXPLAINED * slack:
                return "it puts the rows in the target's order, as a transform of the target would"
        elif (spare := known.sum() - len(values)) >= 8 + log(tries):
            means = np.bincount(cells[known], ranks) / np.maximum(np.bincount(cells[known]), 1)
            if ((ranks - means[cells[known]]) ** 2).sum() / spare <= UNEXPLAINED * slack * ranks.var():
                return "it alone predicts the target all but perfectly"
    bands = [(how, present.astype(np.int64)) for how, present in _marks(feature, x, values, counts)]
    for how, band in bands + [("its value", cells)] * (len(values) <= min(5 * FEW_VALUES, len(x) / 4)):
        # Here the target predicts the column: cut into ranges, it gives the column's bands.
        if _errors_left(_intervals(places, band, np.zeros(len(x), bool)), band, tries) <= BY_THRESHOLD * slack:
            return f"{how} tells in which range the target lies"
    return None


def _marks(feature: Variable, x: Floats, values: Floats, counts: Ints) -> Iterator[tuple[str, Bools]]:
    """The ways in which a column says that there is nothing to record."""
    if feature.part == "filled":
        yield "whether it is filled", x == 1
    elif np.isnan(values[-1]):
        yield "whether it is filled", ~np.isnan(x)
    usual = values[counts.argmax()]
    if feature.kind == "number" and len(values) > FEW_VALUES / 2 and counts.max() > len(x) / 20 and not np.isnan(usual):
        yield f"whether it is {usual:g}", x != usual


def _errors_left(cells: Ints, labels: Ints, tries: int) -> float:
    """The errors of the best rule on these cells over those of the largest class; 1 if luck could explain the rule."""
    counts = np.bincount(labels)
    errors, used = _errors(cells, labels)
    guessing = len(labels) - counts.max()
    if 2 * errors >= guessing:
        return 1.0
    # The labellings that some rule gets this right, against the ways to deal out the labels.
    dealings = lgamma(len(labels) + 1) - sum(lgamma(count + 1) for count in counts)
    rules = used * log(len(counts)) + errors * log(np.e * len(labels) * (len(counts) - 1) / max(errors, 1))
    return 1.0 if log(tries) + rules - dealings > log(CHANCE) else errors / guessing


def _errors(cells: Ints, labels: Ints) -> tuple[int, int]:
    """The errors of calling each cell by its commonest class, and the number of cells."""
    classes = labels.max() + 1
    pairs, sizes = np.unique(cells * classes + labels, return_counts=True)
    starts = np.flatnonzero(np.diff(pairs // classes, prepend=-1))
    return int(len(labels) - np.maximum.reduceat(sizes, starts).sum()), len(starts)


def _hits(cells: Ints, labels: Ints) -> str:
    return f"{len(labels) - _errors(cells, labels)[0]:,} of {len(labels):,} rows"


def _only_class(present: Bools, labels: Ints, tries: int, slack: float) -> int | None:
    """The class that all but every marked row has, if those are a good part of it and luck cannot explain them."""
    if not present.any():
        return None
    counts, marked = np.bincount(labels), np.bincount(labels[present])
    label = int(marked.argmax())
    others = len(labels) - counts[label]
    strays = present.sum() - marked[label]
    # How many of the marked rows would be of other classes if the mark meant nothing.
    expected = present.sum() * others / len(labels)
    is_pure = strays <= BY_THRESHOLD * slack * expected and expected > 2 * log(tries / CHANCE)
    return label if is_pure and marked[label] >= BY_PRESENCE / slack * counts[label] else None


def _intervals(ranks: Ints, labels: Ints, missing: Bools) -> Ints:
    """Cut the values into one interval for each class, of that class's size, and one for missing values."""
    present, labels = ranks[~missing], labels[~missing]
    if not len(present):
        return np.zeros_like(ranks)
    counts = np.bincount(labels)
    order = np.argsort(np.bincount(labels, present) / np.maximum(counts, 1))
    cuts = np.sort(present)[np.maximum(np.cumsum(counts[order]) - 1, 0)]
    return np.where(missing, len(counts), np.searchsorted(cuts, ranks))


def _terms(features: list[Variable], target: Variable, rows: Ints) -> dict[str, str]:
    """The few columns whose plain sum or product is the target, as casual and registered users are all users."""
    numbers = [each for each in features if each.kind == "number" and not np.isnan(each.values[rows]).any()]
    if not 2 <= len(numbers) <= min(MOST_TERMS, len(rows) / 4):
        return {}
    x, y = np.column_stack([each.values[rows] for each in numbers]), target.values[rows]
    positive = (x > 0).all(axis=0) & (y > 0).all()
    forms = [("sum or difference", np.arange(len(numbers)), x, y)]
    if positive.sum() >= 2:
        forms.append(("product or ratio", np.flatnonzero(positive), np.log(x[:, positive]), np.log(y)))
    for form, columns, terms, total in forms:
        if max(np.abs(terms).max(), np.abs(total).max()) > 1e100:
            continue
        weights = np.round(np.linalg.lstsq(terms - terms.mean(axis=0), total - total.mean())[0])
        names = [numbers[j].name for j in columns[weights != 0]]
        is_plain = 2 <= len(names) <= MOST_PARTS and np.abs(weights).max() == 1
        if is_plain and np.std(total - terms @ weights) <= 0.01 * np.std(total):
            return dict.fromkeys(names, f"the target is the {form} of {listing(names)}")
    return {}
