"""foldwise: which model is better on your data, and whether the difference can be trusted."""

from importlib import import_module
from typing import Any

__all__ = ["StudyError", "compare", "estimator", "run"]

# Loaded on first use, so that the command line and the Snakefile start without numeric libraries.
_HOMES = {
    "StudyError": "foldwise.errors",
    "compare": "foldwise.api",
    "estimator": "foldwise.models.estimator",
    "run": "foldwise.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'foldwise' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
