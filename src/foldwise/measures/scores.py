"""Measures of how scores order the rows. Scores of different fits are never ranked together."""

import numpy as np

from foldwise.measures.tested import Tested
from foldwise.records.arrays import Floats


def auc(t: Tested) -> Floats:
    return t.mean_of_parts(t.split, *auc_by_split(t))


def auc_by_split(t: Tested) -> tuple[Floats, Floats]:
    """Hand and Till's (2001) mean AUC over pairs of classes, and each row's influence on it.

    A row's placement is the share of another class that it is rightly ordered against (DeLong et al. 1988).
    """
    class_weight = t.class_weights[t.split, t.y]
    share = t.weights / class_weight
    placement = np.zeros(len(t.y))
    for ranking in t.rankings.values():
        members, others = ranking.by_step(share)
        members_above, others_below = ranking.down_to(members) - members / 2, ranking.up_to(others) - others / 2
        placement += np.where(ranking.member, others_below[ranking.step], members_above[ranking.step])

    present = (t.class_weights > 0).sum(axis=1)
    pairs = np.where(present > 1, 1 if t.n_classes == 2 else present * (present - 1), np.nan)
    cell = t.split * t.n_classes + t.y
    centred = placement - np.bincount(cell, share * placement)[cell]
    return np.bincount(t.split, share * placement) / (2 * pairs), centred / (class_weight * pairs[t.split])


def average_precision(t: Tested) -> Floats:
    """The mean, over a class's rows, of the precision at each one's score."""
    usable = (t.class_weights > 0) & ((t.class_weights > 0).sum(axis=1, keepdims=True) > 1)
    total, influence = np.zeros(len(usable)), np.zeros(len(t.y))
    for k, ranking in t.rankings.items():
        members, others = ranking.by_step(t.weights)
        called = ranking.down_to(members + others)
        precision = ranking.down_to(members) / called
        per_member = np.where(usable[:, k], 1 / t.class_weights[:, k], 0.0)
        recall_gain = members * per_member[ranking.split]
        value = ranking.by_split(recall_gain * precision)
        total += value

        # A row enters the precision of every step from its own down; a member also brings its own step's.
        diluting = ranking.up_to(recall_gain * precision / called)
        adding = ranking.up_to(recall_gain / called) + (precision - value[ranking.split]) * per_member[ranking.split]
        influence += ranking.member * adding[ranking.step] - diluting[ranking.step]
    classes = usable[:, t.judged_classes].sum(axis=1)
    return t.mean_of_parts(t.split, total / classes, influence / classes[t.split])
