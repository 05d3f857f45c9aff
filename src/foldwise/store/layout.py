"""Where things are kept, under the working directory. The patterns with wildcards are those of the Snakefile."""

import hashlib
import re
import unicodedata
from functools import cache
from pathlib import Path

REPORTS = Path("reports")
CACHE = Path("results/foldwise")
LOCK = CACHE / "lock"
LOG = CACHE / "workers.log"
FROZEN = CACHE / "frozen"
"""The current run's jobs, as a cluster reads them."""

# Shared by all studies, and named by content alone.
TABLES = CACHE / "tables"
OBJECTS = CACHE / "objects"
CHECKS = CACHE / "checks"
FIGURES = CACHE / "figures"
SPARE = CACHE / "spare"
"""Results that their study no longer asks for, or asks for only if some model is recommended."""

STUDIES = CACHE / "studies"
_STUDY = f"{STUDIES}/{{study}}"
TABLE = _STUDY + "/tables/{dataset}.parquet"
BLOCK = _STUDY + "/predictions/{dataset}/{scheme}/{model}/{block}"
EVALUATION = _STUDY + "/evaluations/{dataset}/{scheme}/{key}.parquet"
EXPLANATION = _STUDY + "/explanations/{dataset}/{scheme}/{key}.parquet"
DRAWINGS = _STUDY + "/figures/{dataset}/{scheme}/{key}.json"
PREPARE_LOG = _STUDY + "/logs/prepare/{dataset}.log"
FIT_LOG = _STUDY + "/logs/fit/{dataset}.{scheme}.{model}.{block}.log"
EVALUATE_LOG = _STUDY + "/logs/evaluate/{dataset}.{scheme}.{key}.parquet.log"
EXPLAIN_LOG = _STUDY + "/logs/explain/{dataset}.{scheme}.{key}.parquet.log"
DRAW_LOG = _STUDY + "/logs/draw/{dataset}.{scheme}.{key}.json.log"

_SLUG_LETTERS = 40


@cache
def slug(name: str) -> str:
    """A user's name as harmless lower-case ASCII, which differs whenever the names do."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    # Snakemake takes a wildcard that repeats itself many times for a rule that calls itself.
    letters = re.sub(r"(.{1,2})\1{9,}", r"\1", letters)
    plain = re.sub(r"[^a-z0-9]{2,}|[^a-z0-9_]", "-", letters)[:_SLUG_LETTERS].strip("-_")
    if plain and plain == name:
        return plain
    # The plain part never holds `--` or `__`, so neither the hash nor a joint between names can be imitated.
    return f"{plain or 'x'}--{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:8]}"


def table(key: str) -> Path:
    return TABLES / f"{key}.parquet"


def facts(key: str) -> Path:
    return TABLES / f"{key}.json"


class StudyFolder:
    """The paths of one study's results."""

    def __init__(self, name: str) -> None:
        self.slug = slug(name)
        self.path = STUDIES / self.slug
        self.report = REPORTS / name
        self.page = self.report / "index.html"
        self.report_tables = self.path / "report.parquet"
        self.publication = self.path / "report.json"
        self.complete = self.path / "complete.json"
        """Written once the report is, unless a cell failed."""
        self.data_made = self.path / "data.done"

    def plan(self, key: str) -> Path:
        return self.path / f"plans/{key}.json"

    def log(self, rule: str) -> Path:
        return self.path / f"logs/{rule}.log"

    def table(self, dataset: str) -> Path:
        return Path(TABLE.format(study=self.slug, dataset=slug(dataset)))

    def cell(self, dataset: str, scheme: str, model: str, analysis: str | None = None) -> Path:
        """The folder of a cell's blocks."""
        return self._path(BLOCK, dataset, scheme, model=slug(model) + (f".{analysis}" if analysis else ""), block="")

    def evaluation(self, dataset: str, scheme: str, key: str) -> Path:
        return self._path(EVALUATION, dataset, scheme, key=key)

    def explanation(self, dataset: str, scheme: str, key: str) -> Path:
        return self._path(EXPLANATION, dataset, scheme, key=key)

    def drawings(self, dataset: str, scheme: str, key: str) -> Path:
        return self._path(DRAWINGS, dataset, scheme, key=key)

    def _path(self, pattern: str, dataset: str, scheme: str, **more: str) -> Path:
        return Path(pattern.format(study=self.slug, dataset=slug(dataset), scheme=slug(scheme), **more))
