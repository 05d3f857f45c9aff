"""Whole commands by the wall clock: start-up, studies against a script, scaling over cores, and a huge plan."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
import psutil

from foldwise.datasets.prepare import prepare
from foldwise.settings.datasets import Request

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
TREES = {
    "learners": [],
    "ensembles": {"bagging": {"over": ["tree"]}, "adaboost": {"over": ["stump"]}, "forest": None},
    "references": [],
    "resampling": {"cv": {"type": "kfold", "folds": 10, "repeats": 10}},
}


def timed(folder, *command, **environment) -> dict:
    """Seconds, the main process's peak megabytes and CPU seconds, its workers' peak and sum, and what it printed."""
    folder.mkdir(exist_ok=True)
    with (folder / "printed").open("w+") as printed:
        started = perf_counter()
        process = psutil.Popen(command, cwd=folder, env=os.environ | environment, stdout=printed, stderr=printed)
        peak = worker = 0.0
        cpu = {}
        while True:
            try:
                with suppress(psutil.NoSuchProcess):
                    children = process.children()
                    peak, worker = max(peak, _megabytes(process)), max([worker, *map(_megabytes, children)])
                    cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in (process, *children)}
                status = process.wait(0.1)
                break
            except psutil.TimeoutExpired:
                continue
        seconds = perf_counter() - started
        printed.seek(0)
        if status:
            raise RuntimeError(printed.read())
        used = {"main_mb": peak, "main_cpu": cpu.pop(process.pid), "worker_mb": worker, "worker_cpu": sum(cpu.values())}
        return {"seconds": seconds, **used, "printed": printed.read()}


def _megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 1e6


def interfaces(study: Path, cores: int = 2) -> dict:
    return {
        "command": [BIN / "foldwise", "run", study, "--cores", str(cores)],
        "snakemake": [BIN / "snakemake", "-s", ROOT / "Snakefile", "--cores", str(cores), "--configfile", study],
        "python": [sys.executable, "-c", f"import foldwise; foldwise.run({str(study)!r}, cores={cores})"],
    }


def write_csv(folder: Path, name: str, **settings) -> Path:
    table, _ = prepare(Request(type=name, **settings))
    path = folder / f"{name}{settings.get('rows', '')}.csv"
    pd.DataFrame(table.x).add_prefix("x").round(4).assign(**{"class": table.y}).to_csv(path, index=False)
    return path


def write_study(folder: Path, name: str, paths: list[Path], **sections) -> Path:
    datasets = {path.stem: {"path": str(path), "target": "class", "group": "none"} for path in paths}
    (folder / f"{name}.json").write_text(json.dumps({"datasets": datasets} | sections))
    return folder / f"{name}.json"


def start_up(folder: Path) -> Iterator[dict]:
    yield {"work": "--help", **timed(folder, BIN / "foldwise", "--help")}
    cold = {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    yield {
        "work": "compile, one core",
        **timed(folder, sys.executable, "-c", "from foldwise.trees.kernels.warm import warm; warm()", **cold),
    }
    yield {"work": "first report on sonar", **timed(folder / "sonar", BIN / "foldwise", "run", "sonar")}
    cold = {"NUMBA_CACHE_DIR": str(folder / "other kernels")}
    yield {"work": "the same, with the compile", **timed(folder / "cold", BIN / "foldwise", "run", "sonar", **cold)}


def trivial_study(folder: Path) -> Iterator[dict]:
    """Nearly all of it is start-up, statistics and the report."""
    path = write_csv(folder, "twonorm", rows=1000, test_rows=0)
    study = write_study(
        folder, "trivial", [path], learners=["lda", "naive_bayes", "logistic"], ensembles=[], references=[]
    )
    for name, command in interfaces(study).items():
        yield {"work": f"three trivial models on 1,000 rows, {name}", **timed(folder / name, *command)}


def default_study(folder: Path) -> Iterator[dict]:
    """Also the scaling of a study of many cells."""
    study = ROOT / "config/config.yaml"
    for cores in (1, 2):
        yield {
            "work": f"default study, {cores} cores",
            **timed(folder / str(cores), *interfaces(study, cores)["snakemake"]),
        }
    for name, command in interfaces(study).items():
        yield {"work": f"nothing to do, {name}", **timed(folder / "2", *command)}


def one_cell(folder: Path) -> Iterator[dict]:
    path = write_csv(folder, "letter")
    for (size, repeats), cores in product(((100, 16), (500, 10)), (1, 2)):
        sections = TREES | {"ensembles": {"forest": {"size": size}}, "resampling": {"kfold": {"repeats": repeats}}}
        command = interfaces(write_study(folder, "cell", [path], **sections), cores)["command"]
        yield {
            "work": f"forest of {size} on letter, {10 * repeats} splits, {cores} cores",
            **timed(folder / f"{size}-{cores}", *command),
        }


def against_script(folder: Path, size: str, paths: list[Path], through: list[str]) -> Iterator[dict]:
    peer = timed(folder, sys.executable, ROOT / "benchmarks/script_peer.py", "2", *paths)
    study = write_study(folder, size, paths, **TREES)
    for name in through:
        ours = timed(folder / name, *interfaces(study)[name])
        estimates = pd.read_csv(folder / name / f"reports/{size}/tables/estimates.csv")
        yield ours | {
            "work": f"tree ensembles, {size}, {name}",
            "peer_seconds": peer["seconds"],
            "ratio": peer["seconds"] / ours["seconds"],
            "error": estimates.query("measure == 'error' and model != 'prior'").value.mean(),
            "peer_error": float(peer["printed"].split()[-1]),
        }


def small_study(folder: Path) -> Iterator[dict]:
    paths = [write_csv(folder, name) for name in ("vehicle", "segment", "spambase")]
    return against_script(folder, "small", paths, ["command", "snakemake", "python"])


def large_study(folder: Path) -> Iterator[dict]:
    return against_script(folder, "large", [write_csv(folder, "letter")], ["command"])


def starter(folder: Path) -> Iterator[dict]:
    for rows, effort in ((1000, "quick"), (1000, "normal"), (1000, "thorough"), (100_000, "normal")):
        path = write_csv(folder, "waveform", rows=rows, test_rows=0)
        yield {
            "work": f"starter study, {effort}, {rows:,} rows",
            **timed(folder / f"{effort}{rows}", BIN / "foldwise", "run", path, "--target", "class", "--effort", effort),
        }


def many_cells(folder: Path) -> Iterator[dict]:
    """10,000 cells that cost next to nothing to fit."""
    study = {
        "datasets": {"twonorm": {"rows": 60, "test_rows": 60, "draws": 250}},
        "learners": {f"knn{k}": {"type": "knn", "k": k} for k in range(1, 20)},
        "ensembles": [],
        "references": [],
        "resampling": ["holdout"],
    }
    (folder / "many.json").write_text(json.dumps(study))
    command = interfaces(folder / "many.json")["snakemake"]
    for work, flags in (("first dry run", ["-n"]), ("dry run", ["-n"]), ("run", []), ("nothing to do", [])):
        yield {"work": f"10,000 cells, {work}", **timed(folder, *command, *flags)}


def outside(folder: Path) -> Iterator[dict]:
    rng = np.random.default_rng(1)
    truth = rng.integers(0, 2, 100_000)
    scores = {f"m{j}": 1 / (1 + np.exp(1 - 2 * truth - rng.normal(0, 1 + j / 20, len(truth)))) for j in range(20)}
    wide = pd.DataFrame(scores).round(6).assign(truth=truth)
    wide.to_csv(folder / "wide.csv", index=False)
    long = wide.reset_index(names="row").melt(["row", "truth"], var_name="model", value_name="p_1")
    long.assign(p_0=(1 - long.p_1).round(6)).to_csv(folder / "long.csv", index=False)
    for name, flags in (("wide", ["--truth", "truth"]), ("long", [])):
        yield {
            "work": f"compare, 20 models × 100,000 rows, {name}",
            **timed(folder, BIN / "foldwise", "compare", f"{name}.csv", *flags),
        }


PARTS = {
    each.__name__: each
    for each in (
        start_up,
        trivial_study,
        default_study,
        one_cell,
        small_study,
        large_study,
        starter,
        many_cells,
        outside,
    )
}


def measure(only=PARTS) -> pd.DataFrame:
    rows = []
    for name in only:
        with TemporaryDirectory() as folder:
            rows += PARTS[name](Path(folder))
    return pd.DataFrame(rows).drop(columns="printed")


if __name__ == "__main__":
    print(measure(sys.argv[1:] or PARTS).round(3).to_string(index=False, na_rep=""))
