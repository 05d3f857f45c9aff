"""The rungs of successive halving: each gives more evidence on fewer candidates."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from foldwise.records.sample import Split
from foldwise.resampling.inner import enough

FINALISTS = 2
SHARES = (1 / 9, 1 / 3, 1)
"""Of a large sample's training rows, in each rung."""


@dataclass(frozen=True)
class Rung:
    split: Split
    entrants: int
    afresh: bool = False
    """Whether it makes earlier rungs obsolete, where it would else add to them."""


def rungs_of(splits: list[Split], entrants: int, random: np.random.Generator) -> list[Rung]:
    """A fold each, for half as many entrants. Where one fold is enough: thrice the rows each, for a third as many."""
    needed = enough(splits)
    if len(needed) > 1 or len(splits) == 1:
        # The latest fold goes first: where folds run forward in time, it is the most like the whole sample.
        return [Rung(split, max(ceil(entrants / 2**step), FINALISTS)) for step, split in enumerate(needed[::-1])]
    (split,) = needed
    order, rungs = random.permutation(len(split.train)), []
    for step, share in enumerate(SHARES):
        train = split.train.subset(np.sort(order[: ceil(share * len(order))]))
        rungs.append(Rung(replace(split, train=train), max(ceil(entrants / 3**step), FINALISTS), afresh=True))
    return rungs
