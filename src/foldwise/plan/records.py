"""The parts of a plan that are frozen as JSON for the jobs."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from foldwise.settings.base import Settings
from foldwise.settings.datasets import Summary
from foldwise.settings.models import Recipe
from foldwise.settings.outline import DatasetOutline, Outline, SchemeOutline
from foldwise.store import layout
from foldwise.store.files import is_whole
from foldwise.store.keys import code_key, imported_by, key_of, package_key


class Facts(Settings):
    """What is cached beside a table."""

    summary: Summary
    study_rows: str
    """A hash of the table without its outside test rows."""
    all_rows: str
    aside: dict[str, str]
    """A hash of each column of scores or folds, which matters only to the cells that name it."""
    width: int
    """Columns once categories are one-hot."""
    moments: int = 0
    """Distinct times at which a group, or a row, starts."""
    fold_faults: dict[str, str]
    """Why a column cannot give folds."""


class Code(Settings):
    """The code that a cell's result depends on."""

    modules: tuple[str, ...]
    """Foldwise's own, which bring along all that they import."""
    import_paths: tuple[str, ...]
    key: str = ""
    """What `current` gave when the cell was planned."""

    def current(self, user_code: Mapping[str, str]) -> str:
        return key_of(code_key(*self.modules), [user_code[path] for path in self.import_paths])

    @property
    def uses_kernels(self) -> bool:
        return "foldwise.trees.kernels.location" in imported_by(*self.modules)


class Cell(Settings):
    """A model's fits on a dataset under a scheme, or one analysis of them. It holds no name that a user chose."""

    key: str
    table: str
    recipe: Recipe
    scheme: str
    scheme_settings: dict[str, Any]
    seed: int
    analysis: str | None = None
    analysis_settings: dict[str, Any]
    code: Code
    bounds: tuple[tuple[int, int], ...]
    """The range of splits in each block."""
    seconds: float
    """The estimated cost of one split."""
    megabytes: int

    def blocks(self) -> list[Path]:
        return [layout.block(self.key, *bounds) for bounds in self.bounds]


class Stored(Settings):
    """Where a model's predictions come from: one cell's blocks, or a fixed rule over its members' predictions."""

    key: str | None = None
    bounds: tuple[tuple[int, int], ...] = ()
    rule: Recipe | None = None
    members: tuple["Stored", ...] = ()

    def blocks(self) -> Iterator[tuple[str, Path]]:
        """Each block that it reads, after its cell's key."""
        if self.key is not None:
            yield from ((self.key, layout.block(self.key, *bounds)) for bounds in self.bounds)
        for member in self.members:
            yield from member.blocks()


class PanelPlan(Settings):
    """One dataset under one scheme."""

    dataset: DatasetOutline
    scheme: SchemeOutline
    table: str
    models: dict[str, Stored]
    analyses: tuple[tuple[str, str, Stored], ...]
    """Each analysis's name, model and block."""
    key: str = ""
    """A hash of all that its tables depend on."""

    def sources(self) -> Iterator[tuple[str, str | None, Stored]]:
        """Each model with its predictions, and then with each analysis's name and result."""
        yield from ((model, None, stored) for model, stored in self.models.items())
        yield from ((model, analysis, stored) for analysis, model, stored in self.analyses)

    def lacking(self) -> list[str]:
        """The keys of its cells that are not stored whole."""
        return sorted({key for *_, stored in self.sources() for key, path in stored.blocks() if not is_whole(path)})

    def keys(self, outline: Outline, lacking: list[str]) -> tuple[str, str]:
        """The keys of its tables and of its figures, where these cells failed."""
        tables = key_of(self.key, lacking)
        looks = outline.model_dump_json(include={"figures", "models", "schemes"}), self.dataset.model_dump_json()
        return tables, key_of(tables, looks, package_key("foldwise.report"))
