"""Mean AUC and CPU time on TabMini (Knauer et al. 2024), under its own folds. No design choice may rest on it."""

import argparse
import time
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import foldwise


def measure(folder: Path, model: str) -> pd.DataFrame:
    rows = []
    for file in sorted(folder.glob("*.csv")):
        x = pd.read_csv(file)
        y, folds = x.pop("target"), x.pop("fold")
        for fold in sorted(set(folds)):
            tested, started = folds == fold, time.process_time()
            scores = foldwise.estimator(model).fit(x[~tested], y[~tested]).predict_proba(x[tested])[:, 1]
            rows.append((file.stem, roc_auc_score(y[tested], scores), time.process_time() - started))
    return pd.DataFrame(rows, columns=["table", "auc", "seconds"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="TabMini's tables as CSV files, with `target` and `fold`")
    parser.add_argument("--model", default="auto")
    with threadpool_limits(1):
        fits = measure(**vars(parser.parse_args()))
    print(fits.groupby("table").mean().round(3).to_string())
    print(f"Mean AUC: {fits.auc.mean():.4f}")
    print(f"CPU seconds a fit: mean {fits.seconds.mean():.2f}, most {fits.seconds.max():.2f}")
