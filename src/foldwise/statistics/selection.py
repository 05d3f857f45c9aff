"""How stable a model's choice of features is."""

import json
from collections import Counter
from collections.abc import Iterator

import numpy as np

from foldwise.statistics.frames import Piece
from foldwise.statistics.resample_result import ResampleResult


def selection(result: ResampleResult) -> Iterator[Piece]:
    """Each feature that some split kept, with the share of the splits that did; the commonest first."""
    splits = result.design.splits
    counts = Counter(name for kept in result.stored.selected[:splits].tolist() for name in json.loads(kept) or ())
    if counts:
        features, fits = zip(*counts.most_common(), strict=True)
        yield {"model": result.name, "feature": np.array(features, object), "share": np.array(fits) / splits}
