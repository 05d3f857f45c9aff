"""What planning must know of the data and of imported models: found once by workers, and then cached."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from foldwise.errors import StudyError
from foldwise.jobs.calls import Call, CheckFont, CheckModel, Prepare
from foldwise.plan.records import Facts
from foldwise.plan.survey import Dataset, Survey, twin_requests
from foldwise.settings import limits
from foldwise.settings.datasets import FILE_KEYS, Request
from foldwise.settings.figures import Figures
from foldwise.settings.imports import Inspection
from foldwise.settings.learners import WithParams
from foldwise.settings.models import import_paths
from foldwise.settings.requests import TWIN, files_of, table_requests
from foldwise.settings.study import Study
from foldwise.store import layout
from foldwise.store.files import is_intact, read_json
from foldwise.store.keys import code_key, file_digest, imported_by, key_of, package_key, versions
from foldwise.store.user_code import user_code
from foldwise.workers.pool import CallFailed, Workers

Question = tuple[str, Call]
"""Where in the study a fault is reported, and the call whose output is the answer."""


def survey(study: Study, models: int, workers: Workers, cores: int) -> Survey:
    """Read every table and try every import, unless the cache has the answer. Raises on the first fault."""
    requests = table_requests(study)
    if (cells := len(requests) * models * len(study.schemes)) > limits.CELLS:
        raise StudyError(
            f"{study.origin}: {cells:,} cells (datasets × models × schemes) are past the limit of {limits.CELLS:,}. "
            "Split the study in several; studies in one folder share their cells."
        )
    paths = {path for entry in study.models.values() for path in import_paths(entry.type, vars(entry.settings))}
    code = {path: user_code(path, study.folder)[0] for path in paths}
    imports = dict(_import_checks(study, code))
    checks: list[Question] = [(f"{study.models[name].section}.{name}", check) for name, check in imports.items()]
    if (font := study.figures.font) != Figures().font:
        checks.append(("figures.font", CheckFont(output=layout.CHECKS / f"{key_of(font)}.json", font=font)))

    datasets = _read(study, requests, checks, workers, cores)
    twins = _read(study, twin_requests(study, requests, datasets), [], workers, cores)
    with_twins = []
    for name, dataset in datasets.items():
        twin = twins.get(name + TWIN)
        with_twins += [dataset, replace(twin, twin_of=dataset)] if twin else [dataset]
    inspections = {name: Inspection.model_validate(read_json(check.output)) for name, check in imports.items()}
    return Survey(with_twins, inspections, code, [check.output for _, check in checks])


def preparation(request: Request) -> Prepare:
    """The call that reads a table into the cache, under a hash of its files, its settings and the code that reads."""
    digests = {path: _digest(path) for path in files_of(request)}
    # A file enters by content, and by the base name that tells its format and appears in the audit.
    named = {key: Path(getattr(request, key) or "") for key in FILE_KEYS}
    files = {key: [path.name, digests[path]] for key, path in named.items() if path in digests}
    code = package_key("foldwise.datasets"), code_key("foldwise.jobs.prepare_table")
    key = key_of(request.model_dump() | files, code)
    facts = layout.facts(key)
    return Prepare(output=facts, request=request, digests=digests, table=layout.table(key), facts=facts)


def _read(
    study: Study, requests: dict[str, tuple[str, Request]], checks: list[Question], workers: Workers, cores: int
) -> dict[str, Dataset]:
    """The requested datasets. The `checks` are answered meanwhile."""
    readings = {}
    for name, (entry, request) in requests.items():
        try:
            readings[name] = entry, (call := preparation(request))
        except StudyError as error:
            raise StudyError(f"{study.origin}: datasets.{entry}: {error}") from None
        if not is_intact(call.table):
            call.facts.unlink(missing_ok=True)
    _ask(study, [*checks, *((f"datasets.{entry}", call) for entry, call in readings.values())], workers, cores)
    datasets = {}
    for name, (entry, call) in readings.items():
        facts = Facts.model_validate(read_json(call.facts))
        digest = " ".join(call.digests.values()) or facts.all_rows
        datasets[name] = Dataset(name, entry, study.datasets[entry], call.request, call.table.stem, digest, facts)
    return datasets


def _import_checks(study: Study, code: dict[str, str]) -> Iterator[tuple[str, CheckModel]]:
    """One for each model that is imported, has `params`, or needs a library that is not installed."""
    for name, entry in study.models.items():
        settings = entry.settings
        if not isinstance(settings, WithParams):
            continue
        libraries = (name for name in imported_by(settings.implementation) if not name.startswith("foldwise"))
        if settings.params or settings.searched or entry.type in code or not all(map(versions, libraries)):
            tried = {key: each[0] if isinstance(each, list) else each.low for key, each in settings.searched.items()}
            params = settings.params | {key: value for key, value in tried.items() if not settings.owns(key, True)}
            sources = sorted(code[path] for path in import_paths(entry.type, params))
            answer = layout.CHECKS / f"{key_of(entry.type, params, sources, code_key(settings.implementation))}.json"
            check = CheckModel(output=answer, type=entry.type, params=params, folder=study.folder)
            yield name, check


def _ask(study: Study, questions: list[Question], workers: Workers, cores: int) -> None:
    """Have each question answered that has no stored answer."""
    unanswered = {call.output: (place, call) for place, call in questions if not is_intact(call.output)}.values()
    for (place, _), fault in zip(unanswered, workers.call_all([call for _, call in unanswered], cores), strict=True):
        if isinstance(fault, StudyError):
            raise StudyError(f"{study.origin}: {place}: {fault}")
        if isinstance(fault, CallFailed):
            raise StudyError(f"{study.origin}: {place}: this could not be loaded: {fault}. See {layout.LOG}.")
        if fault is not None:
            raise fault


def _digest(path: Path) -> str:
    if not path.is_file():
        found = "is not a file" if path.exists() else "does not exist"
        raise StudyError(f"{path} {found}. Paths in a study file are relative to that file.")
    try:
        return file_digest(path)
    except OSError as error:
        raise StudyError(f"cannot read {path}: {error.strerror}.") from None
