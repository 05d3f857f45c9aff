"""The tables of a study, looked up by dataset and scheme."""

from collections.abc import Mapping
from functools import cached_property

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

    def table(self, name: str) -> pd.DataFrame:
        """A table with all its declared columns, empty if it is absent."""
        if name not in self._whole:
            table = self._tables.get(name, pd.DataFrame())
            self._whole[name] = table.reindex(columns=list(dict.fromkeys([*COLUMNS.get(name, ()), *table.columns])))
        return self._whole[name]

    def rows(self, name: str, dataset: str, scheme: str) -> pd.DataFrame:
        table = self.table(name)
        if name not in self._places:
            self._places[name] = table.groupby(["dataset", "scheme"]).indices if len(table) else {}
        return table.take(self._places[name].get((dataset, scheme), []))

    @cached_property
    def datasets(self) -> list[DatasetOutline]:
        """Those with a section of their own: all but a generator's repeated draws."""
        return [dataset for dataset in self.outline.datasets if dataset.family is None]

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
        return problems[problems["kind"] == kind].fillna("")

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
