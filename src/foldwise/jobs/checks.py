"""Trying what a study names outside foldwise, before anything runs."""

from pkgutil import resolve_name
from typing import Any

from foldwise.jobs.own_code import admit
from foldwise.settings.base import Task
from foldwise.settings.models import KINDS, import_paths


def check_model(type_name: str, params: dict[str, Any], folder: str) -> tuple[Task, ...]:
    """The tasks that a model with `params` can do."""
    if type_name in KINDS:
        resolve_name(f"{KINDS[type_name].implementation.partition(':')[0]}:check")(params)
        return KINDS[type_name].tasks
    for path in import_paths(type_name, params):
        admit(path, folder)
    return resolve_name("foldwise.learners.imported:check")(type_name, params)


def check_font(name: str) -> bool:
    resolve_name("foldwise.report.style:check_font")(name)
    return True
