"""Building the report's tables."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from foldwise.records.tables import COLUMNS

Piece = Mapping[str, Any]
"""Some rows of a table, by column. A single value stands for all of them."""


def frame(table: str, pieces: Iterable[Piece], **shared: str) -> pd.DataFrame:
    """The pieces end to end, under the table's columns."""
    filled = [{**shared, **piece} for piece in pieces]
    if not filled:
        return pd.DataFrame(columns=COLUMNS[table])
    lengths = [next((len(value) for value in piece.values() if _is_many(value)), 1) for piece in filled]
    return pd.DataFrame(
        {name: _column([piece[name] for piece in filled], lengths) for name in COLUMNS[table]}, copy=False
    )


def _column(parts: list[Any], lengths: list[int]) -> Any:
    if any(map(_is_many, parts)):
        return np.concatenate([np.broadcast_to(part, length) for part, length in zip(parts, lengths, strict=True)])
    return pd.Series(parts).array.repeat(lengths)


def _is_many(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 0
