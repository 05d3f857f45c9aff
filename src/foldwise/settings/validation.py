"""Checking settings against their declaration, with errors in a user's words."""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from foldwise.errors import StudyError, suggest

T = TypeVar("T", bound=BaseModel)
SHOWN = 60


def checked(declaration: type[T], values: Any, place: str) -> T:
    """`place` is the path of keys that leads to the values, such as `learners.tree`."""
    if not isinstance(values, dict | None):
        raise StudyError(f"{place}: expected settings such as {{key: value}}, but found {shown(values)}.")
    # A key with nothing after it means the default.
    given = {
        str(key): value
        for key, value in (values or {}).items()
        if value is not None or key not in declaration.model_fields
    }
    try:
        return declaration.model_validate(given)
    except ValidationError as error:
        raise StudyError(_explain(declaration, given, error, place)) from None


def shown(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= SHOWN else f"{text[:SHOWN]}…"


def _explain(declaration: type[BaseModel], values: Any, error: ValidationError, place: str) -> str:
    faults = error.errors()
    fault = next((fault for fault in faults if fault["type"] == "extra_forbidden"), faults[0])
    keys = []
    for key in fault["loc"]:  # the location also names branches of unions, which are no keys
        if isinstance(values, dict) and key in values:
            keys.append(str(key))
            values = values[key]
    if fault["type"] == "extra_forbidden":
        where = ".".join(filter(None, [place, *keys[:-1]])) or "top level"
        known = (
            declaration.model_fields if len(keys) == 1 else _inner_keys(declaration.model_fields[keys[0]].annotation)
        )
        return f"{where}: unknown key {keys[-1]!r}. {suggest(keys[-1], known)}"
    where = ".".join(filter(None, [place, *keys]))
    if fault["type"] == "missing":
        return f"{where}: the key '{fault['loc'][-1]}' is needed."
    wanted = dict.fromkeys(
        each["msg"].removeprefix("Input should be ").removeprefix("Value error, ")
        for each in faults
        if each["input"] == values
    )
    return f"{where}: found {shown(values)}, but it should be {', or '.join(wanted) or fault['msg']}."


def _inner_keys(annotation: Any) -> list[str]:
    """The keys of the settings that a field of this type can hold."""
    own = list(getattr(annotation, "model_fields", ()))
    return own or [key for each in get_args(annotation) for key in _inner_keys(each)]
