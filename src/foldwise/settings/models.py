"""A model's recipe, and the registry of the kinds that it may name."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pydantic import Field, JsonValue

from foldwise.settings import (
    ensembles,  # noqa: F401 (it declares its kinds)
)
from foldwise.settings.base import Settings
from foldwise.settings.kind import KINDS, Kind, Range, Shape
from foldwise.settings.learners import Imported
from foldwise.settings.steps import INNER_FOLDS, Stakes, Steps
from foldwise.settings.tuning import Decision, Tuning
from foldwise.settings.validation import checked

IMPORT_PATH = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)+")

TUNED, STEPPED = "foldwise.models.tuning:Tuned", "foldwise.steps.chain:with_steps"
"""The implementations of `tune` and of the steps, which like a kind's are loaded only where a recipe needs them."""
OVERHEAD_SECONDS = 2e-4
"""Of any fit."""
_WIRING = {*Kind.model_fields, "over", "final"}


def kind_of(type_name: str) -> type[Kind]:
    return KINDS.get(type_name, Imported)


class Recipe(Settings):
    """A model for one dataset, with every name resolved: all that a fit depends on, and nothing else."""

    type: str
    """A key of `KINDS`, or an import path."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """The kind's own settings, defaults included."""
    members: tuple["Recipe", ...] = ()
    final: "Recipe | None" = None
    columns: tuple[str, ...] | None = None
    """The features of its view; None for all."""
    steps: Steps = Steps()
    tune: dict[str, list[JsonValue] | Range] = Field(default_factory=dict)
    tuning: Tuning | None = None
    """Set where `tune` is."""
    positive: str | None = None
    """The positive class, where the fit depends on it: `column`, `scale_pos_weight`, `threshold` or tuning."""
    decision: Decision = Decision()
    """The dataset's, as far as the measure of tuning depends on it."""
    stakes: Stakes = Stakes()
    """The dataset's, where a `threshold` is chosen by `cost`."""

    @property
    def kind(self) -> Kind:
        """Its declaration, with its own settings."""
        return kind_of(self.type).model_construct(**self.settings)

    @property
    def combines_stored(self) -> bool:
        """Whether its predictions follow from its members' stored ones, with no fit."""
        return self.kind.combines_stored and not self.tune and self.columns is None and self.steps == Steps()

    def implementations(self) -> set[str]:
        """All that its fits load, which with what those import is the code that they depend on."""
        parts = list(self.parts())
        stepped = any(part.steps != Steps() or any(part.steps.owns(key, False) for key in part.tune) for part in parts)
        shared = [TUNED] * any(part.tune for part in parts) + [STEPPED] * stepped
        return {*shared, *(kind_of(part.type).implementation for part in parts)}

    def with_values(self, values: Mapping[str, Any], place: str = "tune") -> "Recipe":
        """Untuned, with these values. A key names a step, or one of the kind's settings, or else one of `params`."""
        settings, steps = dict(self.settings), self.steps
        # A new `select` needs its amount before its `by`.
        for key, value in sorted(values.items(), key=lambda item: item[0] == "select.by"):
            if self.steps.owns(key, "params" in settings):
                steps = steps.with_value(key, value, place)
            elif key in settings or "params" not in settings:
                settings[key] = value
            else:
                settings["params"] = settings["params"] | {key: value}
        settings = own_settings(checked(kind_of(self.type), settings, place))
        return self.model_copy(update={"settings": settings, "steps": steps, "tune": {}})

    def misfit(self, classes: int) -> str | None:
        """Why its steps, given or tuned, make no sense on a target of so many classes; 0 for regression."""
        tuned = {
            key.partition(".")[0]: values
            for key, values in self.tune.items()
            if self.steps.owns(key, "params" in self.settings) and (isinstance(values, Range) or any(values))
        }
        return self.steps.model_copy(update=tuned).misfit(classes)

    def parts(self) -> Iterator["Recipe"]:
        """Itself, and every model inside it."""
        yield self
        for part in (*self.members, *([self.final] if self.final else [])):
            yield from part.parts()

    def seconds(self, shape: Shape) -> float:
        """A rough cost of one fit with its predictions, from the table's size and the settings alone."""
        if self.columns is not None:
            share = len(self.columns) / shape.features
            shape = replace(shape, features=shape.features * share, width=shape.width * share)
        fits, choosing = 1.0, 0.0
        if self.steps.select is not None:
            share, choosing = self.steps.select.count(shape.features) / shape.features, 3e-8 * shape.rows * shape.width
            shape = replace(shape, features=shape.features * share, width=shape.width * share)
        if self.steps.balance == "smote":
            shape = replace(shape, rows=2 * shape.rows)
        if self.tuning is not None:
            fits += self.tuning.fits(self.tune, self.kind.size_setting, shape)
        members = sum(member.seconds(shape) - OVERHEAD_SECONDS for member in self.members)
        fits *= 1 + INNER_FOLDS * self.steps.validates
        return fits * (OVERHEAD_SECONDS + choosing + self.kind.seconds(shape, members))


def import_paths(type_name: str, *values: Any) -> set[str]:
    """A model's own import path, if it has one, and those of the objects among these `params` and `tune` values."""
    nested = (each.get("type") for each in _mappings(values))
    return {path for path in (type_name, *nested) if isinstance(path, str) and IMPORT_PATH.fullmatch(path)}


def weighs_positives(*values: Any) -> bool:
    """Whether these `params` and `tune` values give a weight to the positive class."""
    return any(key.endswith("scale_pos_weight") for each in _mappings(values) for key in each)


def _mappings(value: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    for each in value if isinstance(value, list | tuple) else ():
        yield from _mappings(each)


def own_settings(kind: Kind) -> dict[str, Any]:
    """The settings that the kind's implementation takes."""
    return kind.model_dump(exclude=_WIRING)


def recipe(type_name: str, *members: Recipe, **settings: Any) -> Recipe:
    """A recipe with checked settings and the defaults filled in."""
    kind = kind_of(type_name)(**settings)
    return Recipe(type=type_name, settings=own_settings(kind), members=members, steps=kind.steps)
