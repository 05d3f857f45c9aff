"""Fitting one block of a cell."""

import signal
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from foldwise.errors import StudyError
from foldwise.jobs.own_code import admit
from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.plan.records import Cell
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample, Split
from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.resampling.splits import make_splits
from foldwise.settings.analyses import ANALYSES
from foldwise.settings.schemes import SCHEMES
from foldwise.store import layout
from foldwise.store.arrays import read_table, write_predictions
from foldwise.store.files import write_json
from foldwise.store.user_code import user_code


def fit_block(planned: dict[str, Any], start: int, stop: int, folder: str, timeout: float | None) -> None:
    cell = Cell.model_validate(planned)
    _check_code(cell, {path: admit(path, folder) for path in cell.code.import_paths})
    learner, table = build(cell.recipe), cached_table(cell.table)
    if cell.code.uses_kernels:
        resolve_name("foldwise.trees.kernels.warm:warm")()  # so that loading them counts as no fit's time
    scheme = SCHEMES[cell.scheme](**cell.scheme_settings)
    splits = make_splits(scheme, table, cell.seed)[start:stop]
    try:
        if cell.analysis is None:
            result = fit_splits(learner, table, _each_in_time(splits, timeout), cell.seed, scheme.needs_full_fit)
        else:
            analyse = resolve_name(ANALYSES[cell.analysis].implementation)
            tested = [split for split in splits if split.is_scored]
            result = analyse(_InTime(learner, timeout), table, tested, cell.seed, **cell.analysis_settings)
    finally:
        _set_alarm(None)
    _check_code(cell, {path: user_code(path, Path(folder))[0] for path in cell.code.import_paths})
    (write_predictions if cell.analysis is None else write_json)(layout.block(cell.key, start, stop), result)


@lru_cache(maxsize=1)
def cached_table(key: str) -> Table:
    return read_table(layout.table(key))


def _check_code(cell: Cell, user_code: dict[str, str]) -> None:
    if cell.code.current(user_code) != cell.code.key:
        raise StudyError("its code or a library changed after the run began; run the study again")


def _set_alarm(seconds: float | None) -> None:
    """The signal has no handler, so it ends this process even inside compiled code."""
    signal.setitimer(signal.ITIMER_REAL, seconds or 0)


def _each_in_time(splits: Iterable[Split], seconds: float | None) -> Iterator[Split]:
    for split in splits:
        _set_alarm(seconds)
        yield split


@dataclass(frozen=True)
class _InTime:
    """An analysis may predict many times from one fit, so only its fits are held to the time limit."""

    learner: Learner
    seconds: float | None

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        _set_alarm(self.seconds)
        model = self.learner.fit(table, sample, seed)
        _set_alarm(None)
        return model
