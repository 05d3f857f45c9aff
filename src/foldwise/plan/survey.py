"""What planning must know of the data and of imported models: found once by workers, and then cached."""

import glob
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from foldwise.errors import StudyError
from foldwise.plan.records import Facts
from foldwise.settings import limits
from foldwise.settings.base import Task
from foldwise.settings.datasets import GENERATORS, DatasetSettings, Request, Source
from foldwise.settings.figures import Figures
from foldwise.settings.models import KINDS, WithParams
from foldwise.settings.schemes import Given
from foldwise.settings.study import Study
from foldwise.store import layout
from foldwise.store.files import is_whole, read_json, write_json
from foldwise.store.keys import code_key, file_digest, key_of, package_key
from foldwise.store.user_code import user_code
from foldwise.workers.pool import CallFailed, Workers

PREPARE = "foldwise.jobs.prepare:prepare_table"
CHECK = "foldwise.jobs.checks:check_model"


@dataclass(frozen=True)
class Dataset:
    name: str
    entry: str
    """Its key in the study file, which a pattern's files and a generator's draws share."""
    settings: DatasetSettings
    key: str
    digest: str
    facts: Facts


@dataclass(frozen=True)
class Survey:
    datasets: list[Dataset]
    imported_tasks: dict[str, tuple[Task, ...]]
    user_code: dict[str, str]
    """A hash of each import path's code."""
    checks: list[Path]


def survey(study: Study, workers: Workers, cores: int) -> Survey:
    """Read every table and try every import, unless the cache has the answer. Raises on the first fault."""
    requests = list(_requests(study))
    repeated = Counter(name for name, _, _ in requests)
    requests = [
        (name if repeated[name] == 1 or name == entry else f"{entry}-{name}", entry, request)
        for name, entry, request in requests
    ]
    if len({name for name, _, _ in requests}) < len(requests):
        raise StudyError(f"{study.origin}: datasets: two datasets would get the same name. Rename one.")
    if (cells := len(requests) * len(study.models) * len(study.schemes)) > limits.CELLS:
        raise too_many_cells(study, cells)

    digest_of = cache(file_digest)
    pending: dict[Path, tuple[str, tuple[Any, ...]]] = {}
    tables = []
    for name, entry, request in requests:
        place = f"{study.origin}: datasets.{entry}"
        files = {str(path): _digest(path, digest_of, place) for path in _files(request)}
        key = _table_key(request, files)
        tables.append((name, entry, key, " ".join(files.values())))
        if not (is_whole(layout.table(key)) and read_json(layout.summary(key))):
            pending[layout.summary(key)] = place, (PREPARE, request.model_dump(), files, key)

    code = {
        entry.type: user_code(entry.type, study.folder)[0] for entry in study.models.values() if entry.type not in KINDS
    }
    checks = {}
    for name, entry in study.models.items():
        if isinstance(entry.settings, WithParams) and (
            entry.settings.params or entry.settings.tune or entry.type in code
        ):
            tried = {
                key: values[0] if isinstance(values, list) else values.low
                for key, values in entry.settings.tune.items()
            }
            question = entry.type, entry.settings.params | tried
            key = key_of(question, code.get(entry.type), code_key(entry.settings.implementation))
            checks[name] = layout.CHECKS / key
            if read_json(checks[name]) is None:
                pending[checks[name]] = f"{study.origin}: {entry.section}.{name}", (CHECK, *question, str(study.folder))
    font = layout.CHECKS / key_of(study.figures.font)
    if study.figures.font != Figures().font and read_json(font) is None:
        pending[font] = f"{study.origin}: figures.font", ("foldwise.jobs.checks:check_font", study.figures.font)

    _ask(pending, workers, cores)
    datasets = []
    for name, entry, key, digest in tables:
        facts = Facts.model_validate(read_json(layout.summary(key)))
        datasets.append(Dataset(name, entry, study.datasets[entry], key, digest or facts.all_rows, facts))
    tasks = {study.models[name].type: tuple(read_json(path)) for name, path in checks.items()}
    return Survey(datasets, tasks, code, [*checks.values(), font])


