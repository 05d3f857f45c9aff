"""AutoGluon on one split. It runs in an environment of its own, and so imports nothing of foldwise.

Usage: python autogluon_peer.py FOLDER SECONDS. The folder has train.parquet and test.parquet, and gets result.npz.
"""

import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

# AutoGluon's limit is on the clock, which on a busy machine would starve it. This makes the clock count CPU time.
EPOCH = time.time()
time.time = lambda: EPOCH + time.process_time()

folder, limit = Path(sys.argv[1]), float(sys.argv[2])
for library in ("lightgbm", "catboost", "xgboost", "torch", "fastai.tabular.all"):
    import_module(library)  # now, so that it is not charged for them
train, test = (pd.read_parquet(folder / f"{part}.parquet") for part in ("train", "test"))
classes = 0 if train.target.dtype.kind == "f" else train.target.nunique()
predictor = import_module("autogluon.tabular").TabularPredictor(
    "target",
    problem_type={0: "regression", 2: "binary"}.get(classes, "multiclass"),
    eval_metric="log_loss" if classes else "root_mean_squared_error",
    path=str(folder / "models"),
    verbosity=0,
    learner_kwargs={"label_count_threshold": 1},
)
started = time.process_time()
# Within such limits, one layer of bagged models is the best use of the time.
predictor.fit(
    train,
    time_limit=limit,
    presets="best_quality",
    dynamic_stacking=False,
    num_stack_levels=0,
    num_cpus=1,
    ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
)
scores = predictor.predict_proba(test).sort_index(axis=1) if classes else predictor.predict(test).to_frame()
seconds = time.process_time() - started
np.savez(folder / "result.npz", scores=scores.to_numpy(float), seconds=seconds, models=predictor.model_names())
