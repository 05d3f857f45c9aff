"""How a cell is cut into blocks, and the memory that one needs."""

from math import ceil, log2

from foldwise.settings.kind import Shape

BLOCK_SECONDS = 1.0
MANY_BLOCKS = 64
LONG_BLOCK_SECONDS = 300.0


def megabytes(shape: Shape) -> int:
    """The interpreters and libraries, and a few copies of the encoded table."""
    return 1500 + ceil(shape.rows * (4 * shape.width + 8 * shape.outputs) * 8 / 1e6)


def block_bounds(splits: int, seconds_each: float) -> list[tuple[int, int]]:
    """Ranges of a cell's splits: a power of two of them, so that they share out evenly over cores."""
    total = splits * seconds_each
    wanted = min(total / BLOCK_SECONDS, max(MANY_BLOCKS, total / LONG_BLOCK_SECONDS))
    count = min(splits, 2 ** ceil(log2(max(wanted, 1))))
    return [(splits * index // count, splits * (index + 1) // count) for index in range(count)]
