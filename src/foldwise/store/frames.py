"""Named data frames in one sealed file, each as an Arrow stream."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise.store.arrays import read_arrays, write_arrays


def write_frames(path: Path, frames: Mapping[str, pd.DataFrame]) -> None:
    streams = {name: pa.ipc.serialize_pandas(frame, preserve_index=False) for name, frame in frames.items()}
    write_arrays(path, {name: np.frombuffer(stream, np.uint8) for name, stream in streams.items()})


def read_frames(path: Path) -> dict[str, pd.DataFrame]:
    return {name: pa.ipc.deserialize_pandas(pa.py_buffer(stream)) for name, stream in read_arrays(path)[0].items()}
