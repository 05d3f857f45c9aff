"""How often sites are called different, where they are alike and where one is not, and how often intervals hold.

A logistic model is fitted on five features, and judged by site. It takes about two CPU minutes.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.records.panel import Panel
from foldwise.records.table import Column, Factor, Table
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import Recipe
from foldwise.settings.outline import Judging, ModelOutline, SchemeOutline
from foldwise.settings.schemes import SCHEMES
from foldwise.statistics.design import Design
from foldwise.statistics.replicates import Replicates
from foldwise.statistics.resample_result import ResampleResult
from foldwise.statistics.subgroups import subgroups

SLOPES = np.array([1.0, -0.7, 0.5, 0, 0])
SCHEME_SETTINGS = {"kfold": {"folds": 10, "repeats": 2}, "sites": {}}
TESTED = ("auc", "error", "observed_expected", "calibration_slope")


@dataclass(frozen=True)
class World:
    sizes: tuple[int, ...] = (200,) * 5
    visits: int = 1
    weighted: bool = False
    shift: float = 0
    """Added to the first site's log odds."""
    strength: float = 1
    """Multiplies the first site's slopes."""

    def draw(self, random: np.random.Generator) -> Table:
        site = np.repeat(np.arange(len(self.sizes)), self.sizes)
        patient = np.arange(len(site)) // self.visits
        x = random.normal(size=(len(site), len(SLOPES)))[patient]
        logit = -1.3 + np.where(site == 0, self.strength * (x @ SLOPES) + self.shift, x @ SLOPES)
        y = (random.random(len(site))[patient] < expit(logit)).astype(np.int64)
        return Table(
            np.asfortranarray(x + 0.2 * random.normal(size=x.shape)),
            y,
            tuple(Column(f"x{j}") for j in range(len(SLOPES))),
            ("no", "yes"),
            groups=patient if self.visits > 1 else None,
            weights=random.lognormal(0, 0.5, len(site)) if self.weighted else None,
            site=Factor("site", tuple(map(str, range(len(self.sizes)))), site),
        )


WORLDS = {
    "alike: 5 sites of 200": World(),
    "alike: 2 sites of 400": World((400, 400)),
    "alike: 12 sites of 60 to 390": World(tuple(range(60, 400, 30))),
    "alike: 3 visits a patient": World((450,) * 4, visits=3),
    "alike: case weights": World(weighted=True),
    "one site has twice the odds": World(shift=np.log(2)),
    "one site has a third of the signal": World(strength=1 / 3),
}


def judged(table: Table, scheme: str, seed: int) -> tuple[list, list]:
    splits = make_splits(SCHEMES[scheme](**SCHEME_SETTINGS[scheme]), table, seed)
    predictions = {"m": fit_splits(build(Recipe(type="logistic")), table, splits, seed)}
    outline, models = SchemeOutline(name=scheme, type=scheme), (ModelOutline(name="m", type="logistic"),)
    panel = Panel("d", outline, Judging(measure="error"), table.y, table.classes, table.groups, models, predictions)
    panel = replace(panel, weights=table.weights, factors=table.factors)
    design = Design.of(panel)
    return subgroups(ResampleResult("m", panel, design, Replicates.of(design, seed)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(f"| world | scheme | any `differs` | {' | '.join(TESTED)} | AUC intervals that hold |")
    for name, world in WORLDS.items():
        for scheme in SCHEME_SETTINGS:
            random, found, aucs = np.random.default_rng(options.seed), defaultdict(list), []
            for draw in range(options.draws):
                rows, tests = judged(world.draw(random), scheme, draw)
                found["any"].append(any(test["verdict"] == "differs" for test in tests))
                for test in tests:
                    found[test["measure"]].append(test["p"] < 0.05)
                own = [row for row in rows if row["measure"] == "auc" and row["level"] != "0" and not row["note"]]
                aucs += [(row["low"], row["value"], row["high"]) for row in own]
            low, value, high = np.transpose(aucs)
            rates = [*(found[key] for key in ("any", *TESTED)), (low <= value.mean()) & (value.mean() <= high)]
            print(f"| {name} | {scheme} | {' | '.join(f'{np.mean(each):.3f}' for each in rates)} |", flush=True)


if __name__ == "__main__":
    main()
