"""Splits that the data prescribe."""

import numpy as np

from foldwise.errors import StudyError
from foldwise.records.sample import Split
from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.resampling.lazy import Splits, each_once, split_at
from foldwise.resampling.units import study_rows
from foldwise.settings.schemes import Fixed, Given, Sites


def fixed(scheme: Fixed, table: Table, seed: Seed) -> Splits:
    rows = np.arange(len(table))
    return Splits(range(1), lambda _: split_at(0, 0, rows, rows >= len(table) - table.held_out))


def given(scheme: Given, table: Table, seed: Seed) -> Splits:
    return _by_code(table, table.aside[scheme.column])


def sites(scheme: Sites, table: Table, seed: Seed) -> Splits:
    """Fold j tests the site `Summary.sites[j]`."""
    assert table.site is not None
    return _by_code(table, table.site.codes)


def _by_code(table: Table, codes: np.ndarray) -> Splits:
    rows = study_rows(table)
    names, folds = np.unique(codes[rows], return_inverse=True)
    groups = rows if table.groups is None else table.groups[rows]

    def make(fold: int) -> Split:
        tested = folds == fold
        # The folds may part a row from its copy, which must then stay out of the fit.
        if not len(apart := rows[~np.isin(groups, groups[tested])]):
            raise StudyError("every group has a row among the test rows, so none is left to train on. Change `group`.")
        return Split(0, fold, each_once(apart), rows[tested])

    return Splits(range(len(names)), make)
