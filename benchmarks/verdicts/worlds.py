"""Simulated tables on which several models are equally good.

Each row has blocks of features that are drawn alike. One learner is fitted to each block, so its models have the same
expected value of every measure, and any winner among them is false.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.verdicts import rivals
from benchmarks.verdicts.studies import ALPHA, Row, Study, learner
from foldwise.records.seeds import Seed, derive, generator
from foldwise.records.table import Column, Table
from foldwise.settings.measures import RANKED
from foldwise.statistics.estimates import interval

FRESH_ROWS, FEATURES, EQUALS, MEMBERS = 1000, 5, 4, 25
ENSEMBLES = ("forest", "bagging-tree", "adaboost-stump", "gradient_boosting")
RIVALS = {
    "nested": {"nested cross-validation (Bates)": rivals.bates, "5 × 5 folds, Tukey": rivals.tukey},
    "10 folds × 5": {"corrected t": rivals.corrected},
    "5×2": {"5×2 t": rivals.five_by_two},
}


@dataclass(frozen=True)
class World:
    shift: float = 0.6
    """How far the classes lie apart in each feature, in standard deviations."""
    better: float | None = None
    """The shift of one more block, whose models should be found better."""
    shares: tuple[float, ...] = (0.5, 0.5)
    """Of the classes, which lie in a line. Regression has none."""
    rows: int = 150
    group_size: int = 1
    """A group has one target, and its rows share half of their variance."""
    shared: int = 0
    """How many features all blocks have in common."""
    weighted: bool = False
    learners: tuple[str, ...] = ("lda", "tree", "stump")

    def tables(self, shifts: list[float], seed: Seed) -> list[Table]:
        """One for each shift, with fresh rows as its outside test set."""
        rng = generator(seed, "rows")
        groups = np.arange(self.rows + FRESH_ROWS) // self.group_size
        count = groups[-1] + 1
        y = (rng.choice(len(self.shares), count, p=self.shares) if self.shares else rng.normal(size=count))[groups]
        shape = (len(shifts), FEATURES)
        noise = (rng.normal(size=(count, *shape))[groups] + rng.normal(size=(len(y), *shape))) / np.sqrt(2)
        noise[:, :, : self.shared] = noise[:, :1, : self.shared]
        weights = rng.lognormal(sigma=0.6, size=len(y)) if self.weighted else None
        return [
            Table(
                x=np.asfortranarray(noise[:, block] + shift * y[:, None] / (1 if self.shares else 2)),
                y=y if self.shares else y + 10,  # MAPE needs values far from 0.
                columns=tuple(Column(f"x{j}") for j in range(FEATURES)),
                classes=tuple(map(str, range(len(self.shares)))),
                groups=groups if self.group_size > 1 else None,
                time=groups.astype(float),
                held_out=FRESH_ROWS,
                weights=weights,
            )
            for block, shift in enumerate(shifts)
        ]


WORLDS = {
    "signal": World(better=1.1),
    "noise": World(shift=0),
    "grouped": World(group_size=5),
    "rare": World(shares=(0.85, 0.15)),
    "three": World(shares=(1 / 3,) * 3),
    "regression": World(shares=(), learners=("linear", "tree", "stump")),
    "weighted": World(weighted=True),
    "large": World(rows=1000),
    "alike": World(shared=FEATURES - 1),
    "twins": World(shared=FEATURES, learners=("forest",)),
    "ensembles": World(learners=("forest", "adaboost-stump", "gradient_boosting")),
}


def observe(world: World, design: str, seed: Seed, measures: tuple[str, ...] | None = None) -> Iterator[Row]:
    """One study's false winners, real winners and intervals, for each learner."""
    tables = world.tables([world.shift] * EQUALS + [world.better] * (world.better is not None), seed)
    for name in world.learners:
        fitted = learner(name, **({"size": MEMBERS} if name in ENSEMBLES else {}))
        models = {f"m{block}": (fitted, table) for block, table in enumerate(tables)}
        study = Study(models, design, derive(seed, name), measures)
        rows = (*_tests(study), *_intervals(study), *_rivals(study))
        yield from ({"design": design, "learner": name} | row for row in rows)


def _tests(study: Study) -> Iterator[Row]:
    equals, better = list(study.models)[:EQUALS], list(study.models)[EQUALS:]
    for measure in filter(study.measured["m0"].__contains__, RANKED):
        verdicts = study.verdicts(measure, equals)
        if (pairs := verdicts.pairs) is not None:
            yield {"what": "false", "measure": measure, "value": np.mean(pairs["p"] < ALPHA)}
            yield {"what": "any false", "measure": measure, "value": np.any(pairs["verdict"] != "unclear")}
            yield {"what": "kept", "measure": measure, "value": len(verdicts.shortlist.kept) / len(verdicts.values)}
        if better and measure in ("error", "auc", "f1"):
            found = [study.verdicts(measure, [model, *better]).pairs for model in equals]
            won = [pair is not None and pair["verdict"][0] == "b" for pair in found]
            yield {"what": "power", "measure": measure, "value": np.mean(won)}


def _intervals(study: Study) -> Iterator[Row]:
    for model in list(study.models)[:EQUALS]:
        for measure, fresh in study.on_fresh_rows(model, study.measured[model]).items():
            own = study.measured[model][measure]
            low, high = interval(measure, own, study.results[model]) if np.isfinite(own.value) else (np.nan, np.nan)
            yield {"what": "interval", "measure": measure, "value": own.value, "low": low, "high": high, "fresh": fresh}


def _rivals(study: Study) -> Iterator[Row]:
    for name, rival in RIVALS.get(study.design, {}).items() if study.table.classes else ():
        found, place = rival(study) < ALPHA, {"design": name, "measure": "error"}
        yield place | {"what": "false", "value": found[np.triu_indices(EQUALS, 1)].mean()}
        if len(found) > EQUALS:
            errors = np.array([own["error"].value for own in study.measured.values()])
            yield place | {"what": "power", "value": (found[EQUALS] & (errors > errors[EQUALS]))[:EQUALS].mean()}
