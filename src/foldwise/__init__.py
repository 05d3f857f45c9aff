"""foldwise: which model is better on your data, and whether the difference can be trusted."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that the command line and the Snakefile start without numeric libraries.
_HOMES = {
    "run": "foldwise.api",
    "compare": "foldwise.api",
    "estimator": "foldwise.models.estimator",
    "load": "foldwise.saved.model",
    "StudyError": "foldwise.errors",
    # What a learner of one's own is written with.
    "Learner": "foldwise.records.learner",
    "Model": "foldwise.records.learner",
    "Table": "foldwise.records.table",
    "Column": "foldwise.records.table",
    "Sample": "foldwise.records.sample",
    "Split": "foldwise.records.sample",
    "derive": "foldwise.records.seeds",
    "generator": "foldwise.records.seeds",
    "inner_splits": "foldwise.resampling.inner",
    "recipe": "foldwise.settings.models",
    "build": "foldwise.models.build",
    "EncodedLearner": "foldwise.learners.encoding",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'foldwise' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
