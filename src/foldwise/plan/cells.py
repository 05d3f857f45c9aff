"""Cells, the blocks that they are stored in, and their cache keys."""

from collections.abc import Mapping
from typing import Any

from foldwise.plan import effort
from foldwise.plan.records import Cell, Code, Stored
from foldwise.plan.survey import Dataset
from foldwise.settings.analyses import ANALYSES
from foldwise.settings.kind import Shape
from foldwise.settings.models import Recipe, import_paths
from foldwise.settings.outline import SchemeOutline
from foldwise.settings.schemes import SCHEMES
from foldwise.store.keys import key_of

FITTING = "foldwise.jobs.fit"
"""With what it imports, the code behind every block: the splits, the fitting loop and the file format."""
ANALYSIS_FITS = 5


def code_of(recipe: Recipe, scheme: str, analysis: str | None, user_code: Mapping[str, str]) -> Code:
    parts = list(recipe.parts())
    modules = {FITTING, SCHEMES[scheme].implementation, *recipe.implementations()}
    modules |= {ANALYSES[analysis].implementation} if analysis else set()
    paths = {path for part in parts for path in import_paths(part.type, part.settings, part.tune)}
    code = Code(modules=tuple(sorted(modules)), import_paths=tuple(sorted(paths)))
    return code.model_copy(update={"key": code.current(user_code)})


def shape_of(dataset: Dataset) -> Shape:
    summary = dataset.facts.summary
    return Shape(summary.rows, len(summary.features), dataset.facts.width, len(summary.classes) or 1)


class Cells:
    """The distinct cells of a study, gathered as its models ask for them."""

    def __init__(self, seed: int, user_code: Mapping[str, str]) -> None:
        self.seed = seed
        self.user_code = user_code
        self.by_key: dict[str, Cell] = {}

    def predictions(self, dataset: Dataset, scheme: SchemeOutline, splits: int, recipe: Recipe) -> Stored:
        # A rule's loss on the training rows, which the bootstrap and jackknife need, is not in its members' blocks.
        if recipe.combines_stored and not SCHEMES[scheme.type].needs_full_fit:
            members = tuple(self.predictions(dataset, scheme, splits, member) for member in recipe.members)
            return Stored(rule=recipe, members=members)
        seconds = recipe.seconds(shape_of(dataset))
        bounds = effort.block_bounds(splits + SCHEMES[scheme.type].needs_full_fit, seconds)
        return self._add(dataset, scheme, recipe, bounds, seconds, None, {})

    def analysis(
        self, dataset: Dataset, scheme: SchemeOutline, splits: int, recipe: Recipe, name: str, settings: dict[str, Any]
    ) -> Stored:
        seconds = ANALYSIS_FITS * recipe.seconds(shape_of(dataset))
        own = {key: value for key, value in settings.items() if key != "splits"}
        return self._add(dataset, scheme, recipe, [(0, min(splits, settings["splits"]))], seconds, name, own)

    def _add(
        self,
        dataset: Dataset,
        scheme: SchemeOutline,
        recipe: Recipe,
        bounds: list[tuple[int, int]],
        seconds: float,
        analysis: str | None,
        analysis_settings: dict[str, Any],
    ) -> Stored:
        identity: dict[str, Any] = {
            "scheme": scheme.type,
            "scheme_settings": scheme.settings,
            "seed": self.seed,
            "analysis": analysis,
            "analysis_settings": analysis_settings,
        }
        code = code_of(recipe, scheme.type, analysis, self.user_code)
        data = dataset.facts.all_rows if scheme.declared.tests_outside else dataset.facts.study_rows
        named = [settings.get("column") for settings in (scheme.settings, *(p.settings for p in recipe.parts()))]
        aside = [dataset.facts.aside[column] for column in named if column is not None]
        key = key_of(identity, code.key, data, aside, recipe.model_dump(mode="json"))
        cell = Cell(
            key=key,
            table=dataset.key,
            recipe=recipe,
            code=code,
            bounds=tuple(bounds),
            seconds=seconds,
            megabytes=effort.megabytes(shape_of(dataset)),
            **identity,
        )
        return Stored(key=key, bounds=self.by_key.setdefault(key, cell).bounds)
