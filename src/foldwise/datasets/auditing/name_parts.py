"""An ID inside the rows' names, such as `pt007` in `pt007_slice3.png`."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.auditing.cases import Cases, spread
from foldwise.datasets.auditing.dependence import Dependence
from foldwise.datasets.typing.variables import Variable
from foldwise.records.arrays import Floats, Ints

FEWEST_GROUPS = 5
MOST_PIECES = 12
LEAST_SHARE = 0.1
PIECES = (r"[^-_/\\.:|\s]+", r"\d+|[A-Za-z]+")
"""What lies between separators, and runs of digits or of letters."""
BETWEEN = (r"[-_/\\.:|\s]*", r"[^\dA-Za-z]*")


def naming_parts(cases: Cases, column: Variable, ties: Callable[[], Ints | None]) -> Iterator[tuple[Floats, str]]:
    """Each part of the names whose rows agree on the target, finest first: its codes, and an example.

    `ties` gives the ties so far, so that a coarser part must show more than the finer ones that were tied.
    """
    if not column.levels:
        return
    names = pa.array(column.levels, pa.string())
    place = np.nan_to_num(column.values, nan=len(names)).astype(np.int64)
    parts: dict[bytes, tuple[Floats, pa.Array]] = {}
    for pattern in _patterns(spread(column.levels, 200)):
        encoded = pc.dictionary_encode(pc.struct_field(pc.extract_regex(names, pattern), 0))
        if FEWEST_GROUPS <= len(encoded.dictionary) < len(names):
            codes = np.append(encoded.indices.to_numpy(zero_copy_only=False), np.nan)
            parts.setdefault(codes.tobytes(), (codes[place], encoded.dictionary))
    for codes, values in sorted(parts.values(), key=lambda part: -len(part[1])):
        rows = cases.sharing_values(codes)
        found = Dependence(cases, rows, codes[rows], ties())
        if found.is_shown(len(parts), LEAST_SHARE) and not found.are_classes():
            yield codes, values[0].as_py()


def _patterns(names: list[str]) -> Iterator[str]:
    """Expressions that take the first few pieces of a name, or one piece alone."""
    seen = set()
    for piece, between in zip(PIECES, BETWEEN, strict=True):
        count = min(int(np.median([len(re.findall(piece, name)) for name in names])), MOST_PIECES)
        step = f"(?:{between}(?:{piece}))"
        for before in range(count if count > 1 else 0):
            for pattern in (f"^(?P<part>{step}{{{before + 1}}})", f"^{step}{{{before}}}{between}(?P<part>{piece})"):
                # A long column is slow to search, so a sample weeds out the parts that are fixed, whole or known.
                parts = tuple(pc.struct_field(pc.extract_regex(pa.array(names), pattern), 0).to_pylist())
                if len(set(parts)) >= FEWEST_GROUPS and parts != tuple(names) and parts not in seen:
                    seen.add(parts)
                    yield pattern
