"""LIBSVM files, read by scikit-learn."""

import re
from pathlib import Path

import numpy as np

from foldwise.datasets.reading.cells import from_values
from foldwise.datasets.reading.sheet import Sheet, check_size
from foldwise.errors import StudyError
from foldwise.settings import limits

TARGET = "label"
LINE = re.compile(r"\s*[-+.\deE]+(\s+(qid|\d+):[-+.\w]+)*\s*")


def is_libsvm(start: str) -> bool:
    lines = [line.partition("#")[0] for line in start.splitlines()]
    lines = [line for line in lines[:-1] or [lines[0].rpartition(" ")[0]] if line.strip()][:20] if lines else []
    return any(":" in line for line in lines) and all(LINE.fullmatch(line) for line in lines)


def read_libsvm(path: Path, file: str) -> Sheet:
    from sklearn.datasets import load_svmlight_file

    try:
        with path.open("rb") as stream:
            x, _, queries = load_svmlight_file(stream, zero_based=True, query_id=True)
    except OverflowError as error:
        raise StudyError(f"{file} has an index past the limit of {limits.COLUMNS:,} columns. Renumber them.") from error
    first = 0 if (x.indices == 0).any() else 1
    check_size(file, x.shape[0], x.shape[1] - first)
    with path.open(encoding="utf-8") as text:  # The labels as typed: `+1`, not 1.0.
        labels = [fields[0] for line in text if (fields := line.partition("#")[0].split(maxsplit=1))]
    dense = x.astype(np.float64).toarray(order="F")
    columns = {TARGET: from_values(labels)} | {f"f{j}": from_values(dense[:, j]) for j in range(first, x.shape[1])}
    if len(queries) == len(labels):
        columns["query_id"] = from_values(queries)
    return Sheet(file, "LIBSVM", columns, target=TARGET)
