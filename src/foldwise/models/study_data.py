"""Which of a study's datasets an estimator's X is, and so which of its columns the study used."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.auditing.screening import screen_columns
from foldwise.datasets.features import Feature, Features
from foldwise.datasets.prepare import Prepared, read_dataset
from foldwise.datasets.reading.column_names import find, listing, select
from foldwise.datasets.reading.dataframes import required_cells
from foldwise.datasets.reading.sheet import Sheet, warning
from foldwise.datasets.roles import assign_roles
from foldwise.datasets.typing.variables import ColumnParser
from foldwise.errors import StudyError, suggest
from foldwise.models.inputs import Names, RowFacts, as_numbers
from foldwise.records.table import Table
from foldwise.settings.datasets import DatasetSettings, Finding, Request
from foldwise.settings.requests import TWIN, aside_columns, files_of, table_requests
from foldwise.settings.study import Study


@dataclass(frozen=True, eq=False)
class StudyDataset:
    name: str
    settings: DatasetSettings
    prepared: Prepared
    leaks: tuple[str, ...] = ()
    """The suspected leaks that were left out without the user's asking."""

    def names_of_array(self, width: int) -> Names | None:
        """The names of an array's columns, if it is as wide as the table, with or without what was left out."""
        every = tuple(name for name in self.prepared.columns if name != self.prepared.summary.target)
        used = set(self.prepared.features.needed)
        return next((names for names in (every, tuple(filter(used.__contains__, every))) if len(names) == width), None)

    def findings(self) -> list[Finding]:
        message = (
            f"Left out {listing(self.leaks)}, which the study suspects of leaking the target, as in its run "
            f"'{self.name}{TWIN}'. Say dataset='{self.name}{TWIN}' to agree, or dataset='{self.name}' to use them."
        )
        return [warning(message)] if self.leaks else []

    def with_its_columns(self, given: RowFacts, frame: pd.DataFrame, names: Names) -> RowFacts:
        """Groups, times and weights that `fit` was not given come from X, where it has the study's column."""
        summary = self.prepared.summary

        def column(name: str | None, otherwise: Any) -> Any:
            found = otherwise is None and name is not None and find(name, names)
            return frame.iloc[:, names.index(found)] if found else otherwise

        weights = None if given.sample_weight is not None else column(summary.weights, None)
        return RowFacts(
            given.sample_weight,
            column(summary.group, given.groups),
            column(summary.time, given.time),
            None if weights is None else as_numbers(weights, "weights", self.settings),
        )

    def completed(self, table: Table, given: RowFacts) -> Table:
        """With what X does not tell, but the study knows of these rows: their copies, groups, times and weights."""
        if given.case_weights is not None and not (given.case_weights > 0).all():
            raise StudyError(f"X has no weight, or a negative one, in some rows of '{self.prepared.summary.weights}'.")
        own, table = self.prepared.table, replace(table, weights=given.case_weights)
        if np.array_equal(table.x, own.x[: len(own) - own.held_out], equal_nan=True):
            wanted = {"groups": given.groups, "time": given.time, "weights": given.sample_weight}
            known = [name for name, value in wanted.items() if value is None and getattr(own, name) is not None]
            return replace(table, **{name: getattr(own, name)[: len(table)] for name in known})
        if table.groups is not None or own.groups is None:
            return table
        group_of = dict(zip(_row_keys(own), own.groups.tolist(), strict=True))
        groups = [group_of.setdefault(key, len(own) + row) for row, key in enumerate(_row_keys(table))]
        return replace(table, groups=np.array(groups))

    def share_among(self, names: Names) -> float:
        """Of the columns that its features are read from."""
        needed, present = {each.column for each in self.prepared.features.features}, set(names)
        found = len(needed & present)
        spare = sorted(present - needed)
        found += sum(find(name, spare) is not None for name in sorted(needed - present)[: min(len(spare), 100)])
        return found / len(needed)


