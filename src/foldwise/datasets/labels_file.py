"""Join a second file, which has the target, to the rows that its samples' names stand for."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.reading.cells import Cells, as_text, distinct, is_number, matches
from foldwise.datasets.reading.column_names import find, fold, listing, quoted, squash
from foldwise.datasets.reading.sheet import Sheet, check_size, note, warning
from foldwise.errors import StudyError, counted
from foldwise.records.arrays import Ints

KEY_NAME = re.compile(r"(?i:sample|patient|subject|name|barcode|(.*[\s_.-])?id)|.*[a-z](Id|ID)|(?i:sample.*)")
NUMBER = r"[-+]?[\d.,]*(?:[eE][-+]?\d+)?|NA"
MOST_KEY_COLUMNS = 20


@dataclass(frozen=True)
class _Pairing:
    own: str
    other: str
    rows: Ints
    """For each data row, its row among the labels, or −1."""
    by_words: bool

    @property
    def matched(self) -> int:
        return int((self.rows >= 0).sum())


def with_labels(sheet: Sheet, labels: Sheet, target: str | None) -> Sheet:
    """The sheet with the other file's columns after its own. A row that has no label gets empty cells."""
    target = target and find(target, list(labels.columns))
    findings = [*sheet.findings, *labels.findings]
    added = dict(labels.columns)
    if pairing := _best_pairing(sheet, labels, target):
        rows, how = pairing.rows, f"by {quoted(pairing.other)}"
        del added[pairing.other]
        if unlabelled := as_text(sheet.columns[pairing.own]).filter(rows < 0).to_pylist():
            findings.append(warning(f"{labels.file} has no row for {listing(unlabelled)}."))
        if spare := len(labels) - len(np.unique(rows[rows >= 0])):
            findings.append(note(f"{labels.file} has {counted(spare, 'row')} with no sample in {sheet.file}."))
    else:
        _check_by_position(sheet, labels, target)
        rows, how = np.arange(len(sheet)), "by position, since neither file names its rows"
    if not added:
        raise StudyError(f"{labels.file} has only the samples' names. Add the target to it.")
    check_size(f"{sheet.file} with {labels.file}", len(sheet), len(sheet.columns) + len(added))
    findings.append(note(f"Joined {listing(list(added), 10)} from {labels.file}, {how}."))
    if not labels.has_header:
        added = {f"label{'' if len(added) == 1 else j}": cells for j, cells in enumerate(added.values())}
    # A column that both files have is taken from the labels, so that no copy of the target is left as a feature.
    replaced = {fold(name) for name in added}
    columns = {name: cells for name, cells in sheet.columns.items() if fold(name) not in replaced}
    columns |= {name: cells.take(pa.array(rows, mask=rows < 0)) for name, cells in added.items()}
    return replace(
        sheet,
        columns=columns,
        target=next(iter(added)) if len(added) == 1 else None,
        positives=sheet.positives | labels.positives,
        labelled=sheet.labelled | labels.labelled,
        findings=findings,
    )


def _best_pairing(sheet: Sheet, labels: Sheet, target: str | None) -> _Pairing | None:
    """Words come before numbers, which may only count the rows of each file in its own order."""
    pairings = [
        pairing
        for own, other in _key_columns(sheet, labels, target)
        if (pairing := _paired(sheet, labels, own, other))
        and 2 * len(np.unique(pairing.rows[pairing.rows >= 0])) > min(len(labels), len(pc.unique(sheet.columns[own])))
    ]
    if not pairings:
        return None
    best = max(pairings, key=lambda each: (each.by_words, _is_named_as_key(each.other), each.matched))
    _check_one_label_each(labels, best)
    return best


def _key_columns(sheet: Sheet, labels: Sheet, target: str | None) -> Iterator[tuple[str, str]]:
    """The pairs of columns that may name the same samples."""
    others = [name for name in labels.columns if name != target and len(labels.columns) > 1]
    if sheet.row_names:
        yield from ((sheet.row_names, other) for other in others)
        return
    by_name, first = {squash(name): name for name in sheet.columns}, next(iter(sheet.columns))
    owns = _naming_columns(sheet)
    for other in others:
        if own := by_name.get(squash(other)):
            yield own, other
    for other in _naming_columns(labels):
        if other in others:
            words = _holds_words(labels.columns[other])
            yield from ((own, other) for own in dict.fromkeys([*owns, *[first] * words]))


