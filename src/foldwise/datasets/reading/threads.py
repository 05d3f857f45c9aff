"""Work on long columns side by side. Arrow and NumPy release the interpreter's lock."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

T = TypeVar("T")
R = TypeVar("R")

LONG_COLUMN_ROWS = 50_000
MOST_THREADS = 4


def map_columns(function: Callable[[T], R], columns: Iterable[T], rows: int) -> list[R]:
    """The results in order, on as many threads as `OMP_NUM_THREADS` allows."""
    if rows < LONG_COLUMN_ROWS:
        return list(map(function, columns))
    results = []
    with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as pool:  # Arrow's count obeys OMP_NUM_THREADS.
        for result in pool.map(function, columns):
            results.append(result)
            pa.default_memory_pool().release_unused()  # Arrow would keep the text's memory while NumPy asks for more.
    return results
