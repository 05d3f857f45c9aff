"""Time and memory against rows, at 50 columns: `foldwise check`, and a forest through `foldwise run`.

python -m benchmarks.scale
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.readers import COLUMNS, made_table
from benchmarks.workflow import BIN, interfaces, timed, write_study

FOREST = {
    "learners": [],
    "ensembles": ["forest"],
    "references": [],
    "resampling": {"holdout": {"test": 0.01}},
    "explain": False,
}


def measure() -> pd.DataFrame:
    found = []
    for rows in (100_000, 300_000, 1_000_000):
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            pyarrow.csv.write_csv(pa.Table.from_pandas(made_table(rows)), folder / "table.csv")
            study = write_study(folder, "forest", [folder / "table.csv"], **FOREST)
            # The study says that the rows are independent. Given the file alone, `check` makes the whole audit.
            check = [BIN / "foldwise", "check", "table.csv", "--target", "class"]
            commands = {"check": check, "forest": interfaces(study)["command"]}
            for work, command in commands.items():
                result = timed(folder, *command)
                seconds, megabytes = result["seconds"], result["worker_mb"]
                tables = megabytes / (rows * COLUMNS * 8 / 1e6)
                found.append({"work": work, "rows": rows, "seconds": seconds, "worker_mb": megabytes, "tables": tables})
    return pd.DataFrame(found).sort_values(["work", "rows"])


if __name__ == "__main__":
    print(measure().round(1).to_string(index=False))
