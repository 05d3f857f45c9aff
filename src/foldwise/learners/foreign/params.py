"""The names of the params that an estimator heeds. Boosting libraries take any name, and ignore the unknown."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import Any

from foldwise.errors import StudyError, suggest
from foldwise.learners.foreign.parts import library_of, params_of, parts_of

XGBOOST_NATIVE = (
    *("eta", "lambda", "alpha", "min_split_loss", "seed", "seed_per_iteration", "nthread", "num_class", "silent"),
    *("updater", "refresh_leaf", "process_type", "max_cached_hist_node", "disable_default_eval_metric"),
    *("huber_slope", "quantile_alpha", "expectile_alpha", "tweedie_variance_power", "boost_from_average"),
    *("rate_drop", "skip_drop", "one_drop", "sample_type", "normalize_type", "feature_selector", "top_k"),
    *("aft_loss_distribution", "aft_loss_distribution_scale", "use_label_encoder"),
)
"""What XGBoost knows beyond the keywords of its scikit-learn classes."""
LIGHTGBM_RESOLVES = ("num_iterations", "num_threads", "objective")
"""The params whose every name LightGBM's scikit-learn classes heed."""


def keywords_of(factory: Callable[..., Any]) -> tuple[list[str], bool]:
    """The keywords that it names, and whether it takes any others too."""
    parameters = inspect.signature(factory).parameters.values()
    named = [each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    return named, any(each.kind is each.VAR_KEYWORD for each in parameters)


def known_params(part: Any) -> list[str]:
    library = library_of(part)
    if library not in ("catboost", "lightgbm", "xgboost"):
        return list(part.get_params() if hasattr(part, "get_params") else getattr(part, "__dict__", ()))
    known = [
        name
        for kind in type(part).__mro__[:-1]
        for name in keywords_of(vars(kind).get("__init__", object.__init__))[0][1:]
    ]
    if library == "lightgbm":
        known += _lightgbm_names(set(known))
    return known + list(XGBOOST_NATIVE) * (library == "xgboost")


def _lightgbm_names(keywords: set[str]) -> Iterator[str]:
    """A keyword's default is passed on too. Of a param's names the main one wins, and then the shortest."""
    from lightgbm.basic import _ConfigAliases

    for main, names in _ConfigAliases._get_all_param_aliases().items():
        ranked = [main, *sorted(set(names) - {main}, key=lambda name: (len(name), name))]
        yield from ranked if main in LIGHTGBM_RESOLVES else takewhile(lambda name: name not in keywords, ranked)


def check_names(owner: str, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise StudyError(f"'{owner}' takes no param '{name}'. {suggest(name, known)}")


def check_heeded(estimator: Any) -> None:
    """Raise a `StudyError` for a param that the estimator, or a part of it, would ignore."""
    for part in parts_of(estimator).values():
        if library_of(part) in ("lightgbm", "xgboost"):
            check_names(type(part).__name__, params_of(part), known_params(part))
