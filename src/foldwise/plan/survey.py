"""What planning must know of the data and of imported models: found once by workers, and then cached."""

import glob
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from foldwise.errors import StudyError
from foldwise.plan.records import Facts
from foldwise.settings import limits
from foldwise.settings.base import Task
from foldwise.settings.datasets import GENERATORS, DatasetSettings, Request, Source
from foldwise.settings.figures import Figures
from foldwise.settings.models import WithParams, import_paths
from foldwise.settings.schemes import Given
from foldwise.settings.study import Study
from foldwise.store import layout
from foldwise.store.files import is_whole, read_json, write_json
from foldwise.store.keys import code_key, file_digest, key_of, package_key
from foldwise.store.user_code import user_code
from foldwise.workers.pool import CallFailed, Workers

PREPARE = "foldwise.jobs.prepare:prepare_table"
CHECK_MODEL = "foldwise.jobs.checks:check_model"
CHECK_FONT = "foldwise.jobs.checks:check_font"
TWIN = "-without"


@dataclass(frozen=True)
class Dataset:
    name: str
    entry: str
    """Its key in the study file, which a pattern's files and a generator's draws share."""
    settings: DatasetSettings
    key: str
    digest: str
    facts: Facts
    twin_of: "Dataset | None" = None
    """The dataset that this one is, but for its suspected target leaks."""


@dataclass(frozen=True)
class Survey:
    datasets: list[Dataset]
    imported_tasks: dict[str, tuple[Task, ...]]
    user_code: dict[str, str]
    """A hash of each import path's code."""
    checks: list[Path]


@dataclass(frozen=True)
class _Question:
    place: str
    """Where in the study a fault is reported."""
    answer: Path
    call: tuple[Any, ...]


def survey(study: Study, models: int, workers: Workers, cores: int) -> Survey:
    """Read every table and try every import, unless the cache has the answer. Raises on the first fault."""
    requests = _named(study, list(_requests(study)))
    if (cells := len(requests) * models * len(study.schemes)) > limits.CELLS:
        raise StudyError(
            f"{study.origin}: {cells:,} cells (datasets × models × schemes) are past the limit of {limits.CELLS:,}. "
            "Split the study in several; studies in one folder share their cells."
        )
    paths = {path for entry in study.models.values() for path in import_paths(entry.type, vars(entry.settings))}
    code = {path: user_code(path, study.folder)[0] for path in paths}
    imports = list(_import_questions(study, code))
    checks = [question for _, question in imports]
    if study.figures.font != Figures().font:
        font = study.figures.font
        checks.append(_Question("figures.font", layout.CHECKS / key_of(font), (CHECK_FONT, font)))

    digest_of = cache(file_digest)
    datasets = _read(study, requests, checks, digest_of, workers, cores)
    twins = _read(study, _twin_requests(study, requests, datasets), [], digest_of, workers, cores)
    with_twins = []
    for name, dataset in datasets.items():
        twin = twins.get(name + TWIN)
        with_twins += [dataset, replace(twin, twin_of=dataset)] if twin else [dataset]
    tasks = {type_name: tuple(read_json(question.answer)) for type_name, question in imports}
    return Survey(with_twins, tasks, code, [question.answer for question in checks])


def _read(
    study: Study,
    requests: dict[str, tuple[str, Request]],
    checks: list[_Question],
    digest_of: Callable[[Path], str],
    workers: Workers,
    cores: int,
) -> dict[str, Dataset]:
    """The requested datasets. The `checks` are answered meanwhile."""
    tables, readings = {}, []
    for name, (entry, request) in requests.items():
        place = f"datasets.{entry}"
        digests = {str(path): _digest(path, digest_of, f"{study.origin}: {place}") for path in _files(request)}
        key = _table_key(request, digests)
        tables[name] = entry, key, " ".join(digests.values())
        if not is_whole(layout.table(key)):
            layout.summary(key).unlink(missing_ok=True)
        readings.append(_Question(place, layout.summary(key), (PREPARE, request.model_dump(), digests, key)))

    _ask(study, [*checks, *readings], workers, cores)
    datasets = {}
    for name, (entry, key, digest) in tables.items():
        facts = Facts.model_validate(read_json(layout.summary(key)))
        datasets[name] = Dataset(name, entry, study.datasets[entry], key, digest or facts.all_rows, facts)
    return datasets


def _twin_requests(
    study: Study, requests: dict[str, tuple[str, Request]], datasets: dict[str, Dataset]
) -> dict[str, tuple[str, Request]]:
    """A twin for each dataset that has suspected target leaks, and other features too."""
    twins = {}
    for name, (entry, request) in requests.items():
        summary = datasets[name].facts.summary
        if 0 < len(summary.suspects) < len(summary.features):
            if name + TWIN in requests:
                raise StudyError(
                    f"{study.origin}: datasets.{entry}: '{name}' has a suspected target leak, so the name "
                    f"'{name}{TWIN}' is needed for the run without it. Rename the dataset that has this name."
                )
            twins[name + TWIN] = entry, request.model_copy(update={"without_suspects": True})
    return twins


def _import_questions(study: Study, code: dict[str, str]) -> Iterator[tuple[str, _Question]]:
    """For each model that is imported or has `params`: its type, and the question of which tasks it can do."""
    for name, entry in study.models.items():
        settings = entry.settings
        if isinstance(settings, WithParams) and (settings.params or settings.tune or entry.type in code):
            tried = {key: each[0] if isinstance(each, list) else each.low for key, each in settings.tune.items()}
            params = settings.params | {key: value for key, value in tried.items() if not settings.owns(key, True)}
            sources = sorted(code[path] for path in import_paths(entry.type, params))
            answer = layout.CHECKS / key_of(entry.type, params, sources, code_key(settings.implementation))
            yield (
                entry.type,
                _Question(f"{entry.section}.{name}", answer, (CHECK_MODEL, entry.type, params, str(study.folder))),
            )


def _ask(study: Study, questions: list[_Question], workers: Workers, cores: int) -> None:
    """Store the answer of each question that has none."""
    unanswered = list({each.answer: each for each in questions if read_json(each.answer) is None}.values())
    answers = workers.call_all([question.call for question in unanswered], cores)
    faults = []
    for question, answer in zip(unanswered, answers, strict=True):
        if isinstance(answer, StudyError):
            faults.append(f"{question.place}: {answer}")
        elif isinstance(answer, CallFailed):
            faults.append(f"{question.place}: this could not be loaded: {answer}. See {layout.LOG}.")
        elif isinstance(answer, Exception):
            raise answer
        else:
            write_json(question.answer, answer)
    if faults:
        raise StudyError(f"{study.origin}: {faults[0]}")


def _named(study: Study, requests: list[tuple[str, str, Request]]) -> dict[str, tuple[str, Request]]:
    """The requests by name. A file whose name is taken gets its pattern's name before it."""
    taken = Counter(name for name, _, _ in requests)
    named = {
        name if taken[name] == 1 or name == entry else f"{entry}-{name}": (entry, request)
        for name, entry, request in requests
    }
    if len(named) < len(requests):
        raise StudyError(f"{study.origin}: datasets: two datasets would get the same name. Rename one.")
    return named


def _requests(study: Study) -> Iterator[tuple[str, str, Request]]:
    """Each table's name, the key that declares it, and what reading it needs."""
    aside: dict[str, Any] = {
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
                yield name, entry, Request(**source).model_copy(update={"path": str(path)})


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


def _digest(path: Path, digest_of: Callable[[Path], str], place: str) -> str:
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
