"""A tree's definition by brute force: the oracle for the compiled one."""

from itertools import combinations

import numpy as np

from foldwise.trees.kernels.structs import FEW_LEVELS, LEAF, NUMBER
from tests.made_tables import table_of


def outcomes(table):
    """Squared error in these is the Gini impurity for classes."""
    return table.y[:, None] if table.is_regression else np.eye(table.outputs)[table.y]


def mean(z, mass):
    return mass @ z / mass.sum()


def impurity(z, mass):
    return mass @ ((z - mean(z, mass)) ** 2).sum(axis=1)


def splits(x, is_category, subsets):
    """Every way to part a column's values, as a mask of one side. Without `subsets`, categories offer none."""
    missing = np.isnan(x)
    values = np.unique(x[~missing])
    if not is_category:
        sides = [x > value for value in values]
    elif subsets:
        sides = [np.isin(x, some) for size in range(len(values)) for some in combinations(values, size)]
    else:
        return []
    return sides + [side | missing for side in sides]


def goes_right(tree, node, x):
    kind, missing = node["test"] >> 1 & 3, bool(node["test"] & 1)
    if kind == NUMBER:
        return np.where(np.isnan(x), missing, x > node["value"])
    start = int(node["value"])
    if kind == FEW_LEVELS:
        return np.isin(x, [level for level in range(64) if start >> level & 1]) ^ missing
    return np.isin(x, tree.lists[start + 1 : start + 1 + int(tree.lists[start])]) ^ missing


def check(tree, table, sample, max_depth=None, min_leaf=1):
    """Assert that no split could be better, that no leaf could be split, and that each leaf predicts its mean."""
    z, predicted = outcomes(table), tree.predict(table, np.arange(len(table)))
    # Ordering the categories finds the best subset only for two outcomes, and only where any subset is allowed.
    subsets = table.outputs <= 2 and min_leaf == 1

    def visit(index, part, depth):
        node, rows, mass, counts = tree.nodes[index], sample.rows[part], sample.mass[part], sample.counts[part]

        def left_over(side):
            return impurity(z[rows[side]], mass[side]) + impurity(z[rows[~side]], mass[~side])

        def allowed(side):
            return min(counts[side].sum(), counts[~side].sum()) >= min_leaf

        options = [
            left_over(side)
            for j, column in enumerate(table.columns)
            for side in splits(table.x[rows, j], column.levels is not None, subsets)
            if allowed(side)
        ]
        finished = depth == max_depth or (z[rows] == z[rows[0]]).all()
        if node["test"] >> 1 == LEAF:
            assert finished or not options
            assert np.allclose(predicted[rows], mean(z[rows], mass), atol=1e-7)
            return 1
        right = goes_right(tree, node, table.x[rows, node["test"] >> 3])
        assert not finished and allowed(right)
        assert left_over(right) <= min(options, default=np.inf) + 1e-7 * impurity(z[rows], mass)
        return 1 + visit(node["child"], part[~right], depth + 1) + visit(node["child"] + 1, part[right], depth + 1)

    assert visit(0, np.arange(len(sample)), 0) == tree.size


def messy_table(seed, rows, classes, levels=4):
    """Fine and coarse numbers, categories, missing values, a constant and an empty column. 0 classes: regression."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 8))
    x[:, 1], x[:, 2], x[:, 3] = x[:, 1].round(), x[:, 2] > 1, 7
    x[:, 4:6] = random.integers(levels, size=(rows, 2))
    signal = x[:, 0] + x[:, 1] + x[:, 4] % 2 + random.normal(size=rows)
    x[:, [0, 1, 5]] = np.where(random.random((rows, 3)) < 0.15, np.nan, x[:, [0, 1, 5]])
    x[:, 6] = np.nan
    y = signal.argsort().argsort() * classes // rows if classes else signal
    return table_of(x, y, {4: levels, 5: max(levels, 60)})
