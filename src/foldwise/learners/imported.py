"""Models named by a path: a scikit-learn estimator or a foldwise learner, or a class or function that makes one."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

from foldwise.errors import StudyError, suggest
from foldwise.learners.adapter import Adapter, FrameAdapter, tasks_of
from foldwise.learners.foreign.classes import KEYED_BY_CLASS, ByLabel
from foldwise.learners.foreign.params import check_heeded, check_names, keywords_of, known_params
from foldwise.learners.foreign.parts import library_of, parts_of
from foldwise.learners.foreign.raw_frame import is_pipeline, named_columns, needs_raw_values
from foldwise.records.learner import Learner
from foldwise.settings.imports import Inspection, is_live, shown_path
from foldwise.store.objects import load_object

LIKELY_MISSPELT = 0.88


def imported(path: str, params: Mapping[str, Any], input: str | None = None) -> Learner:
    made = _make(path, params)
    if _is_learner(made):
        return made
    check_heeded(made)
    adapter = FrameAdapter if (input or _usual_input(path, made)) == "frame" else Adapter
    return adapter(shown_path(path), partial(_make, path, params))


def check(path: str, params: Mapping[str, Any]) -> Inspection:
    """What planning must know of the model. A path or a param that will not work raises a `StudyError`."""
    made = _make(path, params)
    if _is_learner(made):
        tasks: Any = getattr(made, "tasks", ("classification", "regression"))
        return Inspection(tasks=tasks, description=_description(path))
    if not (hasattr(made, "fit") and hasattr(made, "predict")) or not tasks_of(made):
        raise StudyError(
            f"'{shown_path(path)}' is no classifier or regressor. It needs fit(X, y) and predict(X), or "
            "fit(table, sample, seed)."
        )
    check_heeded(made)
    if hasattr(made, "_parameter_constraints"):
        _blaming(f"'{shown_path(path)}' refuses its params", made._validate_params)
    return Inspection(
        tasks=tasks_of(made),
        input=_usual_input(path, made),
        columns=tuple(named_columns(made)),
        description=_description(path),
        libraries=tuple(sorted(set(map(library_of, parts_of(made).values())))),
    )


def _description(path: str) -> str | None:
    """A live object as it was handed over, before any `params` or tuning."""
    if not is_live(path):
        return None
    printed = " ".join(repr(load_object(path)).split())
    printed = f"{shown_path(path)}()" if printed.startswith("<") else printed
    return re.sub(r"<[\w.]+ ([\w.<>]+) at 0x[0-9a-f]+>", r"\1", printed)


def _usual_input(path: str, estimator: Any) -> Literal["frame", "encoded"]:
    return "frame" if needs_raw_values(estimator) or (is_live(path) and is_pipeline(estimator)) else "encoded"


def _is_learner(made: Any) -> bool:
    fit = getattr(made, "fit", None)
    return fit is not None and list(inspect.signature(fit).parameters)[1:3] == ["sample", "seed"]


def _make(path: str, params: Mapping[str, Any]) -> Any:
    found, shown = _find(path), shown_path(path)
    values = {name: _param(name, value) for name, value in params.items()}
    if callable(found) and (isinstance(found, type) or not hasattr(found, "fit")):
        found = _call(shown, found, {name: values.pop(name) for name in params if "__" not in name})
    for name, value in sorted(values.items()):
        _set(shown, found, name, value)
    return found


def _call(shown: str, factory: Callable[..., Any], values: dict[str, Any]) -> Any:
    known, takes_any = keywords_of(factory)
    if not takes_any:
        check_names(shown, values, known)
    made = _blaming(f"'{shown}' cannot be made from its params", partial(factory, **values))
    # Where any keyword is taken, one that is all but a known one is still a mistake.
    if doubtful := [name for name in values.keys() - known if get_close_matches(name, known, cutoff=LIKELY_MISSPELT)]:
        heeded = [each for part in parts_of(made).values() for each in known_params(part)]
        check_names(shown, doubtful, known + heeded)
    return made


def _set(shown: str, made: Any, name: str, value: Any) -> None:
    """Set a param of the object, or as `step__name` one of a part."""
    parts = parts_of(made)
    check_names(shown, [name], [prefix + each for prefix, part in parts.items() for each in known_params(part)])
    own_name = name.rpartition("__")[2]
    owner = parts[name.removesuffix(own_name)]
    if hasattr(owner, "set_params"):
        owner.set_params(**{own_name: value})
    else:
        object.__setattr__(owner, own_name, value)  # which a frozen dataclass allows too


def _param(name: str, value: Any) -> Any:
    return ByLabel(value) if name.endswith(KEYED_BY_CLASS) and isinstance(value, dict) else _value(value)


def _value(value: Any) -> Any:
    """A param, which may itself be an object given as `{type: <import path>, params: …}`."""
    if isinstance(value, list):
        return [_value(item) for item in value]
    if isinstance(value, dict) and "type" in value and value.keys() <= {"type", "params"}:
        as_it_is = is_live(value["type"]) and not value.get("params")
        return _find(value["type"]) if as_it_is else _make(value["type"], value.get("params") or {})
    if isinstance(value, dict):
        # A study file's keys are text, but an estimator looks up columns and the like by number.
        return {int(key) if key.isdecimal() else key: item for key, item in value.items()}
    return value


def _find(path: str) -> Any:
    if is_live(path):
        return load_object(path)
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
