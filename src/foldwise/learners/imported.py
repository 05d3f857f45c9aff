"""Models named by an import path: a class or a function that makes a scikit-learn estimator or a foldwise learner."""

import inspect
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import partial
from pkgutil import resolve_name
from typing import Any

from foldwise.errors import StudyError, suggest
from foldwise.learners.adapter import Adapter, ClassWeights, tasks_of
from foldwise.records.learner import Learner
from foldwise.settings.base import Task

LIKELY_MISSPELT = 0.88


def imported(path: str, params: Mapping[str, Any]) -> Learner:
    made = _make(path, params)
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
    if hasattr(made, "_parameter_constraints"):
        _blaming(f"'{path}' refuses its params", made._validate_params)
    return tasks_of(made)


def _is_learner(made: Any) -> bool:
    fit = getattr(made, "fit", None)
    return fit is not None and list(inspect.signature(fit).parameters)[1:3] == ["sample", "seed"]


def _make(path: str, params: Mapping[str, Any]) -> Any:
    factory = _find(path)
    values = {
        name: ClassWeights(value) if name.endswith("class_weight") and isinstance(value, dict) else _value(value)
        for name, value in params.items()
    }
    nested = {name: values.pop(name) for name in params if "__" in name}
    _check_names(path, factory, values)
    made = _blaming(f"'{path}' cannot be made from its params", partial(factory, **values))
    if nested:
        known = made.get_params() if hasattr(made, "get_params") else {}
        for name in nested.keys() - known:
            raise StudyError(f"'{path}' takes no param '{name}'. {suggest(name, known)}")
        made.set_params(**nested)
    return made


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
    module = _blaming(
        f"cannot import '{home}', which must be an installed package or a .py file beside the study",
        partial(resolve_name, home),
    )
    if not callable(found := getattr(module, name, None)):
        offered = [each for each, value in vars(module).items() if callable(value) and not each.startswith("_")]
        raise StudyError(f"'{home}' has no class or function '{name}'. {suggest(name, offered)}")
    return found


def _check_names(path: str, factory: Callable[..., Any], params: Mapping[str, Any]) -> None:
    parameters = inspect.signature(factory).parameters.values()
    known = [each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    for name in params:
        # LightGBM and its like take any keyword, and ignore those that they do not know.
        if name not in known and (not takes_any or get_close_matches(name, known, cutoff=LIKELY_MISSPELT)):
            raise StudyError(f"'{path}' takes no param '{name}'. {suggest(name, known)}")


def _blaming(finding: str, action: Callable[[], Any]) -> Any:
    """Run others' code, whose failure is a fault in the study."""
    try:
        return action()
    except Exception as error:
        raise StudyError(f"{finding} ({type(error).__name__}: {error}).") from error