def too_many_cells(study: Study, cells: int) -> StudyError:
    return StudyError(
        f"{study.origin}: {cells:,} cells (datasets × models × schemes) are past the limit of {limits.CELLS:,}. "
        "Split the study in several; studies in one folder share their cells."
    )


def _ask(pending: dict[Path, tuple[str, tuple[Any, ...]]], workers: Workers, cores: int) -> None:
    """Make each call, and store its answer at its path."""
    answers = workers.call_all([call for _, call in pending.values()], cores)
    for path, answer in zip(pending, answers, strict=True):
        if not isinstance(answer, Exception):
            write_json(path, answer)
    for (place, _), answer in zip(pending.values(), answers, strict=True):
        if isinstance(answer, StudyError):
            raise StudyError(f"{place}: {answer}")
        if isinstance(answer, CallFailed):
            raise StudyError(f"{place}: this could not be loaded: {answer}. See {layout.LOG}.")
        if isinstance(answer, Exception):
            raise answer


def _requests(study: Study) -> Iterator[tuple[str, str, Request]]:
    """Each table's name, the key that declares it, and what reading it needs."""
    aside = {
        "score_columns": sorted(
            {vars(entry.settings)["column"] for entry in study.models.values() if entry.type == "column"}
        ),
        "fold_columns": sorted({scheme.column for scheme in study.schemes.values() if isinstance(scheme, Given)}),
    }
    for entry, settings in study.datasets.items():
        source = settings.model_dump(include=set(Source.model_fields)) | aside
        if settings.type in GENERATORS:
            for draw in range(settings.draws):
                name = entry if settings.draws == 1 else f"{entry}-{draw + 1}"
                yield name, entry, Request(**source, seed=study.top.seed, draw=draw)
        elif settings.path is None:
            yield entry, entry, Request(**source)
        else:
            if settings.test is not None and (test := _located(study, settings.test)).is_file():
                source["test"] = str(test)
            for name, path in _paths(study, entry, settings.path).items():
                yield name, entry, Request(**source | {"path": str(path)})


def _paths(study: Study, entry: str, written: str) -> dict[str, Path]:
    path = _located(study, written)
    if path.exists() or not glob.has_magic(written):
        return {entry: path}
    matches = glob.glob(str(Path(written).expanduser()), root_dir=study.folder, recursive=True)  # noqa: PTH207
    files = sorted(match for match in matches if (study.folder / match).is_file())
    if not files:
        raise StudyError(f"{study.origin}: datasets.{entry}: no file matches '{written}' in {study.folder}.")
    stems = [stem_of(Path(file)) for file in files]
    names = stems if len(set(stems)) == len(stems) else files
    return {name: study.folder / file for name, file in zip(names, files, strict=True)}


def stem_of(path: Path) -> str:
    """A data file's name without its extensions, as in `heart.csv.gz`."""
    return Path(path.stem).stem if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip") else path.stem


def _located(study: Study, written: str) -> Path:
    return study.folder / Path(written).expanduser()


def _files(request: Request) -> list[Path]:
    return [Path(name) for name in (request.path, request.test) if name and Path(name).is_absolute()]


def _digest(path: Path, digest_of: Any, place: str) -> str:
    if not path.is_file():
        found = "is not a file" if path.exists() else "does not exist"
        raise StudyError(f"{place}: {path} {found}. Paths in a study file are relative to that file.")
    try:
        return digest_of(path)
    except OSError as error:
        raise StudyError(f"{place}: cannot read {path}: {error.strerror}.") from None


def _table_key(request: Request, digests: dict[str, str]) -> str:
    # A file enters by content, and by the base name that tells its format and appears in the audit.
    files = {
        key: [Path(path).name, digests[path]] for key in ("path", "test") if (path := getattr(request, key)) in digests
    }
    return key_of(request.model_dump() | files, package_key("foldwise.datasets"), code_key(PREPARE))
