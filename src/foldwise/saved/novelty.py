"""Telling when new rows lie far from those that a model was trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.datasets.reading.column_names import quoted
from foldwise.records.arrays import Floats

RARE = 0.01
"""About this share of rows like the training rows may be called far."""
LEAST_REACH = 0.25
TAIL = 0.025
FEWEST_ROWS = 10
"""For the middle of a column's new values to mean something."""
NAMED = 3


@dataclass(frozen=True, eq=False)
class Extent:
    """Where the training values of some numeric columns lie."""

    limits: Floats
    """4 × columns: the least value, the two ends of the middle 95%, and the greatest."""
    reach: float
    """How far beyond a column's limits a value may lie, as a share of their distance."""

    @classmethod
    def of(cls, table: Floats, columns: Sequence[int]) -> "Extent":
        """`reach` is what all but `RARE` of the training rows need, each against the limits of the others."""
        x = table[:, columns]
        ordered, last = np.sort(x, axis=0), np.maximum((~np.isnan(x)).sum(axis=0) - 1, 0)
        tail, step = (TAIL * last).astype(np.int64), np.minimum(last, 1)
        places = np.array([0 * last, tail, last - tail, last, step, last - step])
        low, lower, upper, high, next_low, next_high = np.take_along_axis(ordered, places, axis=0)
        others = np.where(x == low, next_low, low), np.where(x == high, next_high, high)
        needed = np.quantile(_beyond(x, *others).max(axis=1, initial=0), 1 - RARE, method="higher")
        return cls(np.array([low, lower, upper, high]), max(float(needed), LEAST_REACH))

    def remarks(self, x: Floats, columns: Sequence[int], names: Sequence[str]) -> Iterator[str]:
        """What a user should know of these rows, of which the extent has the `columns`."""
        far, shifted = np.full(len(x), -1), []
        for place, (j, (low, lower, upper, high)) in enumerate(zip(columns, self.limits.T, strict=True)):
            if low < high:
                values, slack = x[:, j], self.reach * (high - low)
                far[(values < low - slack) | (values > high + slack)] = place
                present, outside = (
                    np.count_nonzero(values == values),
                    max((values < lower).sum(), (values > upper).sum()),
                )
                shifted += [place] * bool(present >= FEWEST_ROWS and 2 * outside > present)
        if len(rows := np.flatnonzero(far >= 0)):
            row, place = rows[0], far[rows[0]]
            yield (
                f"Far from the training data: {len(rows):,} of {len(x):,} rows, whose predictions are less sure than "
                f"the model's score says. The first is row {row}, where {quoted(names[place])} is "
                f"{x[row, columns[place]]:g}; training saw {self.limits[0, place]:g} to {self.limits[3, place]:g}."
            )
        for place in shifted[:NAMED]:
            yield (
                f"Most values of {quoted(names[place])} lie outside {self.limits[1, place]:g} to "
                f"{self.limits[2, place]:g}, where 95% of the training values lay. Check its unit, and that these "
                "cases are of the same kind."
            )
        if len(shifted) > NAMED:
            yield f"The same holds for {len(shifted) - NAMED:,} more columns."


def _beyond(x: Floats, low: Floats, high: Floats) -> Floats:
    """How far each value lies outside its limits, in their distance. 0 for a gap, or where the limits are one value."""
    span = np.where(high > low, high - low, np.inf)
    return np.fmax(np.maximum(low - x, x - high) / span, 0)
