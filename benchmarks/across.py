"""How often the answers across datasets name a false winner, lose the best model, and rule out a poor one.

python -m benchmarks.across [--studies 2000] [--seed 1]

The losses are drawn, not fitted, so the standard errors within a dataset are right up to their own sampling error.
"""

import argparse
from itertools import combinations

import numpy as np
import pandas as pd

from foldwise.settings.outline import Judging
from foldwise.statistics import elo, new_dataset, these_datasets
from foldwise.statistics.pooled import Pooled

JUDGING = Judging(measure="error")
WORLDS = ("even", "uneven", "heavy tails", "two families")
"""Equally good models: alike; of unequal spread, on datasets of unequal noise; with outliers; in two clusters."""
SIZES = ((6, 14), (8, 2), (12, 5), (30, 10))
"""Datasets and models."""
POOR = 2.0
"""How far a poor model trails, in standard deviations between datasets."""
DF = 20


def draw(world: str, datasets: int, models: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Symmetric noise, datasets × models, with each value's standard deviation."""
    noise, spread = rng.normal(size=(datasets, models)), np.ones((datasets, models))
    if world == "uneven":
        spread = np.outer(rng.lognormal(0, 0.7, datasets), np.geomspace(0.4, 2.5, models))
    if world == "heavy tails":
        spread = np.sqrt(3 / rng.chisquare(3, (datasets, models)))
    if world == "two families":
        noise = 0.3 * noise + np.sqrt(0.91) * rng.normal(size=(datasets, 2))[:, np.arange(models) % 2]
    return noise * spread, spread


def pooled_of(world: str, losses: np.ndarray, spread: np.ndarray, rng: np.random.Generator) -> Pooled:
    a, b = np.array(list(combinations(range(losses.shape[1]), 2))).T
    variance = spread[:, a] ** 2 + spread[:, b] ** 2 - (world == "two families") * 1.82 * (a % 2 == b % 2)
    names = np.arange(max(losses.shape)).astype(str)
    errors = {
        "dataset": names[: len(losses)].repeat(len(a)),
        "model_a": np.tile(names[a], len(losses)),
        "model_b": np.tile(names[b], len(losses)),
        "standard_error": np.sqrt(variance * rng.chisquare(DF, variance.shape) / DF).ravel(),
        "df": DF,
    }
    values = pd.DataFrame(losses, names[: len(losses)], names[: losses.shape[1]])
    return Pooled("error", values, {name: name for name in names}, pd.DataFrame(errors))


def observe(world: str, datasets: int, models: int, rng: np.random.Generator) -> dict[str, float]:
    """One study of equal models, and the same with the first half of them made poor."""
    noise, spread = draw(world, datasets, models, rng)
    poor = np.arange(models) < models // 2
    equal, unequal = (pooled_of(world, noise + shift * poor, spread, rng) for shift in (0, POOR))
    standing, pairs = new_dataset.rank_tests(equal.losses, JUDGING)
    apart, pairs_apart = new_dataset.rank_tests(unequal.losses, JUDGING)
    across = np.array([poor[int(a)] != poor[int(b)] for a, b in zip(pairs["model_a"], pairs["model_b"], strict=True)])
    rated = elo.ratings(np.array([elo.win_shares(row[None]) for row in noise]), JUDGING.alpha)
    return {
        "these false winner": (these_datasets.comparisons(equal, JUDGING)["verdict"] != "unclear").any(),
        "these best lost": 1 - these_datasets.shortlist(equal, equal.models, JUDGING.alpha)["on_shortlist"].mean(),
        "these poor out": 1
        - these_datasets.shortlist(unequal, equal.models, JUDGING.alpha)["on_shortlist"][poor].mean(),
        "new false winner": (pairs["verdict"] != "unclear").any(),
        "new best lost": 1 - standing["on_shortlist"].mean(),
        "new poor out": 1 - apart["on_shortlist"][poor].mean(),
        "new pairs found": (pairs_apart["verdict"] == "b")[across].mean(),
        "Wilcoxon–Holm pairs found": (pairs_apart["p_holm"] < JUDGING.alpha)[across].mean(),
        "Elo covered": ((rated["elo_low"] <= elo.CENTRE) & (rated["elo_high"] >= elo.CENTRE)).mean(),
    }


def rates(world: str, datasets: int, models: int, studies: int, seed: int) -> pd.Series:
    rng = np.random.default_rng([seed, WORLDS.index(world), datasets, models])
    return pd.DataFrame(observe(world, datasets, models, rng) for _ in range(studies)).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    options = vars(parser.parse_args())
    found = {(*size, world): rates(world, *size, **options) for size in SIZES for world in WORLDS}
    print(pd.DataFrame(found).T.rename_axis(["datasets", "models", "world"]).round(3).to_string())
