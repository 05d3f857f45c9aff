"""Turns a recipe into a learner. Implementations load on first use, so that a fit imports only what it runs."""

from pkgutil import resolve_name
from typing import Any

from foldwise.models.positive import PositiveSecond
from foldwise.models.views import OnColumns
from foldwise.records.learner import Learner
from foldwise.settings.models import STEPPED, TUNED, Recipe, kind_of, weighs_positives
from foldwise.settings.steps import Steps


def build(recipe: Recipe) -> Learner:
    if recipe.columns is not None:
        return OnColumns(build(recipe.model_copy(update={"columns": None})), recipe.columns)
    if recipe.tune:
        return resolve_name(TUNED)(recipe)
    learner = resolve_name(kind_of(recipe.type).implementation)(**recipe.settings, **_wiring(recipe))
    if recipe.positive is not None and weighs_positives(recipe.settings):
        learner = PositiveSecond(learner, recipe.positive)
    return learner if recipe.steps == Steps() else resolve_name(STEPPED)(learner, recipe)


def _wiring(recipe: Recipe) -> dict[str, Any]:
    """What an implementation takes beside its own settings."""
    members = tuple(map(build, recipe.members))
    offered = {
        "learner": members[0] if members else None,
        "members": members,
        "recipes": recipe.members,
        "final": None if recipe.final is None else build(recipe.final),
        "path": recipe.type,
        "positive": recipe.positive,
    }
    return {name: offered[name] for name in kind_of(recipe.type).takes}
