"""Measures of predicted labels. With more than two classes, a one-sided measure is the mean over the classes."""

import numpy as np

from foldwise.measures.tested import Tested
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import TIE


def error(t: Tested) -> Floats:
    return t.mean(t.labels != t.y)


def accuracy(t: Tested) -> Floats:
    return 1 - error(t)


def balanced_error(t: Tested) -> Floats:
    return np.where((t.actual > 0).sum(axis=1) > 1, 1 - _over_tested_classes(t, t.hits / t.actual), np.nan)


def sensitivity(t: Tested) -> Floats:
    return _one_sided(t, t.hits / t.actual)


def specificity(t: Tested) -> Floats:
    return _one_sided(t, _true_negatives(t) / _others(t.actual))


def ppv(t: Tested) -> Floats:
    return _one_sided(t, t.hits / t.predicted)


def npv(t: Tested) -> Floats:
    return _one_sided(t, _true_negatives(t) / _others(t.predicted))


def f1(t: Tested) -> Floats:
    return _one_sided(t, 2 * t.hits / (t.actual + t.predicted))


def mcc(t: Tested) -> Floats:
    """Matthews' correlation, in Gorodkin's form for any number of classes."""
    covariance = t.hits.sum(axis=1) * t.size - (t.actual * t.predicted).sum(axis=1)
    variances = (t.actual * _others(t.actual)).sum(axis=1) * (t.predicted * _others(t.predicted)).sum(axis=1)
    return covariance / np.sqrt(variances)


def kappa(t: Tested) -> Floats:
    """Cohen's (1960) agreement between prediction and truth, beyond what chance would give."""
    by_chance = (t.actual * t.predicted).sum(axis=1) / t.size
    return (t.hits.sum(axis=1) - by_chance) / (t.size - by_chance)


def cost(t: Tested) -> Floats:
    costs = 1 - np.eye(t.n_classes) if t.costs is None else t.costs
    paid = costs[t.y, t.labels if t.labels_are_final else _bayes_rule(t, costs)]
    if t.priors is None:
        return t.mean(paid)
    return (t.total_by_class(paid, t.y) / t.actual) @ t.priors


def _bayes_rule(t: Tested, costs: Floats) -> Ints:
    if t.priors is None:
        return least_cost(t.scores, t.labels, costs)
    assumed = t.class_weights.sum(axis=0) if t.trained_on is None else t.trained_on[t.split]
    return least_cost(t.scores, t.labels, costs, t.priors, assumed)


def least_cost(
    scores: Floats, labels: Ints, costs: Floats, priors: Floats | int = 1, assumed: Floats | int = 1
) -> Ints:
    """The labels of least expected cost at these `priors`, where the scores `assumed` others. A tie leaves a label."""
    risk = (scores * priors / np.where(assumed > 0, assumed, np.inf)) @ costs
    own = risk[np.arange(len(risk)), labels]
    return np.where(own <= risk.min(axis=1) * (1 + TIE), labels, risk.argmin(axis=1))


def _others(counts: Floats) -> Floats:
    return counts.sum(axis=1, keepdims=True) - counts


def _true_negatives(t: Tested) -> Floats:
    return _others(t.actual) - (t.predicted - t.hits)


def _one_sided(t: Tested, by_class: Floats) -> Floats:
    return by_class[:, t.positive] if t.n_classes == 2 else _over_tested_classes(t, by_class)


def _over_tested_classes(t: Tested, by_class: Floats) -> Floats:
    present = t.actual > 0
    return np.where(present, by_class, 0.0).sum(axis=1) / present.sum(axis=1)
