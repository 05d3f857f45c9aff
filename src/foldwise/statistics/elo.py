"""Elo ratings: the Bradley–Terry model of who wins a split, with each dataset weighing the same."""

import numpy as np
from scipy import special

from foldwise.records.arrays import Floats
from foldwise.statistics.frames import Piece
from foldwise.statistics.ranks import rank_losses

CENTRE = 1000.0
POINTS = 400 / np.log(10)
"""For each unit of log odds."""
DRAWN = 0.005
"""This share of every pair's games is taken as drawn, which keeps the rating of an unbeaten model finite."""
JACKKNIFE_PARTS = 100
NEWTON_STEPS = 100


def win_shares(losses: Floats) -> Floats:
    """From splits × models, the share of the splits in which the row's model beats the column's. A tie is half."""
    wins = np.zeros((losses.shape[1],) * 2)
    for ranks in map(rank_losses, losses):
        wins += np.sign(ranks - ranks[:, None])
    return 0.5 + wins / (2 * len(losses))


def ratings(wins: Floats, alpha: float) -> Piece:
    """From datasets × models × models, with Student's interval on the jackknife over the datasets."""
    whole = strengths(wins.mean(axis=0), np.zeros(wins.shape[1]))
    parts, total = min(len(wins), JACKKNIFE_PARTS), wins.sum(axis=0)
    left_out = (wins[part::parts] for part in range(parts))
    others = [strengths((total - own.sum(axis=0)) / (len(wins) - len(own)), whole) for own in left_out]
    reach = special.stdtrit(parts - 1, 1 - alpha / 2) * np.sqrt((parts - 1) * np.var(others, axis=0))
    ends = {"elo": whole, "elo_low": whole - reach, "elo_high": whole + reach}
    return {name: CENTRE + POINTS * end for name, end in ends.items()}


def strengths(shares: Floats, start: Floats) -> Floats:
    """The log odds, with mean 0, at which each model expects the wins that it has (Bradley and Terry 1952)."""
    shares, strength = (1 - DRAWN) * shares + DRAWN / 2, start
    for _ in range(NEWTON_STEPS):
        expected = special.expit(strength[:, None] - strength)
        information = expected * (1 - expected)
        # Adding 1 to every cell pins the mean, which the games leave free.
        step = np.linalg.solve(np.diag(information.sum(axis=1)) - information + 1, (shares - expected).sum(axis=1))
        strength = strength + step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-9:
            break
    return strength
