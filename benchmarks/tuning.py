"""Tuned gradient boosting against Optuna over XGBoost, by test loss at multiples of foldwise's time. On one core.

python -m benchmarks.tuning [TABLE ...]

Optuna gets its default sampler, a median pruner between five folds, and early stopping in each. Only its search is
timed, and not its last fit.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from time import process_time

import numpy as np
import optuna
import pandas as pd
import xgboost
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

from benchmarks.baselines.tables import TARGET, UNSEEN, as_table, load, loss, split
from foldwise.models.build import build
from foldwise.records.sample import Sample
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.study import parse_study
from foldwise.trees.kernels.warm import warm

MULTIPLES = (1, 3, 10, 30)
STUDY = {"ensembles": {"gradient_boosting": {"tune": "auto"}}, "tuning": {"measure": "brier"}}


def ours(frame: pd.DataFrame) -> tuple[float, float]:
    """The test loss, and the CPU seconds of the search, the fit and its predictions."""
    table, (train, test) = as_table(frame), split(frame)
    recipe = Catalogue(parse_study(STUDY, Path(), "tuning", "tuning")).recipe("gradient_boosting", table.task.name)
    started = process_time()
    scores = build(recipe).fit(table, Sample.of(train), 1).predict(table, test)
    return loss(scores, table.y[test]), process_time() - started


def optunas(frame: pd.DataFrame, budgets: list[float]) -> Iterator[tuple[float, int]]:
    """At each budget in seconds, the test loss of the best trial so far, and the number of trials."""
    table, (train, test) = as_table(frame), split(frame)
    data = xgboost.DMatrix(frame.drop(columns=TARGET), table.y, enable_categorical=True, nthread=1)
    fixed = {"nthread": 1} | {
        1: {"objective": "reg:squarederror"},
        2: {"objective": "binary:logistic"},
    }.get(table.outputs, {"objective": "multi:softprob", "num_class": table.outputs})
    parts = KFold(5, shuffle=True, random_state=0).split(train)
    folds = [[data.slice(train[rows]) for rows in part] for part in parts]

    def objective(trial: optuna.Trial) -> float:
        params = fixed | {
            "learning_rate": trial.suggest_float("learning_rate", 0.02, 0.3, log=True),
            "max_depth": trial.suggest_int("max_depth", 1, 9),
            "subsample": trial.suggest_float("subsample", 0.5, 1),
            "colsample_bynode": trial.suggest_float("colsample_bynode", 0.2, 1),
            "min_child_weight": trial.suggest_float("min_child_weight", 0.1, 10, log=True),
            "reg_lambda": trial.suggest_float("reg_lambda", 0.1, 10, log=True),
        }
        fits = []
        for step, (inner, held) in enumerate(folds):
            stopping = {"evals": [(held, "held")], "early_stopping_rounds": 30, "verbose_eval": False}
            fits.append(xgboost.train(params, inner, 1000, **stopping))
            trial.report(mean := np.mean([fit.best_score for fit in fits]), step)
            if trial.should_prune():
                raise optuna.TrialPruned
        trial.set_user_attr("rounds", 1 + round(np.mean([fit.best_iteration for fit in fits])))
        return mean

    study, spent = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0)), 0.0
    for budget in budgets:
        # A trial that began in time may finish.
        while spent < budget:
            started = process_time()
            study.optimize(objective, n_trials=1)
            spent += process_time() - started
        best = study.best_trial
        booster = xgboost.train(fixed | best.params, data.slice(train), best.user_attrs["rounds"])
        scores = booster.predict(data.slice(test)).reshape(len(test), -1)
        yield loss(np.hstack([1 - scores, scores]) if table.outputs == 2 else scores, table.y[test]), len(study.trials)


def measure(tables: list[str]) -> pd.DataFrame:
    """Optuna's loss as a share of ours, so above 1 ours is better."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    warm()
    rows = {}
    with threadpool_limits(1):
        for name in tables:
            frame = load(name, UNSEEN[name])
            own, seconds = ours(frame)
            found = list(optunas(frame, [multiple * seconds for multiple in MULTIPLES]))
            shares = {f"{multiple}×": theirs / own for multiple, (theirs, _) in zip(MULTIPLES, found, strict=True)}
            rows[name] = {"seconds": seconds, **shares, "trials": found[-1][1]}
    found = pd.DataFrame(rows).T
    return pd.concat([found, found.agg(["mean", "median"])])


if __name__ == "__main__":
    print(measure(sys.argv[1:] or list(UNSEEN)).round(3).to_string())
