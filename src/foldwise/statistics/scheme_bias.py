"""Each scheme's estimates beside the true error, over the draws of a generator."""

from collections.abc import Iterator

import pandas as pd

from foldwise.settings.measures import MEASURES
from foldwise.settings.outline import Outline
from foldwise.statistics.frames import Piece

_ESTIMATES_OF_ERROR = ["error", *(name for name, kind in MEASURES.items() if kind.needs is None)]


def scheme_bias(outline: Outline, estimates: pd.DataFrame) -> Iterator[Piece]:
    """A draw's true error is that of the `fixed` scheme: fitted on all its rows, and tested on many fresh ones."""
    families = {dataset.name: dataset.family for dataset in outline.datasets if dataset.family}
    fixed = next((scheme.name for scheme in outline.schemes if scheme.type == "fixed"), None)
    drawn = estimates[estimates["dataset"].isin(families) & estimates["measure"].isin(_ESTIMATES_OF_ERROR)]
    is_truth = drawn["scheme"] == fixed
    truth = drawn.loc[is_truth, ["dataset", "model", "value"]].rename(columns={"value": "truth"})
    both = drawn[~is_truth].merge(truth, on=["dataset", "model"])
    both["generator"] = both["dataset"].map(families)
    keys = ["generator", "scheme", "model", "measure"]
    for key, own in both.groupby(keys, sort=False):
        miss = own["value"] - own["truth"]
        yield dict(zip(keys, key, strict=True)) | {
            "true_error": own["truth"].mean(),
            "estimate": own["value"].mean(),
            "bias": miss.mean(),
            "spread": miss.std(),
            "draws": len(own),
        }
