"""Nearest neighbours."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.learners.encoding import Encoded, EncodedLearner, Encoding
from foldwise.learners.neighbours import nearest
from foldwise.records.arrays import Bools, Floats, Ints
from foldwise.records.learner import Model
from foldwise.records.seeds import Seed
from foldwise.records.table import Table

TIE = 1e-9
"""Distances this close, relative to their terms, are equal: far more than rounding moves them."""
SHARED_DEPTH = 4
"""Members that each hold only some of the rows all pick from one list of this many times k + 1 neighbours."""
LISTED = 1 << 22
"""The most neighbours that a search for ties lists at a time."""


@dataclass(frozen=True)
class Knn(EncodedLearner):
    """The weighted vote, or mean, of the k nearest rows, copies counted.

    Rows tied for the last place share it, so that neither the order of the rows nor rounding picks among them.
    """

    k: int = 5

    def fit_encoded(self, data: Encoded, seed: Seed) -> Model:
        whole, sample = data.whole or data, data.sample
        if "points" not in whole.memo:
            whole.memo["points"] = _Points(whole, shared=data.whole is not None)
        points: _Points = whole.memo["points"]
        homes = points.homes[np.searchsorted(whole.sample.rows, sample.rows)]
        counts: Any = np.bincount(homes, sample.counts * (sample.weights > 0), len(points.x))
        masses: Any = np.bincount(homes, sample.mass, len(counts))
        totals: Any = np.bincount(homes, sample.mass * data.y, len(counts)) if data.table.is_regression else masses
        k = min(self.k, int(counts.sum()))
        return KnnModel(data.encoding, points, k, data.table.outputs, counts, masses, totals)


class _Points:
    """The training rows, with equal rows of one class as one point, which keeps ties few in a table of categories."""

    def __init__(self, data: Encoded, shared: bool) -> None:
        classes = np.zeros(len(data.x), np.int64) if data.table.is_regression else data.y
        fingerprints = data.x @ np.sin(np.arange(1, data.x.shape[1] + 1) ** 2) + np.pi * classes
        _, first, homes = np.unique(fingerprints, return_index=True, return_inverse=True)
        twins = first[homes]
        copies = np.flatnonzero(twins != np.arange(len(twins)))
        differ = (data.x[copies] != data.x[twins[copies]]).any(axis=1) | (classes[copies] != classes[twins[copies]])
        twins[copies[differ]] = copies[differ]
        distinct = twins == np.arange(len(twins))
        self.homes = (np.cumsum(distinct) - 1)[twins]
        self.x, self.classes = data.x if distinct.all() else data.x[distinct], classes[distinct]
        self.shared = shared
        self.last: tuple[Floats, int, tuple[Floats, Ints]] | None = None

    def shortlist(self, queries: Floats, depth: int) -> tuple[Floats, Ints]:
        """At least so many nearest points. Where the points are shared, so is the latest search."""
        last = self.last
        if last is None or last[0] is not queries or last[1] < depth:
            last = (queries, depth, nearest(self.x, queries, depth))
        if self.shared:
            self.last = last
        return last[2]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"last": None}


@dataclass(frozen=True, eq=False)
class KnnModel(Model):
    encoding: Encoding
    points: _Points
    k: int
    outputs: int
    # By point; a point that the sample lacks has count 0.
    counts: Floats
    masses: Floats
    totals: Floats
    """What the point adds to its class's output: its mass, times its value in regression."""

    def predict(self, table: Table, rows: Ints) -> Floats:
        queries = self.encoding(table, rows)
        own = np.flatnonzero(self.counts)
        depth = self.k + 2 if len(own) == len(self.counts) else SHARED_DEPTH * (self.k + 1)
        predictions, settled = self._poll(queries, *self.points.shortlist(queries, depth))
        pending, depth = np.flatnonzero(~settled), self.k
        while len(pending):
            depth *= 4
            own_points = self.points.x[own]
            for part in np.array_split(pending, len(pending) * depth // LISTED + 1):
                distances, positions = nearest(own_points, queries[part], depth)
                predictions[part], settled[part] = self._poll(queries[part], distances, own[positions])
            pending = np.flatnonzero(~settled)
        return predictions

    def _poll(self, queries: Floats, distances: Floats, points: Ints) -> tuple[Floats, Bools]:
        """Predictions from lists of nearest points, and whether each list was long enough to hold all that count."""
        each = np.arange(len(queries))
        counts = self.counts[points]
        running = counts.cumsum(axis=1)
        reach = distances[each, (running >= self.k).argmax(axis=1)][:, None]
        slack = TIE * (np.einsum("ij,ij->i", queries, queries)[:, None] + reach + TIE)
        inside, beyond = distances < reach - slack, distances > reach + slack
        tied = ~(inside | beyond)
        settled = (running[:, -1] >= self.k) & beyond[:, -1] | (running[:, -1] == self.counts.sum())

        places = (self.k - np.einsum("ij,ij->i", inside, counts)) / np.maximum(np.einsum("ij,ij->i", tied, counts), 1)
        shares = inside + tied * places[:, None]
        cells = each[:, None] * self.outputs + self.points.classes[points]
        totals = np.bincount(cells.ravel(), (shares * self.totals[points]).ravel(), len(each) * self.outputs)
        masses = np.einsum("ij,ij->i", shares, self.masses[points])
        return totals.reshape(-1, self.outputs) / np.where(masses > 0, masses, 1)[:, None], settled

    @property
    def size(self) -> float:
        return float(np.count_nonzero(self.counts) * self.points.x.shape[1])
