"""`auto` against boosting libraries and AutoGluon, on one split of each table. A stopped run goes on where it was."""

import argparse
import os
import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import foldwise
from benchmarks.baselines.tables import DESIGN, SOURCES, TARGET, UNSEEN, as_table, load, loss, split
from foldwise.models.build import build
from foldwise.records.sample import Sample
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.study import parse_study

PEERS = {
    "catboost": {},
    "tuned_xgboost": {"type": "xgboost", "tune": "auto"},
    "tuned_lightgbm": {"type": "lightgbm", "tune": "auto"},
    "xgboost": {},
}
SINGLES = {"gradient_boosting": {"tune": "auto"}, "extra_trees": {}, "gaussian_process": {}, "mlp": {}, "svm": {}}
"""With the peers, the field from which the best single model is picked, with hindsight."""
MODELS = {"auto": {}} | PEERS | SINGLES
TUNING = {"measure": "brier", "trials": 16}
"""Twice the usual trials, to do the tuned peers justice."""
TIMES_OURS = 10


def fit_ours(name: str, frame: pd.DataFrame, file: Path) -> None:
    study = parse_study({"learners": MODELS, "tuning": TUNING}, Path(), "baselines", "baselines")
    table, (train, test) = as_table(frame), split(frame)
    learner = build(Catalogue(study).recipe(name, "regression" if table.is_regression else "classification"))
    with threadpool_limits(1):
        started = time.process_time()
        scores = learner.fit(table, Sample.of(train), 1).predict(table, test)
    np.savez(file, scores=scores, seconds=time.process_time() - started)


def fit_autogluon(python: str, frame: pd.DataFrame, seconds: float, file: Path) -> None:
    categories = frame.select_dtypes("category").columns
    plain = frame.assign(
        **{name: frame[name].cat.codes if name == TARGET else "level " + frame[name].astype(str) for name in categories}
    )
    with TemporaryDirectory() as folder:
        train, test = split(frame)
        plain.iloc[train].to_parquet(Path(folder, "train.parquet"))
        plain.iloc[test].drop(columns=TARGET).to_parquet(Path(folder, "test.parquet"))
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        script = Path(__file__).with_name("autogluon_peer.py")
        subprocess.run([python, "-I", script, folder, str(seconds)], check=True, env=os.environ | one_thread)
        shutil.move(Path(folder, "result.npz"), file)


def measure(cache: Path, autogluon: str | None, tables: list[str], data: Path | None) -> pd.DataFrame:
    """Each model's Brier score or RMSE, and its CPU seconds, on each table."""
    cache.mkdir(parents=True, exist_ok=True)
    rows = []
    for table in tables:
        frame = load(table, SOURCES[table], data)
        y = as_table(frame).y[split(frame)[1]]
        for model in (*MODELS, *["autogluon"] * bool(autogluon)):
            if not (file := cache / f"{table}-{model}.npz").exists():
                if model in MODELS:
                    fit_ours(model, frame, file)
                else:
                    fit_autogluon(autogluon, frame, TIMES_OURS * np.load(cache / f"{table}-auto.npz")["seconds"], file)
            scores, seconds = (np.load(file)[name] for name in ("scores", "seconds"))
            rows.append((table, model, loss(scores, y), float(seconds)))
    return pd.DataFrame(rows, columns=["dataset", "model", "loss", "seconds"])


def show(results: pd.DataFrame) -> pd.DataFrame:
    """Print the summary, and return the rivals' losses as shares of default XGBoost's."""
    losses, seconds = (results.pivot(index="dataset", columns="model", values=each) for each in ("loss", "seconds"))
    shares = losses.div(losses["xgboost"], axis=0)
    rivals = shares.drop(columns=list(SINGLES))
    behind = losses["auto"] / losses[[*PEERS, *SINGLES]].min(axis=1) - 1
    print(rivals.assign(behind_best_single=behind, designed_on=rivals.index.isin(DESIGN)).round(3).to_string())
    unseen = rivals.index.difference(list(DESIGN))
    for title, own in (("All tables", rivals.index), ("Unseen tables", unseen)):
        summary = {
            "mean rank": rivals.loc[own].rank(axis=1).mean(),
            "mean share of XGBoost's loss": shares.loc[own].mean(),
            "mean CPU seconds": seconds.loc[own].mean(),
        }
        print(f"\n{title}: on {(behind[own] > 0.03).sum()} of {len(own)}, auto is over 3% behind the best single model")
        print(pd.DataFrame(summary).round(3).to_string())
    return rivals


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.baselines", description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder for the predictions; empty it when a model changes")
    parser.add_argument(
        "--autogluon", metavar="PYTHON", help="a Python with autogluon.tabular, its boosters and fastai"
    )
    parser.add_argument("--tables", nargs="+", choices=list(SOURCES), default=[*DESIGN, *UNSEEN], metavar="NAME")
    parser.add_argument("--data", type=Path, help="the folder of adult.csv, with the target `class`")
    arguments = parser.parse_args()
    shares = show(measure(**vars(arguments)))
    shares.to_csv(scores := arguments.cache / "baselines.csv")
    foldwise.compare(scores, scores="lower")
