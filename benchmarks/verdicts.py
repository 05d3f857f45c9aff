"""How often the verdicts find a winner between equally good models, how often a real one, and what intervals cover.

python -m benchmarks.verdicts [--studies 500] [--seed 1] [WORLD ...]
"""

import argparse
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from benchmarks.studies import WORLDS, run_study
from foldwise.records.panel import Panel
from foldwise.records.seeds import derive
from foldwise.settings.measures import ONE_SIDED
from foldwise.statistics.comparisons import compare
from foldwise.statistics.design import Design
from foldwise.statistics.disagreement import Disagreement
from foldwise.statistics.estimates import interval
from foldwise.statistics.measured import measure
from foldwise.statistics.replicates import Replicates
from foldwise.statistics.resample_result import ResampleResult

ALPHA = 0.05
OF_CLASSES = (
    *("error", "auc", "balanced_error", "average_precision", "brier", "log_loss", "imprecision", "mcc"),
    *ONE_SIDED,
)
OF_VALUES = ("rmse", "mae", "r2")


def observe(panels: Mapping[str, Panel]) -> Iterator[dict]:
    """One study's tests of a against b (`false`) and against c (`power`), and its intervals (`coverage`)."""
    for name, panel in panels.items():
        design = Design.of(panel)
        replicates = Replicates.of(design, panel.judging.seed)
        results = {model.name: ResampleResult(model.name, panel, design, replicates) for model in panel.models}
        wrong = {model: own.tested.labels != own.tested.y for model, own in results.items()}
        errors = Disagreement.of(wrong, design) if panel.classes else None
        measures = OF_CLASSES if panel.classes else OF_VALUES
        for kind in measures[:1] if name == "fixed" else measures:
            measured = {model: measure(kind, own) for model, own in results.items()}
            place = {"design": name, "measure": kind}
            for model in measured if kind == measures[0] else ():
                if not model.endswith(" c"):
                    low, high = interval(kind, measured[model], results[model])
                    ends = {"value": measured[model].value, "low": low, "high": high}
                    yield place | ends | {"what": "coverage", "learner": model.split()[0]}
            defined = {model: own for model, own in measured.items() if not np.isnan(own.value)}
            if name == "fixed" or len(defined) < 2:
                continue
            tests = compare(kind, defined, errors, design, ALPHA)
            names = [model.split() for model in defined]
            for a, b, p, classic in zip(tests.pairs.a, tests.pairs.b, tests.outcome.p, tests.p_classic, strict=True):
                if names[a] == [names[b][0], "a"]:
                    what = "power" if names[b][1] == "c" else "false"
                    yield place | {"what": what, "learner": names[a][0], "hit": p < ALPHA, "classic": classic < ALPHA}


def rates(studies: Iterable[Mapping[str, Panel]]) -> pd.DataFrame:
    """The share of hits by what, design, measure and learner. The expected error is the mean over all `fixed` tests."""
    seen = pd.DataFrame([row for panels in studies for row in observe(panels)])
    expected = seen["learner"].map(seen[seen["design"] == "fixed"].groupby("learner")["value"].mean())
    seen["hit"] = seen["hit"].where(seen["what"] != "coverage", expected.between(seen["low"], seen["high"]))
    keys = ["what", "design", "measure", "learner"]
    hits = seen[seen["design"] != "fixed"].astype({"hit": float, "classic": float})
    return hits.groupby(keys, sort=False)[["hit", "classic"]].mean()


def show(world: str, shares: pd.DataFrame) -> None:
    for what, own in shares.groupby("what", sort=False):
        table = own["hit"].droplevel("what").unstack(["design", "learner"], sort=False)
        if what != "coverage":
            table.loc["p_classic"] = own["classic"].xs(table.index[0], level="measure").droplevel("what")
        cells = table.map("{:.3f}".format).T.groupby("design", sort=False).agg(" ".join).T
        print(f"\n{world}: {what} ({', '.join(WORLDS[world].learners)})\n{cells.to_string()}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="*", default=list(WORLDS), help=", ".join(WORLDS))
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for world in options.worlds:
        seeds = (derive(options.seed, world, study) for study in range(options.studies))
        show(world, rates(run_study(WORLDS[world], seed) for seed in seeds))


if __name__ == "__main__":
    main()
