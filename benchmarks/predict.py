"""How long `foldwise predict` takes, beside a scikit-learn script that does the same with the same size of forest."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

TRAINING, NEW, COLUMNS = 5_000, 1_000_000, 20
STUDY = """
datasets: {d: {path: training.csv, target: y}}
learners: [logistic]
ensembles: [forest]
references: []
resampling: [holdout]
figures: {formats: []}
"""
PEER = """
import sys, joblib, pandas as pd
forest = joblib.load("peer.joblib").set_params(n_jobs=-1)
scores = forest.predict_proba(pd.read_csv(sys.argv[1], engine="pyarrow"))
out = pd.DataFrame(scores).assign(predicted=forest.classes_[scores.argmax(axis=1)])
out.to_csv("peer.csv") if len(sys.argv) > 2 else None
"""


def timed(folder, *command):
    """The best of three runs: its seconds, and those of all its threads."""
    runs = []
    for _ in range(3):
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run([sys.executable, *command], cwd=folder, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        runs.append((time.perf_counter() - started, sum(after[:2]) - sum(before[:2])))
    return "{:.1f} s ({:.1f} CPU)".format(*min(runs))


def main():
    x, y = make_classification(TRAINING + NEW, COLUMNS, n_informative=10, flip_y=0.05, random_state=0)
    table = pd.DataFrame(x.round(4)).add_prefix("x")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        table[:TRAINING].assign(y=y[:TRAINING]).to_csv(folder / "training.csv", index=False)
        table[TRAINING:].to_csv(folder / "many.csv", index=False)
        table[-10:].to_csv(folder / "few.csv", index=False)
        joblib.dump(RandomForestClassifier(random_state=0).fit(table[:TRAINING], y[:TRAINING]), folder / "peer.joblib")
        (folder / "s.yaml").write_text(STUDY)
        for model in ("logistic", "forest"):
            command = [sys.executable, "-m", "foldwise", "fit", "s.yaml", "--model", model, "-o", model]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            print(f"{model}, 10 rows:", timed(folder, "-m", "foldwise", "predict", model, "few.csv"))
        print("scikit-learn's forest, 10 rows:", timed(folder, "-c", PEER, "few.csv", "write"))
        print(f"forest, {NEW:,} rows:", timed(folder, "-m", "foldwise", "predict", "forest", "many.csv", "-o", "p.csv"))
        print("scikit-learn on all cores, writing its CSV:", timed(folder, "-c", PEER, "many.csv", "write"))
        print("scikit-learn on all cores, writing nothing:", timed(folder, "-c", PEER, "many.csv"))


if __name__ == "__main__":
    main()
