"""How often the verdicts are wrong, and how often they decide.

python -m benchmarks.verdicts FOLDER [--parts PART ...] [--studies 200] [--seed 1] [--data FOLDER]

Each study's observations are added to a file in FOLDER as they come, and a later run goes on from there. Runs
with different seeds may share the folder, and its tables pool them. With `--studies 0` it only prints those.
"""

import argparse
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

import pandas as pd

from benchmarks.timing import Case, folder_requests
from benchmarks.verdicts import choices, summary, trial, worlds
from benchmarks.verdicts.studies import DESIGNS, Row
from foldwise.records.seeds import Seed, derive
from foldwise.records.table import Table

PARTS = ("trial", "worlds", "repeats", "designs", "useless", "rows")
TABLES, SIZES = ("spambase", "letter", "adult", "splice", "kr_vs_kp", "pendigits"), (300, 600)
BUNDLED = TABLES[:2]
OTHER_DESIGNS = {
    "repeats": [name for name, (kind, settings) in DESIGNS.items() if kind == "nested" and settings],
    "designs": [name for name, (kind, _) in DESIGNS.items() if kind != "nested"],
}
FEW_WORLDS = ("signal", "noise", "grouped", "rare")
COLUMNS = ("part", "world", "study", "what", "design", "learner", "measure", "value", "low", "high", "fresh")
Run = Callable[[Seed], Iterable[Row]]


def runs(part: str, data: Path | None) -> list[tuple[str, Run]]:
    """The worlds of a part, each with what runs one study in it."""
    if part == "trial":
        names = [name for name in TABLES if name in BUNDLED or name in folder_requests(data)]
        return [
            (f"{name} {rows}", partial(trial.observe, _table(name, data), rows)) for name in names for rows in SIZES
        ]
    if part == "worlds":
        return [(name, partial(worlds.observe, world, "nested")) for name, world in worlds.WORLDS.items()]
    if part in OTHER_DESIGNS:
        return [(name, partial(_under, OTHER_DESIGNS[part], worlds.WORLDS[name])) for name in FEW_WORLDS]
    if part == "useless":
        return [(design, partial(choices.useless, design)) for design in ("nested", "10 folds × 5")]
    return [("signal", choices.rows_needed)]


@cache
def _table(name: str, data: Path | None) -> Table:
    return Case.load(name, **folder_requests(data).get(name, {})).table


def _under(designs: list[str], world: worlds.World, seed: Seed) -> Iterable[Row]:
    for design in designs:
        yield from worlds.observe(world, design, seed, ("error", "auc", "f1"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--studies", type=int, default=200, help="in each world, or draws of each table")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path, help=f"with {', '.join(TABLES[2:])}: CSV files with the target `class`")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    files = {part: options.folder / f"{part}-{options.seed}.csv" for part in options.parts}
    for part, file in files.items():
        first = pd.read_csv(file, names=COLUMNS)["study"].max() + 1 if file.exists() else 0
        for study in range(first, options.studies):
            seen = [
                {"part": part, "world": world, "study": study} | row
                for world, run in runs(part, options.data)
                for row in run(derive(options.seed, part, world, study))
            ]
            pd.DataFrame(seen, columns=COLUMNS).astype({"value": float}).to_csv(
                file, mode="a", header=False, index=False
            )
    stored = [
        pd.read_csv(file, names=COLUMNS).assign(
            study=lambda seen, name=file.stem: name + seen["study"].map("/{}".format)
        )
        for part in options.parts
        for file in sorted(options.folder.glob(f"{part}-*.csv"))
    ]
    for title, table in summary.tables(pd.concat(stored, ignore_index=True)) if stored else ():
        print(f"\n{title}\n{table.to_string()}")


if __name__ == "__main__":
    main()
