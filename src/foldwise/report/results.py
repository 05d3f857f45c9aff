"""The tables of a study, looked up by dataset and scheme."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise.records.tables import COLUMNS
from foldwise.settings.outline import DatasetOutline, ModelOutline, Outline, SchemeOutline
from foldwise.store.columnar import read_frames

Tables = Mapping[str, pd.DataFrame]

LONG = ("comparisons", "mcnemar", "confusion", "curves")
"""The tables that grow with the square of the models, or with a curve's points."""
PANELS = "panels"
"""A large study leaves those on disk. It has this table instead: each dataset and scheme, with its file's path."""


def long_pieces(tables: Tables, name: str) -> Iterator[pd.DataFrame]:
    """A large study's long table, in pieces of a few panels each."""
    paths = list(map(Path, tables[PANELS]["path"]))
    for start in range(0, len(paths), 20):
        found = [frame for path in paths[start : start + 20] for frame in read_frames(path, name.__eq__).values()]
        if found := [frame for frame in found if len(frame)]:
            yield declared(name, pd.concat(found, ignore_index=True))


def declared(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """The table with all its declared columns."""
    # A number that went through JSON is None where it is undefined.
    loose = {str(title): column for title, column in table.items() if column.dtype == object}
    table = table.assign(**{key: each.where(each.notna()).infer_objects() for key, each in loose.items()})
    return table.reindex(columns=list(dict.fromkeys([*COLUMNS.get(name, ()), *table.columns])))


class Results:
    def __init__(self, outline: Outline, tables: Tables) -> None:
        self.outline = outline
        self._tables = tables
        self._whole: dict[str, pd.DataFrame] = {}
        self._places: dict[str, dict] = {}
        self._records: dict[tuple[str, str, str], list[Any]] = {}
        self.leaderboards: dict[tuple[str, str], Any] = {}
        """Kept here by `leaderboard.leaderboards`, since each answer reads those of every scheme."""

    def table(self, name: str) -> pd.DataFrame:
        """A table with all its declared columns, empty if it is absent."""
        if name not in self._whole:
            self._whole[name] = declared(name, self._tables.get(name, pd.DataFrame()))
        return self._whole[name]

    def rows(self, name: str, dataset: str, scheme: str) -> pd.DataFrame:
        """The rows of one dataset, and of one scheme where the table has that column."""
        if name in LONG and PANELS in self._tables:
            found = (read_frames(Path(path), name.__eq__) for path in self.rows(PANELS, dataset, scheme)["path"])
            return declared(name, next(found, {}).get(name, pd.DataFrame()))
        table = self.table(name)
        if name not in self._places:
            schemes = table.get("scheme", pd.Series("", table.index))
            self._places[name] = table.groupby([table["dataset"], schemes]).indices if len(table) else {}
        return table.take(self._places[name].get((dataset, scheme if "scheme" in table else ""), []))

    def records(self, name: str, dataset: str, scheme: str) -> list[Any]:
        """Those rows as named tuples, which are quicker to read many times."""
        if (key := (name, dataset, scheme)) not in self._records:
            if len(self._records) > 200:  # The page has moved on to other datasets.
                self._records.clear()
            self._records[key] = list(self.rows(*key).itertuples(index=False))
        return self._records[key]

    def dataset(self, name: str) -> DatasetOutline:
        return next(dataset for dataset in self.outline.datasets if dataset.name == name)

    @cached_property
    def datasets(self) -> list[DatasetOutline]:
        """Those with an answer of their own: all that were resampled, but a generator's repeated draws."""
        return [dataset for dataset in self.outline.datasets if dataset.family is None and dataset.schemes]

    @cached_property
    def counted(self) -> list[DatasetOutline]:
        """Of those, the ones that the study's answer rests on. A twin stands in for the dataset with the leak."""
        names = {dataset.name for dataset in self.datasets}
        return [dataset for dataset in self.datasets if dataset.twin not in names]

    @cached_property
    def schemes(self) -> dict[str, SchemeOutline]:
        return {scheme.name: scheme for scheme in self.outline.schemes}

    @cached_property
    def models(self) -> dict[str, ModelOutline]:
        return {model.name: model for model in self.outline.models}

    def models_of_type(self, kind: str) -> list[str]:
        return [model.name for model in self.outline.models if model.type == kind]

    def problems(self, kind: str) -> pd.DataFrame:
        problems = self.table("problems")
        return problems[problems["kind"] == kind].astype("str").fillna("")

    @cached_property
    def failures(self) -> list[Any]:
        return list(self.problems("failed").itertuples(index=False))

    @cached_property
    def warnings(self) -> dict[str, list[str]]:
        """Each problem with the data, except the audit's mere notes, with the datasets that have it."""
        levels = {(each.name, f.message): f.level for each in self.outline.datasets for f in each.summary.findings}
        problems = self.problems("data")[["dataset", "message"]].itertuples(index=False, name=None)
        found: dict[str, list[str]] = {}
        for dataset, message in dict.fromkeys([*levels, *problems]):
            if levels.get((dataset, message)) != "note":
                found.setdefault(message, []).append(dataset)
        return found


def text_of(value: object) -> str:
    """A cell of a text column, where a missing value is empty."""
    return "" if pd.isna(value) else str(value)
