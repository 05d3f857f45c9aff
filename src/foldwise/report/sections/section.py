"""A section of the report, and what it is written from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from foldwise.report.display_table import Column, DisplayTable
from foldwise.report.leaderboard import Leaderboard, headline_of, leaderboards
from foldwise.report.names import file_stem
from foldwise.report.results import Results
from foldwise.report.shapes import FigureSpec, Shape
from foldwise.settings.outline import DatasetOutline

Item = str | DisplayTable | FigureSpec | Leaderboard


@dataclass(frozen=True)
class Section:
    key: str
    """Its anchor on the page, which `prose.link` points to."""
    title: str
    items: Sequence[Item]
    """Paragraphs, tables and figures. A leaderboard stands for the look-up of its pairs."""
    is_folded: bool = False

    @property
    def tables(self) -> list[DisplayTable]:
        return [item for item in self.items if isinstance(item, DisplayTable)]

    @property
    def figures(self) -> list[FigureSpec]:
        return [item for item in self.items if isinstance(item, FigureSpec)]


@dataclass(frozen=True)
class View:
    """One dataset under one scheme, judged by one measure."""

    results: Results
    board: Leaderboard

    @classmethod
    def of(cls, results: Results, dataset: DatasetOutline, scheme: str | None = None) -> "View":
        """By the headline measure, and by default under the first scheme."""
        return cls(results, headline_of(leaderboards(results, dataset, scheme or dataset.schemes[0])))

    @property
    def dataset(self) -> DatasetOutline:
        return self.board.dataset

    @property
    def boards(self) -> dict[str, Leaderboard]:
        """Of every measure."""
        return leaderboards(self.results, self.dataset, self.board.scheme.name)

    @property
    def is_headline(self) -> bool:
        return self.board is headline_of(self.boards)

    @property
    def is_first(self) -> bool:
        return self.board.scheme.name == self.dataset.schemes[0]

    @property
    def is_new_evidence(self) -> bool:
        """Whether to save the figures that look much the same under every scheme but an outside test set."""
        return self.is_first or self.board.scheme.type == "fixed"

    def rows(self, table: str) -> pd.DataFrame:
        return self.results.rows(table, self.dataset.name, self.board.scheme.name)

    def records(self, table: str) -> list[Any]:
        return self.results.records(table, self.dataset.name, self.board.scheme.name)

    def in_order(self, models: Iterable[str]) -> list[str]:
        """The distinct models: the one to use, and then the best first."""
        present = dict.fromkeys(models)
        first = [self.board.recommended] if self.board.estimates else []
        return [model for model in dict.fromkeys([*first, *self.board.estimates, *present]) if model in present]

    def table(
        self, table: str, title: str, caption: str, columns: Sequence[Column], kind: str = "", **options: Any
    ) -> DisplayTable:
        """`table` holds its numbers in full. Its LaTeX file starts with that name, or with `kind`."""
        return DisplayTable(table, self._stem(kind or table), title, caption, columns, **options)

    def figure(self, kind: str, title: str, caption: str, shape: Shape, has_files: bool = True) -> FigureSpec:
        return FigureSpec(self._stem(kind), title, caption, shape, has_files and self.is_headline)

    def _stem(self, kind: str) -> str:
        return file_stem(kind, self.dataset.name, self.board.scheme.name)
