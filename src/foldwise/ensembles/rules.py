"""The fixed rules that combine posteriors (Kittler, Hatef, Duin and Matas 1998).

Each rule is a sum of one term per member, and a last step. So the sum can run over models or over measurements.
"""

from typing import Literal

import numpy as np

from foldwise.records.arrays import Floats, Ints

Rule = Literal["vote", "mean", "sum", "product"]
FLOOR = 1e-6
"""Under `product`, no member's probability counts as less, so that no one member has a veto."""


def ballots(labels: Ints, outputs: int) -> Floats:
    """Labels as posteriors that are sure of them, which is what `vote` takes."""
    return (labels[..., None] == np.arange(outputs)).astype(float)


def combine(rule: Rule, posteriors: Floats, prior: Floats, independent: bool) -> Floats:
    """Rows × outputs from members × rows × outputs. `independent` members count the prior once between them."""
    return conclude(rule, terms(rule, posteriors).sum(axis=0), len(posteriors), prior, independent)


def terms(rule: Rule, posteriors: Floats) -> Floats:
    return np.log(np.maximum(posteriors, FLOOR)) if rule == "product" else posteriors


def conclude(rule: Rule, total: Floats, members: int | Ints, prior: Floats, independent: bool) -> Floats:
    """The combined posterior, from the `total` of so many members' terms."""
    if rule == "product":
        logs = total + independent * (1 - members) * np.log(np.where(prior > 0, prior, 1))
        logs = np.where(prior > 0, logs, -np.inf)
        support = np.exp(logs - logs.max(axis=-1, keepdims=True))
    elif rule == "sum" and independent and total.shape[-1] > 1:
        support = np.maximum((1 - members) * prior + total, 0)
    else:
        return total / members
    return support / support.sum(axis=-1, keepdims=True)