def _naming_columns(sheet: Sheet) -> list[str]:
    """Columns with an ID's name, or whose words all differ."""
    if sheet.row_names:
        return [sheet.row_names]
    names = list(sheet.columns)
    ends = dict.fromkeys(names[:MOST_KEY_COLUMNS] + names[-MOST_KEY_COLUMNS:])
    return [
        name
        for name in ends
        if _is_named_as_key(name)
        or (name == "column0" and sheet.has_header)
        or (_holds_words(cells := sheet.columns[name]) and len(pc.unique(cells)) == len(cells))
    ]


def _paired(sheet: Sheet, labels: Sheet, own: str, other: str) -> _Pairing | None:
    """Match the names as typed, or else in the loosest spelling that keeps them apart."""
    (names, index), known = distinct(as_text(sheet.columns[own])), as_text(labels.columns[other]).to_pylist()
    typed, count = names.to_pylist(), len(set(known))
    if 2 * count <= len(known):
        return None
    found = []
    for spelling in SPELLINGS:
        places = {spelling(name): row for row, name in enumerate(known)}
        wanted = list(map(spelling, typed))
        if len(places) == count and len(set(wanted)) == len(wanted):
            found.append(np.array([places.get(name, -1) if name else -1 for name in wanted], np.int64))
    rows = max(found, key=lambda rows: (rows >= 0).sum())
    return _Pairing(own, other, rows[index], _holds_words(labels.columns[other]))


def _as_r_spells_it(name: str) -> str:
    """R makes `TCGA.01` of the column name `TCGA-01`, and `X7` of `7`. Spreadsheets drop leading zeros."""
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", ".", fold(name).removesuffix(".0")))


SPELLINGS: tuple[Callable[[str], str], ...] = (str, fold, _as_r_spells_it)


def _check_one_label_each(labels: Sheet, pairing: _Pairing) -> None:
    names, index = distinct(as_text(labels.columns[pairing.other]))
    last = np.zeros(len(names), np.int64)
    last[index] = np.arange(len(index))
    used = np.isin(index, index[pairing.rows[pairing.rows >= 0]])
    for column, cells in labels.columns.items():
        codes = distinct(as_text(cells))[1]
        if len(clashes := np.unique(index[used & (codes != codes[last[index]])])):
            raise StudyError(
                f"{labels.file} has several rows for {listing(names.take(clashes).to_pylist())}, which differ in "
                f"{quoted(column)}. Keep one row for each sample."
            )


def _check_by_position(sheet: Sheet, labels: Sheet, target: str | None) -> None:
    own = _naming_columns(sheet)
    other = [name for name in _naming_columns(labels) if name != target and len(labels.columns) > 1]
    if own or other:
        raise StudyError(
            f"Too few samples' names are in both files. {_names_in(sheet, own)}, and {_names_in(labels, other)}. Give "
            "both files a column with the same names."
            + " If the samples are the data's columns, add `transpose: true` (--transpose)."
            * (not sheet.row_names)
        )
    if len(sheet) != len(labels):
        raise StudyError(
            f"{sheet.file} has {counted(len(sheet), 'sample')} and {labels.file} has {len(labels):,}, and neither "
            "names them. Give both a column of names, or if the samples are columns, add `transpose: true` "
            "(--transpose)."
        )


def _names_in(sheet: Sheet, columns: list[str]) -> str:
    names = listing(as_text(sheet.columns[columns[0]]).to_pylist(), 3) if columns else "none"
    return f"{sheet.file} has {names}"


def _is_named_as_key(name: str) -> bool:
    return KEY_NAME.fullmatch(name) is not None


def _holds_words(cells: Cells) -> bool:
    return not is_number(cells) and not matches(as_text(cells), NUMBER).all()
