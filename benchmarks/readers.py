"""Reading, typing and auditing a file of each format, against a peer that only reads it. On one core.

python -m benchmarks.readers
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from timeit import repeat

import numpy as np
import pandas as pd
from scipy.io.arff import loadarff
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from foldwise.datasets.prepare import prepare
from foldwise.settings.datasets import Request

COLUMNS = 50
MOST_EXCEL_ROWS = 10_000


def made_table(rows: int, columns: int = COLUMNS) -> pd.DataFrame:
    """Numbers with four decimals, and a `class` that depends on five of them."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, columns)).round(4)
    noisy = x[:, :5].sum(axis=1) + rng.standard_normal(rows)
    return pd.DataFrame(x).add_prefix("x").assign(**{"class": (noisy > 0).astype(int)})


def _files(frame: pd.DataFrame, folder: Path) -> Iterator[tuple[Path, Callable[[Path], object]]]:
    """Each file, with the peer's reader."""
    for name in ("table.csv", "table.csv.gz"):
        frame.to_csv(folder / name, index=False)
        yield folder / name, pd.read_csv
    frame.to_csv(folder / "commas.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    yield folder / "commas.csv", lambda path: pd.read_csv(path, sep=";", decimal=",", encoding="utf-16")
    frame.to_parquet(folder / "table.parquet")
    yield folder / "table.parquet", pd.read_parquet
    header = "".join(f"@attribute {name} numeric\n" for name in frame)
    (folder / "table.arff").write_text(f"@relation made\n{header}@data\n{frame.to_csv(index=False, header=False)}")
    yield folder / "table.arff", loadarff
    dump_svmlight_file(frame.drop(columns="class"), frame["class"], str(folder / "table.libsvm"), zero_based=False)
    yield folder / "table.libsvm", load_svmlight_file
    if len(frame) <= MOST_EXCEL_ROWS:
        frame.to_excel(folder / "table.xlsx", index=False)
        yield folder / "table.xlsx", lambda path: pd.read_excel(path, engine="calamine")


def _seconds(work: Callable[..., object], given: object) -> float:
    return min(repeat(lambda: work(given), timer=process_time, number=1, repeat=2))


def measure() -> pd.DataFrame:
    found = []
    for rows in (5_000, 100_000):
        with TemporaryDirectory() as folder:
            for path, peer in _files(made_table(rows), Path(folder)):
                request = Request(path=str(path), target=None if path.suffix == ".libsvm" else "class")
                ours, theirs = _seconds(prepare, request), _seconds(peer, path)
                times = {"seconds": ours, "peer_seconds": theirs, "ratio": theirs / ours}
                found.append({"file": path.name, "rows": rows} | times)
    return pd.DataFrame(found)


if __name__ == "__main__":
    print(measure().to_string(index=False, float_format="{:.3g}".format))
