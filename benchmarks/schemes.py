"""Each resampling scheme around one cheap model, against scikit-learn's splitters and `cross_validate`.

python -m benchmarks.schemes
"""

from time import process_time

import numpy as np
import pandas as pd
from sklearn import model_selection as selection
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_limits

from benchmarks.timing import Case
from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import recipe
from foldwise.settings.schemes import SCHEMES

LEAVE_ONE_OUT_ROWS = 1000


def _bootstraps(rows: int) -> list[tuple[np.ndarray, np.ndarray]]:
    draws = np.random.default_rng(0).integers(rows, size=(100, rows))
    return [(drawn, np.setdiff1d(np.arange(rows), drawn)) for drawn in draws]


PEERS = {
    "holdout": ({"repeats": 20}, lambda rows: selection.StratifiedShuffleSplit(20, test_size=1 / 3)),
    "kfold": ({"repeats": 10}, lambda rows: selection.RepeatedStratifiedKFold(n_splits=10, n_repeats=10)),
    "five_by_two": ({}, lambda rows: selection.RepeatedStratifiedKFold(n_splits=2, n_repeats=5)),
    "bootstrap": ({}, _bootstraps),
    "loo": ({}, lambda rows: selection.LeaveOneOut()),
    "jackknife": ({}, lambda rows: selection.LeaveOneOut()),
}


def measure() -> pd.DataFrame:
    rows, learner = [], build(recipe("naive_bayes"))
    for case in (Case.load("vehicle"), Case.load("letter")):
        table = case.table
        for name, (settings, splitter) in PEERS.items():
            if name in ("loo", "jackknife") and len(table) > LEAVE_ONE_OUT_ROWS:
                continue
            scheme = SCHEMES[name](**settings)
            with threadpool_limits(1):
                started = process_time()
                fit_splits(learner, table, make_splits(scheme, table, 1), 1, scheme.needs_full_fit)
                between = process_time()
                splits, on_training = splitter(len(table)), scheme.needs_full_fit
                selection.cross_validate(GaussianNB(), table.x, table.y, cv=splits, return_train_score=on_training)
            ours, theirs = between - started, process_time() - between
            rows.append(case.shape | {"scheme": name, "seconds": ours, "peer_seconds": theirs, "ratio": theirs / ours})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    print(measure().to_string(index=False, float_format="{:.3g}".format))
