"""Rough costs of fits, from the data's size and the settings alone. They size blocks, jobs and the starter study."""

from dataclasses import dataclass, replace
from math import ceil, log2, prod, sqrt

from foldwise.settings.models import Recipe

BLOCK_SECONDS = 1.0
MANY_BLOCKS = 64
LONG_BLOCK_SECONDS = 300.0
OVERHEAD_SECONDS = 2e-4
UNKNOWN_SECONDS = 0.5
"""An imported model may be slow, and a block too many costs less than an idle core."""


@dataclass(frozen=True)
class Shape:
    rows: int
    features: float
    width: float
    outputs: int


def fit_seconds(recipe: Recipe, shape: Shape) -> float:
    """One fit with its predictions."""
    if recipe.columns is not None:
        share = len(recipe.columns) / shape.features
        shape = replace(shape, features=shape.features * share, width=shape.width * share)
    fits = 1
    if recipe.tuning is not None:
        grid = prod(len(values) if isinstance(values, list) else 20 for values in recipe.tune.values())
        fits += min(grid, recipe.tuning.trials or grid) * recipe.tuning.folds
    return fits * (OVERHEAD_SECONDS + _untuned_seconds(recipe, shape))


def megabytes(shape: Shape) -> int:
    """The interpreters and libraries, and a few copies of the encoded table."""
    return 1500 + ceil(shape.rows * (4 * shape.width + 8 * shape.outputs) * 8 / 1e6)


def block_bounds(splits: int, seconds_each: float) -> list[tuple[int, int]]:
    """Ranges of a cell's splits: a power of two of them, so that they share out evenly over cores."""
    total = splits * seconds_each
    wanted = min(total / BLOCK_SECONDS, max(MANY_BLOCKS, total / LONG_BLOCK_SECONDS))
    count = min(splits, 2 ** ceil(log2(max(wanted, 1))))
    return [(splits * index // count, splits * (index + 1) // count) for index in range(count)]


def _untuned_seconds(recipe: Recipe, shape: Shape) -> float:
    settings, rows, outputs = recipe.settings, shape.rows, shape.outputs
    members = sum(fit_seconds(member, shape) - OVERHEAD_SECONDS for member in recipe.members)
    size = settings.get("size", 1)

    def tree(features: float, depth: int | None) -> float:
        return 1e-5 + 3e-9 * rows * (features + 2) * min(depth or 64, log2(rows + 1))

    # Exact splits slow down once a column's histogram outgrows the cache.
    exact = min(1 + rows / 60_000, 3)

    match recipe.type:
        case "prior" | "column":
            return 0.0
        case "tree":
            return exact * tree(shape.features, settings["max_depth"]) * (12 if settings["prune"] else 1)
        case "stump":
            return exact * tree(shape.features, 1)
        case "forest":
            return size * tree(
                shape.features if settings["features"] == "all" else sqrt(shape.features), settings["max_depth"]
            )
        case "gradient_boosting":
            return size * (outputs if outputs > 2 else 1) * tree(shape.features, settings["max_depth"]) / 3
        case "xgboost":
            rounds = settings["params"].get("n_estimators")
            each = 1e-4 + 1e-5 * shape.features + 8e-9 * rows * shape.features
            return (rounds if isinstance(rounds, int) else 100) * (outputs if outputs > 2 else 1) * each
        case "logistic":
            return 2e-3 + 3e-8 * rows * shape.width * outputs
        case "linear" | "lda":
            return 3e-4 + rows * shape.width * (2e-8 + 1e-10 * min(shape.width, rows))
        case "naive_bayes":
            return 2e-4 + 2e-8 * rows * shape.features
        case "knn":
            return 3e-4 + rows * rows / 10 * (3e-9 + 5e-11 * shape.width)
        case "bagging" | "subspace" | "arcing" | "adaboost":
            return size * members
        case "experts":
            return 20 * size * members
        case "stacking":
            return (settings["folds"] + 1) * members
    return members if recipe.members else UNKNOWN_SECONDS + 1e-6 * rows * shape.width
