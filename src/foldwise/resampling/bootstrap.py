"""Bootstrap samples of rows or whole groups, each tested on what it omits."""

import numpy as np

from foldwise.records.sample import Sample, Split
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table
from foldwise.resampling.lazy import Splits
from foldwise.resampling.units import Units, study_rows
from foldwise.settings.schemes import Bootstrap


def bootstrap(scheme: Bootstrap, table: Table, seed: Seed) -> Splits:
    rows = study_rows(table)
    units = Units.of(table, rows, scheme.stratify)
    # A unit alone in its class would be in every sample and never tested, so such units join the largest class.
    members = np.bincount(units.strata)
    strata = np.where(members[units.strata] == 1, members.argmax(), units.strata)
    order = np.argsort(strata, kind="stable")
    first, end = (np.searchsorted(strata[order], strata, side) for side in ("left", "right"))

    def make(repeat: int) -> Split:
        rng = generator(seed, "bootstrap", repeat)
        counts = np.ones(len(rows), np.int64)
        while counts.all():
            counts = np.bincount(order[rng.integers(first, end)], minlength=len(units))[units.of_row]
        drawn = counts > 0
        return Split(repeat, 0, Sample(rows[drawn], counts[drawn], np.ones(drawn.sum())), rows[~drawn])

    return Splits(range(scheme.samples), make)
