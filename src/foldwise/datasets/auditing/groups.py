"""The rows that stay on one side of every split: those of one ID, and copies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from foldwise.datasets.auditing.copies import are_copies, first_occurrences, row_hashes
from foldwise.datasets.reading.names import counted, quoted
from foldwise.datasets.reading.sheet import note, warning
from foldwise.datasets.typing.variables import Variable
from foldwise.errors import StudyError
from foldwise.records.arrays import Ints
from foldwise.settings.datasets import Finding


@dataclass(frozen=True)
class Groups:
    codes: Ints | None = None
    names: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()


def named_groups(column: Variable, file: str) -> Groups:
    """The groups of a categorical column. A row with no value is a group of its own."""
    codes, names = _codes_and_names(column, "row")
    if len(names) < 2:
        raise StudyError(
            f"{file}: all rows have the same {quoted(column.name)}, so none can be tested. Change `group`."
        )
    findings = column.findings
    if alone := len(names) - len(column.levels):
        findings += (
            warning(f"{quoted(column.name)} is empty in {counted(alone, 'row')}, each taken as its own group."),
        )
    return Groups(codes, names, findings)


def with_copies(groups: Groups, features: Sequence[Variable], split_freely: bool) -> Groups:
    """Tie copied rows, and so their groups, together."""
    rows = len(features[0].values)
    hashes = row_hashes(features, rows)
    if len(first_occurrences(hashes)) == rows:
        return groups
    _, firsts, index = np.unique(hashes, return_index=True, return_inverse=True)
    originals = firsts[index]
    repeats = f"Found {counted(rows - len(firsts), 'row')} equal to an earlier row"
    if not are_copies(features, hashes):
        finding = note(f"{repeats}, as few values allow by chance. Such rows are not taken as copies.")
    elif split_freely:
        finding = warning(f"{repeats}. `group: none` splits copies freely, which may flatter the models.")
    else:
        finding = warning(f"{repeats}. Copies stay on one side of every split, unless `group: none`.")
        if groups.codes is None:
            groups = Groups(np.unique(originals, return_inverse=True)[1])
        elif (joined := _joined(groups.codes, originals)) is not None:
            members = np.unique(joined, return_index=True)[1]
            groups = Groups(joined[groups.codes], tuple(groups.names[i] for i in members), groups.findings)
        else:
            finding = warning(f"{repeats}, across so many groups that the copies cannot be kept together.")
    return replace(groups, findings=(*groups.findings, finding))


def with_test_rows(groups: Groups, column: Variable | None, rows: int) -> Groups:
    """Add the groups of the outside test rows, from their group column if there is one."""
    if groups.codes is None:
        return groups
    codes, names = (np.arange(rows), ()) if column is None else _codes_and_names(column, "test row")
    return replace(groups, codes=np.append(groups.codes, codes + groups.codes.max() + 1), names=groups.names + names)


def _codes_and_names(column: Variable, row: str) -> tuple[Ints, tuple[str, ...]]:
    alone = np.flatnonzero(np.isnan(column.values))
    codes = column.values.copy()
    codes[alone] = len(column.levels) + np.arange(len(alone))
    return codes.astype(np.int64), (*column.levels, *(f"({row} {i})" for i in alone))


def _joined(codes: Ints, originals: Ints) -> Ints | None:
    """Each group's code once those that share a copy are one, unless that puts most rows into one group."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = codes.max() + 1
    links = coo_array((np.ones(len(codes)), (codes, codes[originals])), shape=(size, size))
    joined = connected_components(links, directed=False)[1].astype(np.int64)
    largest, before = int(np.bincount(joined[codes]).max()), int(np.bincount(codes).max())
    return joined if largest <= max(before, len(codes) / 2) else None
