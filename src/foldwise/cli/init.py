"""Writing a table's starter study to a file."""

import os
from pathlib import Path
from typing import Any

from foldwise.errors import StudyError
from foldwise.jobs.session import Session
from foldwise.plan.starter_file import starter_text
from foldwise.settings.datasets import FILE_KEYS
from foldwise.settings.study_file import SUFFIXES
from foldwise.store.files import write_atomically


def write_starter(source: str, options: dict[str, Any], output: Path | None) -> Path:
    if Path(source).suffix.lower() in SUFFIXES:
        raise StudyError(f"{source} is a study already. Give `init` a data file.")
    session = Session()
    document = session.starter(source, options)
    session.open(document, {})
    path = output or Path(f"{document['name']}.yaml")
    if path.suffix.lower() not in SUFFIXES[:2]:
        raise StudyError(f"--output: a study file's name ends in .yaml, which {path} does not.")
    if path.exists():
        raise StudyError(f"{path} exists already. Remove it, or name another file with --output.")
    (dataset,) = document["datasets"].values()
    for key in FILE_KEYS:
        if key in dataset and (file := Path(dataset[key])).is_file() and not file.is_absolute():
            dataset[key] = os.path.relpath(file.resolve(), path.parent.resolve())
    write_atomically(path, starter_text(document).encode(errors="surrogateescape"))
    return path
