"""Named data frames in one sealed file, each as an Arrow stream."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise.store.arrays import read_arrays, write_arrays


def write_frames(path: Path, frames: Mapping[str, pd.DataFrame]) -> None:
    write_arrays(path, {name: _stream(frame) for name, frame in frames.items()})


def read_frames(path: Path) -> dict[str, pd.DataFrame]:
    return {
        name: pa.ipc.open_stream(pa.py_buffer(stream)).read_pandas() for name, stream in read_arrays(path)[0].items()
    }


def _stream(frame: pd.DataFrame) -> np.ndarray:
    table, sink = pa.Table.from_pandas(frame, preserve_index=False).combine_chunks(), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return np.frombuffer(sink.getvalue(), np.uint8)
