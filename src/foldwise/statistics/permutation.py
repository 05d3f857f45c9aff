"""Whether a dataset holds any signal, from what its models score on shuffled copies."""

import numpy as np
import pandas as pd

from foldwise.settings.measures import as_loss
from foldwise.statistics.frames import frame
from foldwise.statistics.paired import NEGLIGIBLE


def permutation_test(permuted: pd.DataFrame, dataset: str, headline: str) -> pd.DataFrame:
    """From rows of model, round, measure and value, where round 0 is the table as it is.

    The headline is tested where every model has it in every round, and else the first such of AUC and error, or RMSE.
    All models share the shuffles, so their best standard score allows for their number (Westfall and Young 1993).
    """
    values = permuted.pivot(index=["measure", "model"], columns="round", values="value").dropna()
    models = permuted["model"].unique()
    shared = values.groupby("measure").size().eq(len(models))
    measure = next(name for name in (headline, "auc", "error", "rmse") if shared.get(name, False))
    own = values.loc[measure].loc[models].to_numpy(float)
    gains = -as_loss(measure, own)
    spread = gains.std(axis=1, keepdims=True)
    varies = spread > NEGLIGIBLE * np.abs(gains).max(axis=1, keepdims=True)
    standard = np.where(varies, gains - gains.mean(axis=1, keepdims=True), 0) / np.where(varies, spread, 1)
    seen = standard[:, :1] - 1e-9
    p = (standard >= seen).mean(axis=1)
    piece = {"model": np.array(models, object), "value": own[:, 0], "chance": own[:, 1:].mean(axis=1), "p": p}
    piece |= {"p_adjusted": (standard.max(axis=0) >= seen).mean(axis=1), "permutations": own.shape[1] - 1}
    return frame("permutation", [piece], dataset=dataset, measure=measure)
