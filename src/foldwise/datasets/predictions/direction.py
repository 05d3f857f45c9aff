"""Which way a column of scores runs, where nothing in the file says."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from foldwise.datasets.predictions.outputs import Output, OutputReader
from foldwise.datasets.reading.column_names import listing, quoted
from foldwise.datasets.reading.sheet import warning
from foldwise.records.arrays import Ints

CLEAR = 2.0
CLEAR_FOR_PROBABILITIES = 3.0
"""Standard errors below no skill. A useless model's held-out probabilities do lean the wrong way at times."""


def check_direction(outputs: Mapping[str, Output], reader: OutputReader, y: Ints, split: Ints, rows: int) -> None:
    """Stop and ask where a column clearly runs against the positive class, as its rank would be wrong either way."""
    file, is_positive = reader.file, y == reader.positive
    unnamed = {model: output for model, output in outputs.items() if not output.names_classes}
    leans = {model: _lean(output, reader.positive, is_positive, split, rows) for model, output in unnamed.items()}
    against = [model for model, lean in leans.items() if lean < -_bar(unnamed[model])]
    none_agrees = any(lean < 0 for lean in leans.values()) and not any(lean > 0 for lean in leans.values())
    positive, other = (quoted(reader.classes[k]) for k in (reader.positive, 1 - reader.positive))
    if against:
        ways = [f"If the numbers stand for {other}, say --positive {other}."] * none_agrees
        flags = " ".join(f"--reverse {quoted(model)}" for model in against[:3]) + " and so on" * (len(against) > 3)
        ways.append(
            f"If a low value means {positive}, say {flags}. To take the numbers as they are, say --reverse none."
        )
        raise file.error(f"rows of the positive class, {positive}, are lower in {listing(against)}. {' '.join(ways)}")
    if none_agrees:
        message = (
            f"No model scores the positive class, {positive}, higher. If the scores are the other's, set --positive."
        )
        file.findings.append(warning(message))


def _lean(output: Output, positive: int, is_positive: np.ndarray, split: Ints, rows: int) -> float:
    """Mann and Whitney's z within the splits: above 0 where positive rows score higher."""
    said = output.labels == positive if output.is_labels_only else output.scores[:, positive]
    pair = pd.DataFrame({"rank": pd.Series(said).groupby(split).rank(), "positive": is_positive.astype(float)})
    rank, truth = (pair - pair.groupby(split).transform("mean")).to_numpy().T
    spread = np.sqrt((rank @ rank) * (truth @ truth))
    return float(rank @ truth / spread * np.sqrt(rows - 1)) if spread else 0.0


def _bar(output: Output) -> float:
    return CLEAR_FOR_PROBABILITIES if output.calibrated and not output.is_labels_only else CLEAR
