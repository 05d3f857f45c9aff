"""The rows that stay on one side of every split."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.datasets.auditing.cases import codes_of, first_of_each
from foldwise.datasets.reading.column_names import quoted
from foldwise.datasets.reading.sheet import warning
from foldwise.datasets.typing.variables import Variable
from foldwise.errors import StudyError, counted
from foldwise.records.arrays import Floats, Ints
from foldwise.settings.datasets import Finding

PLACEHOLDER_SHARE = 0.15


@dataclass(frozen=True)
class Groups:
    codes: Ints | None = None
    names: tuple[str, ...] = ()
    """Empty where no column names the groups."""
    findings: tuple[Finding, ...] = ()

    def joined(self, ties: Ints) -> "Groups | None":
        """The groups once those that share a tie are one, unless that puts most rows into one group."""
        if self.codes is None:
            return replace(self, codes=codes_of(first_of_each(ties)))
        joined = components(int(self.codes.max()) + 1, self.codes, self.codes[first_of_each(ties)])
        if np.bincount(joined[self.codes]).max() > max(int(np.bincount(self.codes).max()), len(self.codes) / 2):
            return None
        members = np.unique(joined, return_index=True)[1]
        return replace(self, codes=joined[self.codes], names=self.names and tuple(self.names[i] for i in members))

    def take(self, rows: Ints) -> "Groups":
        if self.codes is None:
            return self
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return replace(self, codes=codes, names=self.names and tuple(self.names[i] for i in used))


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


def ties_of(values: Floats) -> Ints:
    """A code that the rows of one value share. No value ties nothing, nor does one as common as `unknown`."""
    codes = codes_of(values)
    alone = np.isnan(values) | (np.bincount(codes)[codes] > max(PLACEHOLDER_SHARE * len(values), 10))
    # Where every value is that common, none stands out as a placeholder.
    alone = np.isnan(values) if codes.max() < 2 / PLACEHOLDER_SHARE else alone
    return np.where(alone, len(values) + np.arange(len(values)), codes)


def components(size: int, first: Ints, second: Ints) -> Ints:
    """A code for each of `size` things, which linked things share."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(np.int64)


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
