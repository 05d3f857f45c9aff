"""Pointwise bands for curves: how far each point may be off because of which rows, or groups, were tested."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from foldwise.measures.sums import sum_by, sum_by_pair
from foldwise.records.arrays import Bools, Floats, Ints

BUNDLES = 1000
"""Sums of independent units are independent, so more units than this are added up into so many."""
Band = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Bands:
    """Each array has one element per test row of each split."""

    weights: Floats
    row: Ints
    unit: Ints
    alpha: float

    @property
    def quantile(self) -> float:
        return float(special.stdtrit(max(self.unit.max(), 1), 1 - self.alpha / 2))

    def effective_rows(self, values: Floats, among: Bools) -> float:
        """How many independent rows would give the mean of these values as precisely (Kish 1965).

        A row that is tested again is no new row, and the rows of a group count as far as their values differ.
        """
        weights = self.weights[among] / self.weights[among].sum()
        centred = values[among] - weights @ values[among]
        rows, units = (1 / (sum_by(codes[among], weights) ** 2).sum() for codes in (self.row, self.unit))
        between_units = (sum_by(self.unit[among], weights * centred) ** 2).sum()
        if between_units < np.finfo(float).eps ** 2:
            return float(units)
        return float(np.clip(weights @ centred**2 / between_units * (1 - 1 / units), units, rows))

    def of_share(self, share: Floats, rows: Floats | float) -> Band:
        """Wilson's (1927) interval."""
        pull = self.quantile**2 / rows
        centre = (share + pull / 2) / (1 + pull)
        reach = np.sqrt(pull * (share * (1 - share)).clip(0) + pull**2 / 4) / (1 + pull)
        return (centre - reach).clip(0, share), (centre + reach).clip(share, 1)

    def of_trade(self, x: Floats, y: Floats, x_rows: float, y_rows: float) -> Band:
        """For a rising curve of one share against another, as an ROC curve is.

        The height is unsure by its own interval, and by how far the curve climbs over the interval of x. The two add in
        squares (Zou and Donner 2008), which needs no estimate of the slope.
        """
        (left, right), (below, above) = self.of_share(x, x_rows), self.of_share(y, y_rows)
        down = np.hypot(y - below, y - np.interp(left, x, y))
        up = np.hypot(above - y, np.interp(right, x, y) - y)
        return (y - down).clip(0), (y + up).clip(max=1)

    def bundled(self, values: Floats | Bools | float, by: Ints, width: int) -> Floats:
        """Bundles of units × codes: the weighted sums, as shares of the whole weight."""
        shape = (min(int(self.unit.max()) + 1, BUNDLES), width)
        return sum_by_pair(self.unit % BUNDLES, by, self.weights * values / self.weights.sum(), shape)

    def of_means(self, parts: Floats, sizes: Floats) -> Band:
        """From each bundle's part in each of several means, and its share of the weight."""
        means = parts.sum(axis=0)
        squares = ((parts - np.outer(sizes, means)) ** 2).sum(axis=0) * len(sizes) / max(len(sizes) - 1, 1)
        return means - self.quantile * np.sqrt(squares), means + self.quantile * np.sqrt(squares)
