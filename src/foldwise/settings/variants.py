"""`vary`: one model for each combination of some settings."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from foldwise.errors import StudyError, suggest
from foldwise.settings import limits
from foldwise.settings.kind import Kind
from foldwise.settings.validation import checked


@dataclass(frozen=True)
class Variant:
    of: str
    """The name of the model whose settings are varied."""
    levels: Mapping[str, str]
    """Each varied setting's value, as text."""

    @property
    def name(self) -> str:
        return "-".join([self.of, *(f"{setting}={level}" for setting, level in self.levels.items())])


def variants(name: str, declared: Kind, place: str) -> Iterator[tuple[Variant, Kind]]:
    """The model's settings at each combination of its `vary`, the last setting changing fastest."""
    place = f"{place}.vary"
    if (count := prod(map(len, declared.vary.values()))) > limits.VARIANTS:
        raise StudyError(f"{place}: {count:,} combinations are past the limit of {limits.VARIANTS:,}. Vary less.")
    for setting, values in declared.vary.items():
        if len(set(map(_level, values))) < len(values):
            raise StudyError(f"{place}.{setting}: a value is given twice. Remove one.")
        if isinstance(declared.tune, Mapping) and setting in declared.tune:
            raise StudyError(f"{place}.{setting}: it is under `tune` too, which would override it. Remove one.")
    for combination in product(*declared.vary.values()):
        settings = declared.model_dump(exclude_unset=True, exclude={"vary"})
        for setting, value in zip(declared.vary, combination, strict=True):
            _put(settings, _path(type(declared), setting, place), value)
        levels = dict(zip(declared.vary, map(_level, combination), strict=True))
        yield Variant(name, levels), checked(type(declared), settings, place)


def _path(kind: type[Kind], setting: str, place: str) -> list[str]:
    """A setting of the kind, a step's as in `select.k`, or else one of an estimator's `params`."""
    known = [name for name in kind.model_fields if name != "vary"]
    if setting.partition(".")[0] in known:
        return setting.split(".")
    if "params" not in known:
        raise StudyError(f"{place}: unknown setting '{setting}'. {suggest(setting, known)}")
    return ["params", setting]


def _put(settings: dict[str, Any], path: list[str], value: Any) -> None:
    for key in path[:-1]:
        if not isinstance(settings.get(key), dict):
            settings[key] = {}
        settings = settings[key]
    settings[path[-1]] = value


def _level(value: Any) -> str:
    return value if isinstance(value, str) else "none" if value is None else json.dumps(value, separators=(",", ":"))
