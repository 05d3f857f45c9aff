"""The permutation test: how often it finds signal where there is none and where there is some, and its speed.

python -m benchmarks.permutation rates [--studies 400] [--seed 1]
python -m benchmarks.permutation speed
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

from benchmarks.timing import Case
from foldwise.analyses.permutation import permutation
from foldwise.models.build import build
from foldwise.records.table import Column, Table
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import recipe
from foldwise.settings.schemes import Forward, KFold
from foldwise.statistics.permutation import permutation_test

WORLDS = ("independent rows", "groups with one label", "groups with mixed labels", "a drifting series")
ROWS = 160


def table_of(world: str, signal: float, rng: np.random.Generator) -> Table:
    """Four features, of which the first has this weight in the target. The 30 groups differ in size."""
    groups = np.sort(np.append(np.arange(30), rng.choice(30, ROWS - 30, p=rng.dirichlet(np.full(30, 2.0)))))
    own, shared = rng.normal(size=(ROWS, 5)), rng.normal(size=(30, 5))[groups]
    values = {
        "independent rows": own,
        "groups with one label": shared,
        "groups with mixed labels": 0.9 * shared + 0.45 * own,
        "a drifting series": lfilter([0.44], [1, -0.9], own, axis=0),
    }[world]
    y = (signal * values[:, 0] + values[:, 4] > 0).astype(np.int64)
    x = np.asfortranarray(values[:, :4] + 0.3 * rng.normal(size=(ROWS, 4)))
    table = Table(x, y, tuple(map(Column, "tuvw")), ("no", "yes"))
    if world.startswith("groups"):
        return replace(table, groups=groups, group_names=tuple(map(str, range(30))))
    return replace(table, time=np.arange(ROWS, dtype=float)) if world.endswith("series") else table


def rejections(world: str, studies: int, seed: int, permutations: int = 19) -> dict[str, float]:
    """For LDA's error, at 0.05. `naive` shuffles single rows, with no regard to groups or time."""
    found = []
    for study in range(studies):
        rng, p = np.random.default_rng([seed, WORLDS.index(world), study]), {}
        for name, signal in (("false", 0.0), ("power", 1.5), ("naive", 0.0)):
            table = table_of(world, signal, rng)
            splits = make_splits(KFold(folds=3) if table.time is None else Forward(folds=3), table, study)
            table = replace(table, groups=None, time=None) if name == "naive" else table
            rows = permutation(build(recipe("lda")), table, splits, study, range(permutations + 1))["permuted"]
            p[name] = permutation_test(pd.DataFrame(rows).assign(model="lda"), "", "error")["p"][0]
        found.append(p)
    return (pd.DataFrame(found) <= 0.05).mean().to_dict()


def speed(permutations: int = 20) -> pd.DataFrame:
    """CPU seconds on one core, for 5 folds."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import permutation_test_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.tree import DecisionTreeClassifier

    peers = {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
        "tree": DecisionTreeClassifier(),
        "forest": RandomForestClassifier(),
    }
    rows = []
    for name in ("sonar", "vehicle"):
        table = Case.load(name).table
        splits = list(make_splits(KFold(folds=5), table, 1))
        for model, peer in peers.items():
            learner, seconds = build(recipe(model)), []
            for count in (1, permutations):  # The first loads the code.
                times = [time.process_time()]
                permutation(learner, table, splits, 1, range(count + 1))
                times.append(time.process_time())
                permutation_test_score(peer, table.x, table.y, cv=5, n_permutations=count)
                seconds = list(np.diff([*times, time.process_time()]))
            rows.append((name, model, *seconds, seconds[1] / seconds[0]))
    return pd.DataFrame(rows, columns=["table", "model", "seconds", "scikit-learn", "ratio"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["rates", "speed"])
    parser.add_argument("--studies", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.what == "speed":
        import sklearn  # noqa: F401  (its thread pools must be loaded to be limited)

        with threadpool_limits(1):
            print(speed().round(2).to_string(index=False))
    else:
        print(pd.DataFrame({world: rejections(world, options.studies, options.seed) for world in WORLDS}).T.round(3))
