"""Excel and OpenDocument workbooks, read by calamine."""

import re
import zipfile
from datetime import timedelta
from pathlib import Path

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from foldwise.datasets.reading.cells import Cells, from_values
from foldwise.datasets.reading.column_names import find, listing, quoted, require
from foldwise.datasets.reading.header import HEAD_ROWS, Placement, find_placement, to_sheet
from foldwise.datasets.reading.plain import check_expansion
from foldwise.datasets.reading.sheet import Hints, Sheet, check_size, note
from foldwise.errors import StudyError

DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
MILLISECOND = timedelta(milliseconds=1)


def read_workbook(path: Path, file: str, hints: Hints) -> Sheet:
    """The `wanted` sheet, or else the one, `besides` the test sheet, that has the `target` or the most cells."""
    target, wanted, besides = hints.target, hints.sheet, hints.besides
    _check_archive(path, file)
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
        if wanted is not None:
            names = [require(wanted, workbook.sheet_names, file, "sheet` or `test", "sheet")]
        else:
            other = besides and require(besides, workbook.sheet_names, file, "test", "sheet, nor is there a file,")
            names = [
                sheet.name
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
                and sheet.visible == SheetVisibleEnum.Visible
                and sheet.name != other
            ]
        grids = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        if not grids:
            raise StudyError(f"{file} has no sheet to train on. Name one with `sheet` (--sheet).")
        layouts = {
            name: find_placement([list(map(_text, row)) for row in grid.to_python(nrows=HEAD_ROWS)], hints)
            for name, grid in grids.items()
        }
        name = _with_target(layouts, target, file) or max(
            grids, key=lambda name: grids[name].height * grids[name].width
        )
        check_size(file, grids[name].height, grids[name].width)
        rows = grids[name].to_python()[layouts[name].start :]
    sheet = to_sheet(file, "Excel", layouts[name], [_cells(values) for values in zip(*rows, strict=True)])
    if len(names) > 1:
        sheet.findings.append(note(f"Read the sheet {quoted(name)}; `sheet` chooses another."))
    return sheet


def _check_archive(path: Path, file: str) -> None:
    """calamine holds every cell of a sheet's range, so the limits are checked on what the file declares."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if not {"[Content_Types].xml", "content.xml", "xl/workbook.xml"} & set(archive.namelist()):
            raise StudyError(f"{file} is a zip archive and no workbook. Unpack it, and name the table's file.")
        check_expansion(file, path.stat().st_size, sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                if found := DIMENSION.search(member.read(4096)):
                    columns = sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(found[1])))
                    check_size(file, int(found[2]), columns)


def _with_target(layouts: dict[str, Placement], target: str | None, file: str) -> str | None:
    names = [name for name, placement in layouts.items() if target and find(target, placement.header or [])]
    if len(names) > 1:
        raise StudyError(
            f"{file} has a column '{target}' on the sheets {listing(names, 20)}. "
            f"Choose one with `sheet: {names[0]}` in a study file, or with --sheet."
        )
    return names[0] if names else None


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        value = value / MILLISECOND  # as a Parquet file's durations are read
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _cells(values: tuple) -> Cells:
    if all(type(value) in (float, int) or value == "" for value in values):
        return from_values([None if value == "" else float(value) for value in values])
    return from_values(list(map(_text, values)))
