"""Models named by an import path: a class or a function that makes a scikit-learn estimator or a foldwise learner."""

import inspect
import sys
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from foldwise.errors import StudyError, suggest
from foldwise.learners.adapter import Adapter, tasks_of
from foldwise.learners.foreign.classes import KEYED_BY_CLASS, ByLabel
from foldwise.learners.foreign.params import check_heeded, check_names, keywords_of, known_params
from foldwise.learners.foreign.parts import parts_of
from foldwise.records.learner import Learner
from foldwise.settings.base import Task

LIKELY_MISSPELT = 0.88


def imported(path: str, params: Mapping[str, Any]) -> Learner:
    made = _make(path, params)
    check_heeded(made)
    return made if _is_learner(made) else Adapter(path, partial(_make, path, params))


def check(path: str, params: Mapping[str, Any]) -> tuple[Task, ...]:
    """The tasks that the model does. A path or a param that will not work raises a `StudyError`."""
    made = _make(path, params)
    if _is_learner(made):
        return tuple(getattr(made, "tasks", ("classification", "regression")))
    if not (hasattr(made, "fit") and hasattr(made, "predict")) or not tasks_of(made):
        raise StudyError(
            f"'{path}' is no classifier or regressor. It needs fit(X, y) and predict(X), or fit(table, sample, seed)."
        )
    check_heeded(made)
    if hasattr(made, "_parameter_constraints"):
        _blaming(f"'{path}' refuses its params", made._validate_params)
    return tasks_of(made)


def _is_learner(made: Any) -> bool:
    fit = getattr(made, "fit", None)
    return fit is not None and list(inspect.signature(fit).parameters)[1:3] == ["sample", "seed"]


def _make(path: str, params: Mapping[str, Any]) -> Any:
    factory = _find(path)
    values = {name: _param(name, value) for name, value in params.items()}
    nested = {name: values.pop(name) for name in params if "__" in name}
    known, takes_any = keywords_of(factory)
    if not takes_any:
        check_names(path, values, known)
    made = _blaming(f"'{path}' cannot be made from its params", partial(factory, **values))
    # Where any keyword is taken, one that is all but a known one is still a mistake.
    if doubtful := [name for name in values.keys() - known if get_close_matches(name, known, cutoff=LIKELY_MISSPELT)]:
        heeded = [*known, *(each for part in parts_of(made).values() for each in known_params(part))]
        check_names(path, doubtful, heeded)
    for name, value in sorted(nested.items()):
        parts = parts_of(made).items()
        check_names(path, [name], [prefix + each for prefix, part in parts for each in known_params(part)])
        owner, _, own_name = name.rpartition("__")
        dict(parts)[f"{owner}__"].set_params(**{own_name: value})
    return made


def _param(name: str, value: Any) -> Any:
    return ByLabel(value) if name.endswith(KEYED_BY_CLASS) and isinstance(value, dict) else _value(value)


def _value(value: Any) -> Any:
    """A param, which may itself be an object given as `{type: <import path>, params: …}`."""
    if isinstance(value, list):
        return [_value(item) for item in value]
    if isinstance(value, dict) and "type" in value and value.keys() <= {"type", "params"}:
        return _make(value["type"], value.get("params") or {})
    if isinstance(value, dict):
        # A study file's keys are text, but an estimator looks up columns and the like by number.
        return {int(key) if key.isdecimal() else key: item for key, item in value.items()}
    return value


def _find(path: str) -> Callable[..., Any]:
    home, _, name = path.rpartition(".")
    top = home.partition(".")[0]
    if top == "__main__":
        raise StudyError(
            f"'{path}' is in a script or a notebook, which the processes that fit cannot import. Hand `foldwise.run` "
            f"the object itself, as in learners={{'mine': {name}()}}, or move it to a .py file beside the study."
        )
    module = _blaming(
        f"cannot import '{home}', which must be an installed package or a .py file beside the study",
        partial(resolve_name, home),
    )
    if callable(found := getattr(module, name, None)):
        return found
    if hidden := _hidden_file(top):
        raise StudyError(
            f"{hidden} cannot be imported, because Python or an installed package already has a module called "
            f"'{top}'. Rename it, as in my_{hidden}, and change `type` to match."
        )
    offered = [each for each, value in vars(module).items() if callable(value) and not each.startswith("_")]
    raise StudyError(f"'{home}' has no class or function '{name}'. {suggest(name, offered)}")


def _hidden_file(top: str) -> str | None:
    """The name of a file that would be this module, were there not another earlier on the path."""
    imported_from = Path(getattr(sys.modules[top], "__file__", None) or "")
    files = [Path(folder, f"{top}.py") for folder in sys.path]
    return next((file.name for file in files if file.is_file() and file.resolve() != imported_from.resolve()), None)


def _blaming(finding: str, action: Callable[[], Any]) -> Any:
    """Run others' code, whose failure is a fault in the study."""
    try:
        return action()
    except Exception as error:
        raise StudyError(f"{finding} ({type(error).__name__}: {error}).") from error
