"""An estimator and the estimators inside it."""

from typing import Any


def params_of(estimator: Any) -> dict[str, Any]:
    """Its own params, without those of its parts."""
    return estimator.get_params(deep=False) if _has_params(estimator) else {}


def parts_of(estimator: Any) -> dict[str, Any]:
    """By the prefix of their params, outermost first: "" for itself, and `svc__` for a pipeline's step `svc`."""
    inside = estimator.get_params(deep=True) if _has_params(estimator) else {}
    return {"": estimator} | {f"{key}__": value for key, value in inside.items() if _has_params(value)}


def library_of(part: Any) -> str:
    """The boosting library that the part's class descends from, or else the class's own package."""
    packages = [kind.__module__.partition(".")[0] for kind in type(part).__mro__]
    return next((name for name in packages if name in ("catboost", "lightgbm", "xgboost")), packages[0])


def is_a(part: Any, *class_names: str) -> bool:
    """`isinstance` by name, which needs no import."""
    return any(kind.__name__ in class_names for kind in type(part).__mro__)


def _has_params(value: Any) -> bool:
    return hasattr(value, "get_params") and hasattr(value, "set_params") and not isinstance(value, type)
