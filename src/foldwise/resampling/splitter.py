"""The splits of a scikit-learn splitter."""

from typing import Any

import numpy as np

from foldwise.errors import StudyError
from foldwise.records.arrays import Ints
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed, derive
from foldwise.records.table import Table
from foldwise.resampling.lazy import Splits, each_once
from foldwise.resampling.units import study_rows
from foldwise.settings.schemes import Inference, Splitter
from foldwise.store.objects import load_object


def splits(scheme: Splitter, table: Table, seed: Seed) -> Splits:
    """Its test sets as they are. A row whose group or copy is tested stays out of the fit."""
    rows, splitter = study_rows(table), load_object(scheme.splitter)
    if scheme.inference is Inference.FORWARD and table.time is not None:
        rows = rows[np.argsort(table.time[rows], kind="stable")]
    if getattr(splitter, "random_state", 0) is None:
        splitter.random_state = derive(seed, "splitter") % 2**31
    given = _given_splits(splitter, table, rows, _group_labels(table, rows) if scheme.groups == "needed" else None)
    if len(given) != scheme.count(0):
        raise StudyError(f"the splitter made {len(given):,} splits, but its `get_n_splits` says {scheme.count(0):,}.")
    groups = np.arange(len(table)) if table.groups is None else table.groups

    def make(index: int) -> Split:
        train, test = (np.unique(rows[part]) for part in given[index])
        train = train[~np.isin(groups[train], groups[test])]
        if not (len(train) and len(test)):
            raise StudyError(
                f"split {index + 1} of the splitter has no test row, or no training row outside the groups that it "
                "tests. Use a splitter that keeps groups together, such as GroupKFold."
            )
        return Split(*divmod(index, scheme.folds), each_once(train), test)

    return Splits(range(len(given)), make)


def _given_splits(splitter: Any, table: Table, rows: Ints, groups: Any) -> list[tuple[Ints, ...]]:
    given = list(splitter.split(np.zeros((len(rows), 1)), table.y[rows], groups))
    if table.file_rows is not None and (hasattr(splitter, "test_fold") or hasattr(splitter, "cv")):
        # These hold the user's row numbers, which count the rows that have no target too.
        return [tuple(np.flatnonzero(np.isin(table.file_rows[rows], part)) for part in split) for split in given]
    named = max((int(np.max(part, initial=0)) + 1 for split in given for part in split), default=0)
    if named > len(rows):
        raise StudyError(f"the splits name row {named - 1:,}, but the table has {len(rows):,} rows.")
    return given


def _group_labels(table: Table, rows: Ints) -> Any:
    """The groups in the order in which scikit-learn would sort the user's column, since that breaks its ties."""
    assert table.groups is not None
    names = np.array(table.group_names)
    return table.groups[rows] if np.char.isdecimal(names).all() else names[table.groups[rows]]
