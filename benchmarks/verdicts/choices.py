"""Whether the honest score is honest, and whether the rows that `rows_needed` names are enough."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.verdicts.studies import Row, Study, learner
from benchmarks.verdicts.worlds import World
from foldwise.records.seeds import Seed, derive
from foldwise.settings.outline import BASELINE

USELESS = 30
MARGIN = 0.05
BETTER = {"lda": 0.75, "naive_bayes": 0.75, "tree": 0.76}
"""The shift at which each learner's error is about `MARGIN` below that at 0.6."""


def useless(design: str, seed: Seed) -> Iterator[Row]:
    """Thirty models on noise, each on features of its own, so that chance is 0.5 in both measures."""
    world = World()
    tables, learners = world.tables([0.0] * USELESS, seed), [learner(name) for name in world.learners]
    models = {f"m{block}": (learners[block % len(learners)], table) for block, table in enumerate(tables)}
    study = Study(models | {BASELINE: (learner(BASELINE), tables[0])}, design, seed, ("error", "auc"))
    for measure in ("error", "auc"):
        verdicts = study.verdicts(measure)
        choice = verdicts.choice
        seen = {
            "best score": verdicts.values[choice["best"]],
            "mean score": np.mean(list(verdicts.shortlist.values.values())),
            "honest score": choice["honest_value"],
            "interval holds chance": choice["low"] <= 0.5 <= choice["high"],
            "beats prior": choice["beats_prior"] == "yes",
            "on the shortlist": len(verdicts.shortlist.kept) / USELESS,
        }
        yield from ({"what": what, "design": design, "measure": measure, "value": each} for what, each in seen.items())


def rows_needed(seed: Seed) -> Iterator[Row]:
    """A small study names the rows for `MARGIN`; a new study of that many rows looks for such a difference."""
    for name, shift in BETTER.items():
        needed = int(_study(World(), name, shift, derive(seed, "small")).verdicts("error").choice["rows_needed"])
        study = _study(replace(World(), rows=needed), name, shift, derive(seed, "large"))
        errors = [study.on_fresh_rows(model, ["error"])["error"] for model in study.models]
        found = study.verdicts("error").shortlist.kept == ["better"]
        seen = {"rows needed": needed, "found": found, "true difference": -np.diff(errors)[0]}
        yield from ({"what": what, "learner": name, "value": each} for what, each in seen.items())


def _study(world: World, name: str, shift: float, seed: Seed) -> Study:
    worse, better = world.tables([world.shift, shift], seed)
    models = {"worse": (learner(name), worse), "better": (learner(name), better)}
    return Study(models, "nested", seed, ("error",), MARGIN)
