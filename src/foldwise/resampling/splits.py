"""The splits of a dataset and scheme, which all models share."""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name

from foldwise.records.sample import FULL_FIT, Split
from foldwise.records.seeds import Seed
from foldwise.records.table import Table
from foldwise.resampling.lazy import Splits, each_once
from foldwise.resampling.units import study_rows
from foldwise.settings.schemes import Scheme


def make_splits(scheme: Scheme, table: Table, seed: Seed) -> Sequence[Split]:
    """The scheme's splits in order of repeat and fold, and then the full fit where the scheme needs one."""
    splits = resolve_name(scheme.implementation)(scheme, table, seed)
    rows = study_rows(table)

    def make(index: int) -> Split:
        split = splits[index] if index < len(splits) else Split(FULL_FIT, FULL_FIT, each_once(rows), rows)
        return replace(split, train=split.train.with_case_weights(table))

    return Splits(range(len(splits) + scheme.needs_full_fit), make)
