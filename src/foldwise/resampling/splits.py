"""The splits of a dataset and scheme, which all models share."""

from collections.abc import Sequence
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
    if not scheme.needs_full_fit:
        return splits
    rows = study_rows(table)
    full = Split(FULL_FIT, FULL_FIT, each_once(rows), rows)
    return Splits(range(len(splits) + 1), lambda index: splits[index] if index < len(splits) else full)
