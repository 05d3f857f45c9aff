"""Where things are kept, under the working directory. No name that a user chose enters the cache's paths."""

from pathlib import Path

REPORTS = Path("reports")
CACHE = Path("results/foldwise")
LOCK = CACHE / "lock"
LOG = CACHE / "workers.log"

TABLES = CACHE / "tables"
CHECKS = CACHE / "checks"
BLOCKS = CACHE / "blocks"
PANELS = CACHE / "panels"
FIGURES = CACHE / "figures"
STAMPS = CACHE / "reports"
RUNS = CACHE / "runs"
ARTIFACTS = (TABLES, CHECKS, BLOCKS, PANELS, FIGURES, STAMPS)


def table(key: str) -> Path:
    return TABLES / f"{key}.table"


def summary(key: str) -> Path:
    return TABLES / f"{key}.summary"


def block(cell: str, start: int, stop: int) -> Path:
    return BLOCKS / cell[:2] / f"{cell}.{start}-{stop}.block"


def evaluation(key: str) -> Path:
    return PANELS / f"{key}.tables"


def drawings(key: str) -> Path:
    return PANELS / f"{key}.drawings"


def stamp(key: str) -> Path:
    return STAMPS / f"{key}.stamp"


def report_tables(key: str) -> Path:
    return STAMPS / f"{key}.tables"


def frozen(run: str, job: str) -> Path:
    return RUNS / run / "frozen" / job


def receipt(run: str, job: str) -> Path:
    return RUNS / run / f"{job}.done"


def failure(run: str, key: str) -> Path:
    return RUNS / run / "failed" / key
