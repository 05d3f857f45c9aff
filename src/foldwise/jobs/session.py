"""Working in the current folder: its lock and its workers, and the plan of what a command names."""

import atexit
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from foldwise.errors import CannotWrite, StudyError
from foldwise.jobs.surveying import survey
from foldwise.plan.cell_keys import shape_of
from foldwise.plan.planning import Plan, StageCode, make_plan
from foldwise.plan.starter import USUAL_EFFORT, check_effort, starter_sections
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.datasets import BUILT_IN
from foldwise.settings.requests import stem_of
from foldwise.settings.schemes import SCHEMES
from foldwise.settings.study import MODEL_SECTIONS, Study, TopLevel, parse_study
from foldwise.settings.study_file import SUFFIXES, load_study
from foldwise.store import layout
from foldwise.store.keys import code_key, key_of, package_key
from foldwise.store.report_files import lasting_name
from foldwise.trees.kernels import location
from foldwise.workers.pool import Workers

ORIGIN = "the table's study"

Source = str | Mapping[str, Any]
"""A study file, a data file, the name of a built-in set, or a study's plain values."""


class Session:
    def __init__(self, cores: int | None = None) -> None:
        self.cores = cores or available_cores()
        try:
            layout.CACHE.mkdir(parents=True, exist_ok=True)
            layout.LOG.open("ab").close()
            use_writable_cache()
        except OSError as error:
            raise CannotWrite(f"cannot write in {layout.CACHE.absolute()}: {error.strerror}") from None
        self.workers = _workers(Path.cwd())

    def lock(self, wait: bool = True) -> bool:
        """Shut out other runs until this process ends, however it ends. Says whether that could be done."""
        lock = _lock(Path.cwd())
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if not wait:
                return False
            print("Waiting for another foldwise run in this folder to end…", file=sys.stderr, flush=True)
            lock.acquire()
        return True

    def begin_run(self) -> None:
        """Take the lock, and clear away what only the run before had use for."""
        self.lock()
        _clear(Path.cwd())

    def plan(self, study: Study) -> Plan:
        """Read the study's data, unless the cache knows them, and work out its cells. Fits nothing."""
        code = StageCode(
            fit="foldwise.jobs.fit_block",
            evaluate=key_of(package_key("foldwise.statistics"), code_key("foldwise.jobs.evaluate_panel")),
            explain=code_key("foldwise.jobs.explain"),
            report=key_of(package_key("foldwise.report"), code_key("foldwise.jobs.write_report")),
        )
        catalogue = Catalogue(study)
        return make_plan(catalogue, survey(study, len(catalogue.models), self.workers, self.cores), code)

    def open(self, source: Source, options: Mapping[str, Any]) -> Plan:
        """`options` holds top-level settings, and for a table its dataset's settings too."""
        study = self.study(source, options)
        with _about(study.name):
            return self.plan(study)

    def study(self, source: Source, options: Mapping[str, Any]) -> Study:
        if isinstance(source, str) and Path(source).suffix.lower() not in SUFFIXES:
            document = self.starter(source, options)
            with _about(document["name"]):
                return parse_study(document, Path.cwd(), document["name"], ORIGIN)
        if "effort" in options:
            raise StudyError("`effort` goes with a data file. A study names its own models and resampling.")
        if stray := [key for key in options if key not in TopLevel.model_fields]:
            raise StudyError(f"`{stray[0]}` goes with a data file. In a study, set it under the dataset's name.")
        if isinstance(source, str):
            return load_study(source, options)
        return parse_study({**source, **options}, Path.cwd(), "study", "the study")

    def starter(self, source: str, options: Mapping[str, Any]) -> dict[str, Any]:
        """The starter study of a data file or a built-in set, as plain values."""
        path, options = Path(source), dict(options)
        check_effort(effort := options.pop("effort", USUAL_EFFORT))
        sections = {key: options.pop(key) for key in list(options) if _is_section(key, options[key])}
        is_built_in = source in BUILT_IN and not path.is_file()
        if not is_built_in and not path.is_file():
            raise StudyError(f"{source} {'is not a file' if path.exists() else 'does not exist'}.")
        top = {"name": stem_of(path)} | {key: value for key, value in options.items() if key in TopLevel.model_fields}
        dataset = {"type" if is_built_in else "path": source} | {key: options[key] for key in options if key not in top}
        document = top | {"datasets": {top["name"]: dataset}}
        with _about(top["name"]):
            study = parse_study(document, Path.cwd(), top["name"], ORIGIN)
            found = survey(study, 1, self.workers, self.cores).datasets[0]
        usual = starter_sections(found.facts.summary, shape_of(found), found.facts.moments, effort)
        if "learners" in sections:
            usual.pop("tuning", None)
        return document | usual | sections


def _is_section(key: str, value: Any) -> bool:
    """`resampling` is a key of a dataset too, where it names some of the study's schemes."""
    if key == "resampling":
        return not all(
            isinstance(each, str) and each not in SCHEMES for each in (value if type(value) is list else [value])
        )
    return key in (*MODEL_SECTIONS, "tuning", "analyses", "figures")


def source_of(study: Study) -> str:
    """What tells a study from another of the same name: its file, or its table and target. Empty for a script's."""
    if study.origin == ORIGIN:
        (dataset,) = study.datasets.values()
        table = lasting_name(dataset.path) if dataset.path else dataset.type
        return f"{table} with target {dataset.target}" if table and dataset.target is not None else table or ""
    return lasting_name(study.origin) if Path(study.origin).is_file() else ""


def use_writable_cache() -> None:
    """Where the user's cache folder is read-only, as in many containers, keep what would go there with the results."""
    home = user_cache_path()
    if os.access(next(path for path in (home, *home.parents) if path.exists()), os.W_OK):
        return
    warm = location.cache_folder()
    os.environ["XDG_CACHE_HOME"] = str(fallback := layout.CACHE.absolute() / "home")
    os.environ.setdefault("MPLCONFIGDIR", str(fallback / "matplotlib"))
    if not location.cache_folder().exists():
        location.copy_files(warm, location.cache_folder())


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _about(name: str) -> Iterator[None]:
    """Keep the keys of a study that the user never wrote out of its errors."""
    try:
        yield
    except StudyError as error:
        if not str(error).startswith(f"{ORIGIN}: "):
            raise
        message = str(error).removeprefix(f"{ORIGIN}: ")
        raise StudyError(message.removeprefix(f"datasets.{name}: ").removeprefix(f"datasets.{name}.")) from None


# A process has one lock and one pool of workers for a folder, however many studies it runs there.


@cache
def _workers(folder: Path) -> Workers:
    workers = Workers(folder / layout.LOG)
    atexit.register(workers.close)
    return workers


@cache
def _lock(folder: Path) -> FileLock:
    return FileLock(folder / layout.LOCK, thread_local=False)


@cache
def _clear(folder: Path) -> None:
    for path in (folder / layout.FROZEN).glob("[0-9a-f]" * 24 + ".json"):
        path.unlink()
    (folder / layout.LOG).write_bytes(b"")
