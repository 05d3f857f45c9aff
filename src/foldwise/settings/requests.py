"""A study's datasets as requests to read a table, with their files found."""

import glob
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from foldwise.errors import StudyError
from foldwise.settings.datasets import FILE_KEYS, GENERATORS, Request, Source
from foldwise.settings.schemes import Given
from foldwise.settings.study import Study

TWIN = "-without"


def table_requests(study: Study) -> dict[str, tuple[str, Request]]:
    """By name, each table's key in the study and what reading it needs. A taken name gets its pattern's before it."""
    requests = list(_requests(study))
    taken = Counter(name for name, _, _ in requests)
    named = {
        name if taken[name] == 1 or name == entry else f"{entry}-{name}": (entry, request)
        for name, entry, request in requests
    }
    if len(named) < len(requests):
        raise StudyError(f"{study.origin}: datasets: two datasets would get the same name. Rename one.")
    return named


def aside_columns(study: Study) -> dict[str, Any]:
    """The columns of scores and of folds, which no model sees."""
    return {
        "score_columns": sorted(
            {vars(entry.settings)["column"] for entry in study.models.values() if entry.type == "column"}
        ),
        "fold_columns": sorted({scheme.column for scheme in study.schemes.values() if isinstance(scheme, Given)}),
    }


def _requests(study: Study) -> Iterator[tuple[str, str, Request]]:
    aside = aside_columns(study)
    for entry, settings in study.datasets.items():
        source = settings.model_dump(include=set(Source.model_fields)) | aside
        source |= {key: str(_located(study, source[key])) for key in ("labels", "catalog") if source[key]}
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
    if not (files := _matches(study, written)):
        raise StudyError(f"{study.origin}: datasets.{entry}: no file matches '{written}' in {study.folder}.")
    stems = [stem_of(Path(file)) for file in files]
    names = stems if len(set(stems)) == len(stems) else files
    return {name: study.folder / file for name, file in zip(names, files, strict=True)}


def named_files(study: Study) -> Iterator[Path]:
    """Every file that the study may read, whether or not it exists yet."""
    for settings in study.datasets.values():
        for written in filter(None, (getattr(settings, key) for key in FILE_KEYS)):
            yield _located(study, written)
            yield from (study.folder / match for match in _matches(study, written))


def _matches(study: Study, pattern: str) -> list[str]:
    matches = glob.glob(str(Path(pattern).expanduser()), root_dir=study.folder, recursive=True)  # noqa: PTH207
    return sorted(match for match in matches if (study.folder / match).is_file())


def stem_of(path: Path) -> str:
    """A data file's name without its extensions, as in `heart.csv.gz`."""
    return Path(path.stem).stem if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip") else path.stem


def _located(study: Study, written: str) -> Path:
    return study.folder / Path(written).expanduser()


def files_of(request: Request) -> list[Path]:
    names = (getattr(request, key) for key in FILE_KEYS)
    return [Path(name) for name in names if name and Path(name).is_absolute()]
