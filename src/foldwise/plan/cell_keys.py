"""Cells, the blocks that they are stored in, and their cache keys."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from math import ceil, log2
from typing import Any

from foldwise.plan.records import Block, Cell, Code, Stored
from foldwise.plan.survey import Dataset
from foldwise.settings.analyses import ANALYSES, Analysis
from foldwise.settings.kind import Kind, Shape
from foldwise.settings.models import Recipe, import_paths
from foldwise.settings.outline import Judging, SchemeOutline
from foldwise.settings.schemes import SCHEMES, Sites
from foldwise.store import layout
from foldwise.store.keys import key_of

ANALYSIS_FITS = 5
BLOCK_SECONDS = 1.0
MANY_BLOCKS = 64
LONG_BLOCK_SECONDS = 300.0


def megabytes(shape: Shape) -> int:
    """The interpreters and libraries, and a few copies of the encoded table."""
    return 1500 + ceil(shape.rows * (4 * shape.width + 8 * shape.outputs) * 8 / 1e6)


def block_bounds(splits: int, seconds_each: float) -> list[tuple[int, int]]:
    """Ranges of a cell's splits: a power of two of them, so that they share out evenly over cores."""
    total = splits * seconds_each
    wanted = min(total / BLOCK_SECONDS, max(MANY_BLOCKS, total / LONG_BLOCK_SECONDS))
    count = min(splits, 2 ** ceil(log2(max(wanted, 1))))
    return [(splits * index // count, splits * (index + 1) // count) for index in range(count)]


def shape_of(dataset: Dataset) -> Shape:
    facts, summary = dataset.facts, dataset.facts.summary
    return Shape(summary.rows, len(summary.features), facts.width, len(summary.classes) or 1, facts.bins)


@dataclass(frozen=True)
class Address:
    """Where in a study a cell is asked for."""

    dataset: Dataset
    scheme: SchemeOutline
    splits: int
    model: str
    settings: Kind


class Cells:
    """The distinct cells of a study. Each is kept under the name of the first model that asks for it."""

    def __init__(self, folder: layout.StudyFolder, seed: int, fitting: str, user_code: Mapping[str, str]) -> None:
        """`fitting` is the module that, with what it imports, is behind every block."""
        self.folder, self.seed, self.fitting, self.user_code = folder, seed, fitting, user_code
        self.by_key: dict[str, Cell] = {}
        self._codes: dict[tuple[str, str, str | None], Code] = {}

    def predictions(self, place: Address, recipe: Recipe) -> Stored:
        needs_full_fit = place.scheme.declared.needs_full_fit
        # A rule's loss on the training rows, which the bootstrap and jackknife need, is not in its members' blocks.
        if recipe.combines_stored and not needs_full_fit:
            return Stored(rule=recipe, members=tuple(self.predictions(place, member) for member in recipe.members))
        seconds = recipe.seconds(shape_of(place.dataset))
        return self._add(place, recipe, block_bounds(place.splits + needs_full_fit, seconds), seconds, None, {})

    def analysis(self, place: Address, recipe: Recipe, name: str, analysis: Analysis, judging: Judging) -> Stored:
        """Its blocks are ranges of its rounds, or else one block of its splits."""
        splits, seconds = min(place.splits, analysis.splits), recipe.seconds(shape_of(place.dataset))
        arguments = analysis.arguments(judging) | {"splits": splits}
        if analysis.rounds is None:
            return self._add(place, recipe, [(0, splits)], ANALYSIS_FITS * seconds, name, arguments)
        bounds = block_bounds(analysis.rounds, splits * seconds)
        return self._add(place, recipe, bounds, splits * seconds, name, arguments | {"rounds": analysis.rounds})

    def spare(self, place: Address, recipe: Recipe, name: str, analysis: Analysis, judging: Judging) -> Cell:
        """An analysis of one block that is not among the study's cells, and is kept with the spare results."""
        aside = copy(self)
        aside.by_key = {}
        aside.analysis(place, recipe, name, analysis, judging)
        (cell,) = aside.by_key.values()
        (block,) = cell.blocks
        return cell.model_copy(update={"blocks": (block._replace(path=layout.SPARE / block.path.name),)})

    def _add(
        self,
        place: Address,
        recipe: Recipe,
        bounds: list[tuple[int, int]],
        seconds: float,
        analysis: str | None,
        analysis_settings: dict[str, Any],
    ) -> Stored:
        dataset, scheme = place.dataset, place.scheme
        identity: dict[str, Any] = {
            "scheme": scheme.type,
            "scheme_settings": scheme.settings,
            "seed": self.seed,
            "analysis": analysis,
            "analysis_settings": analysis_settings,
        }
        code = self._code(recipe, scheme.type, analysis)
        data = dataset.facts.all_rows if scheme.declared.tests_outside else dataset.facts.study_rows
        named = [settings.get("column") for settings in (scheme.settings, *(p.settings for p in recipe.parts()))]
        aside = [dataset.facts.aside[column] for column in named if column is not None]
        aside += [dataset.facts.sites] * isinstance(scheme.declared, Sites)
        aside += [dataset.facts.frame] * any(part.settings.get("input") == "frame" for part in recipe.parts())
        key = key_of(identity, code.key, data, aside, recipe.model_dump(mode="json"))
        if key not in self.by_key:
            home = self.folder.cell(dataset.name, scheme.name, place.model, analysis)
            suffix = "json" if analysis else "parquet"
            self.by_key[key] = Cell(
                key=key,
                dataset=dataset.name,
                table=layout.table(dataset.key),
                recipe=recipe,
                code=code,
                blocks=tuple(Block(start, stop, home / f"{key}.{start}-{stop}.{suffix}") for start, stop in bounds),
                seconds=seconds,
                megabytes=megabytes(shape_of(dataset)),
                asked_megabytes=place.settings.memory,
                asked_minutes=place.settings.minutes,
                **identity,
            )
        return Stored(blocks=tuple(block.path for block in self.by_key[key].blocks))

    def _code(self, recipe: Recipe, scheme: str, analysis: str | None) -> Code:
        if (asked := (recipe.model_dump_json(), scheme, analysis)) not in self._codes:
            modules = {self.fitting, SCHEMES[scheme].implementation, *recipe.implementations()}
            modules |= {ANALYSES[analysis].implementation} if analysis else set()
            paths = {path for part in recipe.parts() for path in import_paths(part.type, part.settings, part.tune)}
            code = Code(modules=tuple(sorted(modules)), import_paths=tuple(sorted(paths)))
            self._codes[asked] = code.model_copy(update={"key": code.current(self.user_code)})
        return self._codes[asked]
