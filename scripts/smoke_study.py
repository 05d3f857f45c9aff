"""Run a small study through each library that foldwise needs, and check its result. `make lowest` runs this."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyreadstat

ROWS = 150
STUDY = """\
datasets:
  text: {path: visits.csv, target: outcome}
  spss: {path: visits.sav, target: dose}
learners: {logistic: , tree: , svm: {type: sklearn.svm.SVC}}
ensembles: {forest: {size: 20}}
references: [xgboost]
resampling: {kfold: {folds: 3, repeats: 2}}
figures: {formats: [png]}
"""


def visits() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    marker = rng.normal(size=ROWS)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=ROWS), unit="D")
    return pd.DataFrame(
        {
            "seen": days.strftime("%d/%m/%Y"),
            "ward": rng.choice(["north", "süd", None], ROWS),
            "marker": marker.round(3),
            "dose": (marker + rng.normal(size=ROWS) / 2).round(3),
            "outcome": np.where(marker + rng.normal(size=ROWS) / 2 > 0, "sick", "well"),
        }
    )


def foldwise(folder: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "foldwise", *arguments]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    with TemporaryDirectory() as name:
        folder, frame = Path(name), visits()
        frame.to_csv(folder / "visits.csv", index=False, sep=";", decimal=",", encoding="cp1252")
        pyreadstat.write_sav(frame.drop(columns="seen"), folder / "visits.sav")
        (folder / "study.yaml").write_text(STUDY, encoding="utf-8")
        if "Read 'seen' as dates" not in foldwise(folder, "check", "study.yaml"):
            sys.exit("The dates were not read as dates.")
        print(foldwise(folder, "run", "study.yaml", "--cores", "1"))
        (folder / "out.csv").write_text(foldwise(folder, "export", "study.yaml", "--dataset", "text"), encoding="utf-8")
        predictions = pd.read_csv(folder / "out.csv", comment="#")
        accuracy = (predictions.predicted == predictions.truth).groupby(predictions.model).mean().drop("prior")
        if len(accuracy) < 5 or accuracy.min() < 0.65:
            sys.exit(f"Every model should be right in about 80% of rows, but:\n{accuracy}")


if __name__ == "__main__":
    main()
