"""The trial on real tables: which of ten models a small draw from a large table rules out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.verdicts import rivals
from benchmarks.verdicts.studies import ALPHA, Row, Study, learner
from foldwise.records.seeds import Seed, generator
from foldwise.records.table import Table

MODELS = (
    *("tree", "stump", "logistic", "lda", "naive_bayes", "knn"),
    *("bagging-tree", "adaboost-stump", "adaboost-tree", "forest"),
)
FRESH_ROWS, FRESH_FITS = 1500, 4


def draw(large: Table, rows: int, seed: Seed) -> Table:
    """So many rows, with fresh ones as the outside test set."""
    drawn = generator(seed, "rows").permutation(len(large))[: rows + FRESH_ROWS]
    return Table(np.asfortranarray(large.x[drawn]), large.y[drawn], large.columns, large.classes, held_out=FRESH_ROWS)


def observe(large: Table, rows: int, seed: Seed) -> Iterator[Row]:
    """Whether each protocol keeps each model, beside the model's error on fresh rows."""
    table = draw(large, rows, seed)
    models = {name: (learner(name), table) for name in MODELS}
    study, halves = (Study(models, design, seed, ("error",)) for design in ("nested", "5×2"))
    # The same scored fits, judged without the inner ones.
    plain = replace(study)
    vars(plain)["panel"] = replace(study.panel, scheme=study.panel.scheme.model_copy(update={"type": "kfold"}))

    kept = {
        "nested": np.isin(MODELS, study.verdicts("error").shortlist.kept),
        "5 folds × 8": np.isin(MODELS, plain.verdicts("error").shortlist.kept),
        "corrected t": _kept(study, rivals.corrected(study)),
        "5×2 t": _kept(halves, rivals.five_by_two(halves)),
        "nested cross-validation (Bates)": _kept(study, rivals.bates(study)),
        "5 × 5 folds, Tukey": _kept(study, rivals.tukey(study, together=True)),
    }
    for place, model in enumerate(MODELS):
        fresh = study.on_fresh_rows(model, ["error"], FRESH_FITS)["error"]
        for design, own in kept.items():
            yield {"what": "trial", "design": design, "learner": model, "value": own[place], "fresh": fresh}


def _kept(study: Study, p: np.ndarray) -> np.ndarray:
    """A rival's test gets the same question as ours: each model against the best, one-sided, here by Bonferroni."""
    errors = np.array([own["error"].value for own in study.measured.values()])
    return ~((p / 2 < ALPHA / (len(errors) - 1)) & (errors[:, None] > errors)).any(axis=1)
