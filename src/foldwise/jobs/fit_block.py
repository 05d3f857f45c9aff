"""Fitting one block of a cell."""

import signal
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name

from foldwise.errors import StudyError
from foldwise.jobs.own_code import admit, watched
from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.plan.records import Block, Cell
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample, Split
from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.resampling.splits import make_splits
from foldwise.settings.analyses import ANALYSES
from foldwise.settings.schemes import SCHEMES
from foldwise.store.columnar import read_table, write_predictions
from foldwise.store.files import write_json
from foldwise.store.user_code import user_code

SMALL_BYTES = 500_000
_small_table, _large_table = lru_cache(16)(read_table), lru_cache(1)(read_table)


def fit_block(cell: Cell, block: Block, folder: Path, timeout: float | None) -> None:
    _check_code(cell, {path: admit(path, folder)[0] for path in cell.code.import_paths})
    table = _cached_table(cell.table)
    scheme = SCHEMES[cell.scheme](**cell.scheme_settings)
    splits = make_splits(scheme, table, cell.seed)
    with watched(cell.code.import_paths, cell.recipe.model_dump_json(), folder) as conditions:
        learner = build(cell.recipe)
        try:
            if cell.analysis is None:
                own = _each_in_time(splits[block.start : block.stop], timeout)
                result = fit_splits(learner, table, own, cell.seed, scheme.needs_full_fit)
            else:
                analyse = resolve_name(ANALYSES[cell.analysis].implementation)
                arguments = dict(cell.analysis_settings)
                tested = [split for split in splits[: arguments.pop("splits")] if split.is_scored]
                if "rounds" in arguments:
                    arguments["rounds"] = range(block.start, block.stop)
                result = analyse(_InTime(learner, timeout), table, tested, cell.seed, **arguments)
        finally:
            _set_alarm(None)
    _check_code(cell, {path: user_code(path, folder)[0] for path in cell.code.import_paths})
    if cell.analysis is None:
        write_predictions(block.path, result, table, conditions)
    else:
        write_json(block.path, result, conditions)


def _cached_table(path: Path) -> Table:
    """Jobs come in any order, so a worker keeps its small tables, but only the last large one."""
    return (_small_table if path.stat().st_size < SMALL_BYTES else _large_table)(path)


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
