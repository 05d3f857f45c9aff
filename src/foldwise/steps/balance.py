"""Making the classes count equally in a fit."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.learners.encoding import Encoding
from foldwise.learners.excerpt import excerpt
from foldwise.learners.neighbours import nearest
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table

NEIGHBOURS = 5


@dataclass(frozen=True)
class Balancing:
    learner: Learner
    method: str

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        if self.method == "undersample":
            sample = undersample(table, sample, generator(seed, "undersample"))
        elif self.method == "smote":
            table, sample = smote(table, sample, generator(seed, "smote"))
        # After resampling this changes nothing, unless the rows have weights of their own.
        return self.learner.fit(table, equal_weights(table, sample), seed)


def equal_weights(table: Table, sample: Sample) -> Sample:
    prior = sample.prior(table)
    if np.ptp(prior[prior > 0]) == 0:
        return sample
    return sample.reweighted(sample.weights / np.where(prior > 0, prior, 1)[table.y[sample.rows]])


def undersample(table: Table, sample: Sample, random: np.random.Generator) -> Sample:
    """As many rows of each class as the rarest has, drawn without replacement."""
    copies = np.arange(len(sample)).repeat(sample.counts)
    y = table.y[sample.rows][copies]
    classes, sizes = np.unique(y, return_counts=True)
    drawn = np.concatenate([random.choice(copies[y == each], sizes.min(), replace=False) for each in classes])
    kept, counts = np.unique(drawn, return_counts=True)
    return Sample(sample.rows[kept], counts, sample.weights[kept]).reweighted(sample.weights[kept])


def smote(table: Table, sample: Sample, random: np.random.Generator) -> tuple[Table, Sample]:
    """The sample as a table of its own, with rows added until each class is as large as the largest (Chawla 2002).

    A new row lies between a row and one of its nearest neighbours in its class. It has the first one's group. Its
    categories, two-valued columns and gaps are those of the nearer of the two, so it holds no impossible value.
    """
    own = np.arange(len(sample))
    parents = _pairs(Encoding(table, sample)(table, sample.rows), table.y[sample.rows], sample.counts, random)
    real, share = table.x[sample.rows], random.random((len(parents), 1))
    first, second = real[parents[:, 0]], real[parents[:, 1]]
    between, nearer = first + share * (second - first), np.where(share < 0.5, first, second)
    new = np.where(_are_discrete(table, real) | np.isnan(between), nearer, between)
    origins = np.concatenate([own, parents[:, 0]])
    enlarged = excerpt(table, sample.rows[origins], np.vstack([real, new]), table.columns)
    counts, weights = np.append(sample.counts, np.ones(len(new), np.int64)), sample.weights[origins]
    return (
        replace(enlarged, parents=np.vstack([np.column_stack([own, own]), parents])),
        Sample(np.arange(len(origins)), counts, weights).reweighted(weights),
    )


def _pairs(x: Floats, y: Ints, counts: Ints, random: np.random.Generator) -> Ints:
    """New rows × 2: the positions of the rows that each lies between. A row alone in its class is copied."""
    sizes, pairs = np.bincount(y, counts).astype(np.int64), [np.empty((0, 2), np.int64)]
    for each in np.flatnonzero((sizes > 0) & (sizes < sizes.max())):
        members, wanted = np.flatnonzero(y == each), sizes.max() - sizes[each]
        neighbours = nearest(x[members], x[members], NEIGHBOURS + 1)[1][:, min(len(members) - 1, 1) :]
        first = random.choice(np.arange(len(members)).repeat(counts[members]), wanted)
        second = neighbours[first, random.integers(neighbours.shape[1], size=wanted)]
        pairs.append(members[np.column_stack([first, second])])
    return np.vstack(pairs)


def _are_discrete(table: Table, x: Floats) -> np.ndarray:
    inside = (x > np.fmin.reduce(x)) & (x < np.fmax.reduce(x))
    return ~inside.any(axis=0) | [column.levels is not None for column in table.columns]
