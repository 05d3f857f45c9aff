import os
import subprocess
import sys

import numpy as np
import pytest

from foldwise.records.sample import Sample
from foldwise.trees.grown import read_rows
from foldwise.trees.kernels.routing import BLOCK
from foldwise.trees.kernels.structs import LEAF
from foldwise.trees.tree import Tree
from tests.trees.naive_tree import goes_right, messy_table

ROUTE = """
import numpy as np
from foldwise.trees.kernels.routing import find_leaves, room_for
from foldwise.trees.kernels.structs import LEAF, NODE
x, leaves = np.random.default_rng(0).normal(size=(2, 99)), room_for(99)
leaf = (0, 0, LEAF << 1)
find_leaves(np.array([(0, 1, 0), leaf, (0, 3, 1 << 3), leaf, leaf], NODE), np.empty(0), x, leaves)
assert np.array_equal(leaves[:99], np.where(x[0] > 0, 3 + (x[1] > 0), 1))
"""


@pytest.mark.parametrize("rows", [0, 1, 7, 8, 9, BLOCK + 3])
def test_each_row_reaches_the_leaf_that_the_splits_lead_it_to(rows):
    table = messy_table(0, BLOCK + 3, 3)
    tree = Tree().fit(table, Sample.of(np.arange(300)), 0)
    expected = np.zeros(rows, int)
    for index, node in enumerate(tree.nodes):
        if node["test"] >> 1 != LEAF:
            here = np.flatnonzero(expected == index)
            expected[here] = node["child"] + goes_right(tree, node, table.x[here, node["test"] >> 3])
    assert np.array_equal(tree.leaves(read_rows(table, np.arange(rows))), expected)


def test_rows_are_parted_on_a_processor_with_no_special_instructions(tmp_path):
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", ROUTE], env=os.environ | plain, check=True)
