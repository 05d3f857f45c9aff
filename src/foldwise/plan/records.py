"""The parts of a plan that its jobs are handed."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from foldwise.settings.base import Settings
from foldwise.settings.datasets import Summary
from foldwise.settings.models import Recipe
from foldwise.settings.outline import DatasetOutline, Outline, Problem, SchemeOutline
from foldwise.store.keys import code_key, imported_by, key_of


class Facts(Settings):
    """What is cached beside a table."""

    summary: Summary
    study_rows: str
    """A hash of the table without its outside test rows."""
    all_rows: str
    aside: dict[str, str]
    """A hash of each column of scores or folds, which matters only to the cells that name it."""
    sites: str = ""
    """A hash of each row's site, which matters only to the scheme that leaves them out."""
    frame: str = ""
    """A hash of the order and the pandas types of the columns, which matter only to a model that gets the frame."""
    width: int
    """Columns once categories are one-hot."""
    bins: float
    """The distinct values of a feature, up to 256, on average."""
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


class Block(NamedTuple):
    """A range of one cell's splits, and the file that holds its results."""

    start: int
    stop: int
    path: Path


class Cell(Settings):
    """A model's fits on a dataset under a scheme, or one analysis of them."""

    key: str
    """A hash of all that its results depend on, which is no name that a user chose."""
    dataset: str
    table: Path
    recipe: Recipe
    scheme: str
    scheme_settings: dict[str, Any]
    seed: int
    analysis: str | None = None
    analysis_settings: dict[str, Any]
    code: Code
    blocks: tuple[Block, ...]
    seconds: float
    """The estimated cost of one split."""
    megabytes: int
    asked_megabytes: float | None = None
    """The model's `memory`."""
    asked_minutes: float | None = None


class Stored(Settings):
    """Where a model's results come from: one cell's blocks, or a fixed rule over its members' predictions."""

    blocks: tuple[Path, ...] = ()
    rule: Recipe | None = None
    members: tuple["Stored", ...] = ()

    def files(self) -> Iterator[Path]:
        yield from self.blocks
        for member in self.members:
            yield from member.files()

    def identity(self) -> Any:
        """What it holds, wherever that is kept."""
        rule = self.rule and self.rule.model_dump(mode="json")
        return [path.name for path in self.blocks], rule, [member.identity() for member in self.members]


class PlannedPanel(Settings):
    """One dataset under one scheme."""

    dataset: DatasetOutline
    scheme: SchemeOutline
    table: Path
    models: dict[str, Stored]
    analyses: tuple[tuple[str, str, Stored], ...]
    """Each analysis's name, model and results."""
    evaluation: Path
    """The file of its tables."""
    drawings: tuple[Path, ...] = ()
    """The lists of its figures, one for each job that they are dealt to. The draws of a generator have none."""
    explaining: tuple[tuple[str, Cell], ...] = ()
    """Each model's cells that may explain the recommendation. The graph has no job for them, as few are needed."""
    explanation: Path | None = None
    """The file of their tables."""

    def sources(self) -> Iterator[tuple[str, str | None, Stored]]:
        """Each model with its predictions, and then with each analysis's name and results."""
        yield from ((model, None, stored) for model, stored in self.models.items())
        yield from ((model, analysis, stored) for analysis, model, stored in self.analyses)

    def files(self) -> list[Path]:
        """The blocks that it reads."""
        return list(dict.fromkeys(path for *_, stored in self.sources() for path in stored.files()))


class ReportOrder(Settings):
    """What the report is made from. Its file is an input of the report, so that a changed plan writes it again."""

    key: str
    outline: Outline
    problems: tuple[Problem, ...]
    panels: tuple[tuple[str, str, Path, Path | None, tuple[Path, ...]], ...]
    """Each one's dataset, scheme, evaluation, explanation and drawings."""
    ordered_at: float
    """Snakemake passes over a newer input whose content is the same."""


class Publication(Settings):
    """The record of a written report."""

    key: str
    files: dict[str, str]
    """The hash of each file that it wrote."""
    figures: tuple[str, ...]
    """The cached figure files that it was made from."""
    leaderboard: str
    failures: int
