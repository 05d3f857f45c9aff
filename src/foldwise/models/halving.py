"""The rungs of successive halving: each gives more evidence on fewer candidates."""

from dataclasses import dataclass, replace
from math import ceil, log2

import numpy as np

from foldwise.records.sample import Split
from foldwise.resampling.inner import enough

SHARES = (1 / 9, 1 / 3, 1)
"""Of a large sample's training rows, in each rung."""
REACHES = (0.1, 0.25)
"""Of an ensemble's largest size, in the first rungs."""


@dataclass(frozen=True)
class Rung:
    split: Split
    candidates: int
    afresh: bool = False
    """Whether it makes earlier rungs obsolete, where it would else add to them."""
    reach: float = 1.0


def rungs_of(splits: list[Split], candidates: int, random: np.random.Generator) -> list[Rung]:
    """A fold each, for half as many candidates. Where one fold is enough: thrice the rows each, for a third as many."""
    needed = enough(splits)
    if len(needed) > 1 or len(splits) == 1:
        # The latest fold goes first: where folds run forward in time, it is the most like the whole sample.
        rungs = [Rung(split, ceil(candidates / 2**step)) for step, split in enumerate(needed[::-1])]
        rungs = rungs[: max(ceil(log2(candidates)), len(REACHES)) + 1]  # A lone candidate needs one, for its size.
    else:
        (split,) = needed
        order, rungs = random.permutation(len(split.train)), []
        for step, share in enumerate(SHARES):
            train = split.train.subset(np.sort(order[: ceil(share * len(order))]))
            rungs.append(Rung(replace(split, train=train), ceil(candidates / 3**step), afresh=True))
    early = [replace(rung, reach=reach) for rung, reach in zip(rungs[:-1], REACHES, strict=False)]
    return early + rungs[len(early) :]
