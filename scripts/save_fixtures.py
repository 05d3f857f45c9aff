"""Save a model of each kind that has no fixture yet in the current format. Run it as `python -m scripts.save_fixtures`.

A fixture stands for the files that users hold, so one that was released is never written again.
"""

import warnings
from pathlib import Path

import pandas as pd

import foldwise
from foldwise.saved.archive import VERSION
from foldwise.settings.models import KINDS, recipe
from tests.models.test_conformance import TRAINING, cases, mixed_table
from tests.saved.made_models import frame_of, save, scores_of

FOLDER = Path(__file__).parents[1] / f"tests/saved/format_{VERSION}"
ROWS = 6
COSTS = ((0, 1), (20, 0))


def wanted():
    """One case of each name. Most are for two classes, and those that store other things for values are saved twice."""
    for task, outputs in (("classification", 2), ("regression", 1)):
        for name, made in cases(task):
            if all(part.type in KINDS for part in made.parts()) and (
                outputs == 2 or not name.endswith(("-knn", "-linear"))
            ):
                yield f"{name}-{task}", made, outputs, {}
    yield "least_cost-classification", recipe("lda"), 2, {"measure": "cost", "costs": COSTS}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    FOLDER.mkdir(exist_ok=True)
    expected = FOLDER / "expected.csv"
    known = pd.read_csv(expected, float_precision="round_trip") if expected.exists() else pd.DataFrame()
    if not (rows := FOLDER / "rows.csv").exists():
        frame_of(mixed_table(2))[TRAINING:][:ROWS].to_csv(rows, index=False)
    for name, made, outputs, judging in wanted():
        if not (path := FOLDER / f"{name}.foldwise").exists():
            save(path, made, mixed_table(outputs), **judging)
            known[name] = scores_of(foldwise.load(path), pd.read_csv(rows))[:, -1]
    known.to_csv(expected, index=False)
