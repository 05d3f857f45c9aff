"""Making an estimator repeatable, quiet and single-threaded."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np

from foldwise.learners.foreign.parts import library_of, params_of, parts_of
from foldwise.records.seeds import Seed, derive

THREADS = ("n_jobs", "nthread", "nthreads", "num_thread", "num_threads", "thread_count")
SPEECH = ("verbose", "verbosity", "verbose_eval", "silent", "logging_level")


def tame(estimator: Any, seed: Seed) -> None:
    """Set the params of the estimator and of its parts. A seed that the user gave stays."""
    if not hasattr(estimator, "get_params") and _is_unseeded(estimator):
        estimator.random_state = _small(seed, "random_state")
    for prefix, part in parts_of(estimator).items():
        if changes := _changes(library_of(part), params_of(part), seed, prefix):
            part.set_params(**changes)


@contextmanager
def seeded_globals(seed: Seed) -> Iterator[None]:
    """For code that takes no seed, and draws from NumPy's or Python's shared generator."""
    numpy_state, python_state = np.random.get_state(), random.getstate()  # noqa: NPY002
    np.random.seed(_small(seed, "numpy"))  # noqa: NPY002
    random.seed(_small(seed, "python"))
    try:
        yield
    finally:
        np.random.set_state(numpy_state)  # noqa: NPY002
        random.setstate(python_state)


def _changes(library: str, params: dict[str, Any], seed: Seed, prefix: str) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for name, value in params.items():
        if name == "random_state" and value is None:
            changes[name] = _small(seed, prefix + name)
        elif name in THREADS:
            # None is one job in scikit-learn, which warns of any other value in places; elsewhere it is every core.
            changes[name] = None if library in ("sklearn", "imblearn") else 1
        elif name == "decision_function_shape":
            changes[name] = "ovr"
        elif hasattr(value, "split") and _is_unseeded(value):
            changes[name] = splitter = copy(value)
            splitter.random_state = _small(seed, prefix + name)
    speaks = not params.keys().isdisjoint(SPEECH)
    if library == "lightgbm" and not speaks:
        changes["verbose"] = -1
    if library == "catboost":  # which lists only the params that were given
        changes["thread_count"] = 1
        changes |= {} if speaks else {"verbose": False}
        changes |= {} if "allow_writing_files" in params else {"allow_writing_files": False}
        if params.keys().isdisjoint(("random_state", "random_seed")):
            changes["random_seed"] = _small(seed, prefix + "random_state")
    return changes


def _is_unseeded(thing: Any) -> bool:
    return getattr(thing, "random_state", 0) is None


def _small(seed: Seed, name: str) -> int:
    return derive(seed, name) % 2**31
