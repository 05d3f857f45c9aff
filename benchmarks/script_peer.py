"""The study that a researcher would write with scikit-learn and joblib. It only fits and scores."""

import json
import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.tree import DecisionTreeClassifier

MODELS = {
    "bagging-tree": BaggingClassifier(DecisionTreeClassifier(), n_estimators=50, random_state=1),
    "adaboost-stump": AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=50, random_state=1),
    "forest": RandomForestClassifier(100, random_state=1),
}


def error(model, x, y, train, test):
    return np.mean(clone(model).fit(x[train], y[train]).predict(x[test]) != y[test])


def main(cores, *paths):
    errors = []
    for path in paths:
        frame = pd.read_csv(path)
        x, y = frame.drop(columns="class").to_numpy(), pd.factorize(frame["class"])[0]
        splits = list(RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=1).split(x, y))
        for model in MODELS.values():
            errors += Parallel(int(cores))(delayed(error)(model, x, y, *split) for split in splits)
    print(json.dumps(np.mean(errors)))


if __name__ == "__main__":
    main(*sys.argv[1:])
