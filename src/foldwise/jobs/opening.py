"""Opening what a command names: a study file, or one table with its target."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from foldwise.errors import StudyError
from foldwise.jobs.session import Run, Session
from foldwise.plan.starter import starter_sections
from foldwise.plan.survey import stem_of, survey
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.datasets import BUILT_IN
from foldwise.settings.study import TopLevel, parse_study
from foldwise.settings.study_file import SUFFIXES, load_study

ORIGIN = "the table's study"


def open_run(session: Session, source: str | Mapping[str, Any], options: Mapping[str, Any]) -> Run:
    """`options` holds top-level settings, and for a table its dataset's settings too."""
    if isinstance(source, str) and Path(source).suffix.lower() not in SUFFIXES:
        document = table_document(session, source, options)
        with _about(document["name"]):
            return session.prepare(parse_study(document, Path.cwd(), document["name"], ORIGIN))
    if stray := [key for key in options if key not in TopLevel.model_fields]:
        raise StudyError(f"`{stray[0]}` goes with a data file. In a study, set it under the dataset's name.")
    if isinstance(source, str):
        return session.prepare(load_study(source, options))
    return session.prepare(parse_study({**source, **options}, Path.cwd(), "study", "the study"))


def table_document(session: Session, source: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The starter study of a data file or a built-in set, as plain values."""
    path = Path(source)
    is_built_in = source in BUILT_IN and not path.is_file()
    if not is_built_in and not path.is_file():
        raise StudyError(f"{source} {'is not a file' if path.exists() else 'does not exist'}.")
    top = {"name": stem_of(path)} | {key: value for key, value in options.items() if key in TopLevel.model_fields}
    dataset = {"type" if is_built_in else "path": source} | {key: options[key] for key in options if key not in top}
    document = top | {"datasets": {top["name"]: dataset}}
    with _about(top["name"]):
        study = parse_study(document, Path.cwd(), top["name"], ORIGIN)
        found = survey(study, 1, session.workers, session.cores).datasets[0]
    return document | starter_sections(Catalogue(study), found)


@contextmanager
def _about(name: str) -> Iterator[None]:
    """Keep the keys of a study that the user never wrote out of its errors."""
    try:
        yield
    except StudyError as error:
        message = str(error).removeprefix(f"{ORIGIN}: ")
        raise StudyError(message.removeprefix(f"datasets.{name}: ").removeprefix(f"datasets.{name}.")) from None