def study_datasets(study: Study, wanted: str | None) -> Iterator[StudyDataset]:
    """The one that is `wanted`, or else all whose files are here, each without its suspected leaks."""
    if wanted is not None:
        requests = table_requests(study)
        if (name := wanted if wanted in requests else wanted.removesuffix(TWIN)) not in requests:
            raise StudyError(f"dataset: the study has none called '{wanted}'. {suggest(wanted, requests)}")
        entry, request = requests[name]
        yield StudyDataset(wanted, study.datasets[entry], _read(request, without_suspects=name != wanted))
        return
    try:
        requests = table_requests(study)
    except StudyError:  # a pattern that matches no file here
        return
    for name, (entry, request) in requests.items():
        if all(path.is_file() for path in files_of(request)):
            summary = _read(request, without_suspects=False).summary
            leaks = tuple(summary.suspects) if len(summary.suspects) < len(summary.features) else ()
            yield StudyDataset(name, study.datasets[entry], _read(request, bool(leaks)), leaks)


def dataset_of(study: Study, wanted: str | None, names: Names | None, width: int) -> StudyDataset | None:
    """The dataset that has X's columns, by their `names` or else by their number. None where X is other data."""
    datasets = list(study_datasets(study, wanted))
    if names is None:
        fitting = [each for each in datasets if each.names_of_array(width)]
        if wanted is not None and not fitting:
            raise StudyError(f"X has {width:,} columns, which are not those of '{wanted}'. Give a DataFrame.")
    else:
        shares = [each.share_among(names) for each in datasets]
        best = max(shares, default=0)
        fitting = [each for each, share in zip(datasets, shares, strict=True) if share == best and (best or wanted)]
    if len({(*each.prepared.features.needed, each.settings.model_dump_json()) for each in fitting}) > 1:
        found = [each.name for each in fitting]
        raise StudyError(
            f"X may be any of the study's datasets {listing(found)}. Say which, as in dataset='{found[0]}'."
        )
    return fitting[0] if fitting else None


def audited_features(
    frame: pd.DataFrame, names: Names, study: Study, settings: DatasetSettings
) -> tuple[Features, list[Finding]]:
    """The features that a study with these settings would find in X, which need not hold every column they name."""
    aside = aside_columns(study)
    scores, keep = _matching(aside["score_columns"], names), _matching(settings.keep, names)
    roles = [settings.time, settings.group, settings.site, settings.weights, *settings.drop]
    hidden = _matching([settings.target, *aside["fold_columns"]], names) | (_matching(roles, names) - keep)
    cells = {
        name: required_cells(frame.iloc[:, j], name)
        for j, name in enumerate(names)
        if name in scores or name not in hidden
    }
    request = Request(
        **settings.model_dump(include={"missing", "decimal", "dates"}),
        group="none",
        keep=tuple(keep & cells.keys()),
        categorical=tuple(_matching(settings.categorical, names) & cells.keys()),
        score_columns=tuple(scores),
    )
    sheet = Sheet("X", "DataFrame", dict(cells))
    parser = ColumnParser(sheet, request)
    chosen = screen_columns(sheet, assign_roles(sheet, "", request), parser)
    target = _matching([settings.target], names)
    places = {name: j for j, name in enumerate(name for name in names if name not in target)}
    features = tuple(Feature.of(each, places[each.column], cells[each.column].type) for each in chosen.features)
    read_aside = tuple(Feature(name, source=find(name, names)) for name in aside["score_columns"] if find(name, names))
    return Features(features, read_aside, request.missing, parser.decimal), chosen.findings


def _row_keys(table: Table) -> list[bytes]:
    return [row.tobytes() for row in np.ascontiguousarray(np.where(np.isnan(table.x), np.inf, table.x))]


def _matching(patterns: Iterable[Any], names: Names) -> set[str]:
    found: set[str] = set()
    for pattern in patterns:
        with suppress(StudyError):
            found |= select([pattern], names, "X", "drop") if isinstance(pattern, str) else set()
    return found


def _read(request: Request, without_suspects: bool) -> Prepared:
    request = request.model_copy(update={"without_suspects": without_suspects})
    states = tuple((path.stat().st_mtime_ns, path.stat().st_size) for path in files_of(request) if path.exists())
    return _read_once(request.model_dump_json(), states)


@lru_cache(maxsize=4)
def _read_once(request: str, states: tuple[Any, ...]) -> Prepared:
    """A search or a cross-validation fits one estimator many times."""
    return read_dataset(Request.model_validate_json(request))
