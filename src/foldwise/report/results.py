"""The tables of a study, looked up by dataset and scheme."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from foldwise.records.tables import COLUMNS
from foldwise.settings.outline import DatasetOutline, ModelOutline, Outline, SchemeOutline

Tables = Mapping[str, pd.DataFrame]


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
            table = self._tables.get(name, pd.DataFrame())
            # A number that went through JSON is None where it is undefined.
            loose = {str(title): column for title, column in table.items() if column.dtype == object}
            table = table.assign(**{key: each.where(each.notna()).infer_objects() for key, each in loose.items()})
            self._whole[name] = table.reindex(columns=list(dict.fromkeys([*COLUMNS.get(name, ()), *table.columns])))
        return self._whole[name]

    def rows(self, name: str, dataset: str, scheme: str) -> pd.DataFrame:
        """The rows of one dataset, and of one scheme where the table has that column."""
        table = self.table(name)
        if name not in self._places:
            schemes = table.get("scheme", pd.Series("", table.index))
            self._places[name] = table.groupby([table["dataset"], schemes]).indices if len(table) else {}
        return table.take(self._places[name].get((dataset, scheme if "scheme" in table else ""), []))

    def records(self, name: str, dataset: str, scheme: str) -> list[Any]:
        """Those rows as named tuples, which are quicker to read many times."""
        if (key := (name, dataset, scheme)) not in self._records:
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
