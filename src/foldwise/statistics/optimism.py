"""Estimates that correct the apparent error for its optimism: the jackknife, and the bootstrap's family."""

import numpy as np

from foldwise.measures.tested import Tested
from foldwise.records.predictions import Predictions
from foldwise.records.sample import FULL_FIT

OUT_OF_BAG_WEIGHT = 0.632


def error_632(apparent: float, out_of_bag: float) -> float:
    return (1 - OUT_OF_BAG_WEIGHT) * apparent + OUT_OF_BAG_WEIGHT * out_of_bag


def error_632_plus(apparent: float, out_of_bag: float, no_information: float) -> float:
    """Efron and Tibshirani (1997): more weight on the out-of-bag error, the more the model overfits."""
    excess = min(out_of_bag, no_information) - apparent
    overfit = excess / (no_information - apparent) if excess > 0 else 0.0
    rest = (1 - OUT_OF_BAG_WEIGHT) * overfit
    return error_632(apparent, out_of_bag) + excess * OUT_OF_BAG_WEIGHT * rest / (1 - rest)


def bootstrap_losses(tested: Tested, full: Tested, stored: Predictions) -> dict[str, float]:
    """0/1 or squared losses, by the name of the estimate; `{}` stands for `error` or `rmse`."""
    apparent, out_of_bag = mean_loss(full), mean_loss(tested)
    optimism = (stored.table_loss - stored.sample_loss)[stored.repeat != FULL_FIT].mean()
    return {
        "{}": error_632_plus(apparent, out_of_bag, no_information_loss(full)),
        "apparent_{}": apparent,
        "oob_{}": out_of_bag,
        "bias_corrected_{}": stored.sample_loss[-1] + optimism,
        "{}_632": error_632(apparent, out_of_bag),
    }


def jackknife_loss(left_out_loss: float, stored: Predictions) -> float:
    reduced = stored.sample_loss[stored.repeat != FULL_FIT]
    return stored.sample_loss[-1] + (len(reduced) - 1) / len(reduced) * (left_out_loss - reduced.mean())


def mean_loss(t: Tested) -> float:
    losses = (t.y - t.scores[:, 0]) ** 2 if t.n_classes == 1 else t.labels != t.y
    return float(np.average(losses, weights=t.weights))


def no_information_loss(full: Tested) -> float:
    """The loss if every prediction were set against every target."""
    weights = full.weights / full.weights.sum()
    if full.n_classes == 1:
        y, said = (values - weights @ full.y for values in (full.y, full.scores[:, 0]))
        return float(weights @ (y**2 + said**2))
    actual, predicted = (np.bincount(codes, weights, full.n_classes) for codes in (full.y, full.labels))
    return float(actual @ (1 - predicted))
