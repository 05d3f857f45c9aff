"""The weakest-link sequence of a tree (Breiman et al. 1984, chapter 3), in n log n time."""

import numpy as np

from foldwise.records.arrays import Floats
from foldwise.trees.kernels.compiling import F64, I64, GivenF64, kernel, step
from foldwise.trees.kernels.structs import LEAF, GivenNodes

NONE = -1


def collapse_costs(nodes: np.ndarray, risks: Floats) -> Floats:
    """For each node, the least cost per leaf at which it is not split in the best subtree. A leaf's is 0."""
    costs, n = np.zeros(len(nodes)), len(nodes)
    _collapse(nodes, risks, costs, np.zeros(n), np.full(n, NONE), np.full(2 * n, NONE))
    return costs


@step
def _merge(a: int, b: int, costs: F64, links: I64) -> int:
    """Join two skew heaps, greatest cost on top. The heaps below node i are `links[2i]` and `links[2i + 1]`."""
    top, last = NONE, NONE
    while a != NONE or b != NONE:
        if a == NONE or (b != NONE and costs[b] > costs[a]):
            a, b = b, a
        if last == NONE:
            top = a
        else:
            links[2 * last] = a
        if b == NONE:
            break
        last, a = a, links[2 * a + 1]
        links[2 * last + 1] = links[2 * last]
    return top


@kernel
def _collapse(nodes: GivenNodes, risks: GivenF64, costs: F64, splits: F64, heaps: I64, links: I64) -> None:
    # A split falls together with those below it that are worth more than their mean, as they cannot outlast it.
    for i in range(len(nodes) - 1, -1, -1):
        if nodes[i].test >> 1 == LEAF:
            continue
        child = nodes[i].child
        gain, splits[i] = max(risks[i] - risks[child] - risks[child + 1], 0.0), 1
        heap = _merge(heaps[child], heaps[child + 1], costs, links)
        while heap != NONE and costs[heap] * splits[i] > gain:
            gain += costs[heap] * splits[heap]
            splits[i] += splits[heap]
            heap = _merge(links[2 * heap], links[2 * heap + 1], costs, links)
        costs[i] = gain / splits[i]
        heaps[i] = _merge(heap, i, costs, links)
    for i in range(len(nodes)):
        if nodes[i].test >> 1 != LEAF:
            for child in range(nodes[i].child, nodes[i].child + 2):
                costs[child] = min(costs[child], costs[i])
