"""Read a table from a file of any supported format, which its content tells."""

import csv
import lzma
import zipfile
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError

from foldwise.datasets.reading.excel import read_workbook
from foldwise.datasets.reading.libsvm import is_libsvm, read_libsvm
from foldwise.datasets.reading.parquet import read_parquet
from foldwise.datasets.reading.plain import as_utf8, first_bytes, unpacked
from foldwise.datasets.reading.r_data import is_r_data, read_r_data
from foldwise.datasets.reading.readstat import read_readstat, readstat_format
from foldwise.datasets.reading.sheet import Hints, Sheet
from foldwise.datasets.reading.transposing import transposed
from foldwise.datasets.reading.weka import is_arff, read_arff
from foldwise.errors import StudyError

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
DAMAGE = (
    *(OSError, EOFError, ValueError, csv.Error, zlib.error, lzma.LZMAError, zipfile.BadZipFile),
    *(pa.ArrowException, CalamineError),
)


def read_sheet(path: Path, target: str | None = None, **said: Any) -> Sheet:
    """The file's table. The other arguments are those of `Hints`."""
    hints = Hints(target, **said)
    if not path.is_file():
        raise StudyError(f"{path} is a folder, not a data file." if path.is_dir() else f"There is no file {path}.")
    try:
        with TemporaryDirectory(prefix="foldwise-") as scratch:
            table = _read(unpacked(path, Path(scratch)), path.name, Path(scratch), hints)
    except StudyError:
        raise
    except DAMAGE as error:
        cause = str(error).partition("\n")[0][:200].rstrip(".")
        raise StudyError(f"{path.name} cannot be read: {cause}. Save it again, as UTF-8 if it is text.") from error
    if not len(table):
        raise StudyError(f"{path.name} has no data rows. Check that the export was complete.")
    return transposed(table) if hints.transposed else table


def _read(path: Path, file: str, scratch: Path, hints: Hints) -> Sheet:
    start, sheet, besides = first_bytes(path), hints.sheet, hints.besides
    if start.startswith(WORKBOOK_STARTS):
        return read_workbook(path, file, hints)
    if is_r_data(start):
        return read_r_data(path, file, hints)
    if besides is not None:
        raise StudyError(f"`test` names '{besides}', which is no file, and {file} has no sheets. Correct the path.")
    if sheet is not None:
        raise StudyError(f"{file} is no workbook, so it has no sheet '{sheet}'. Remove `sheet` (--sheet).")
    if start.startswith(b"PAR1"):
        return read_parquet(path, file)
    if found := readstat_format(start):
        return read_readstat(path, file, *found, hints)
    path = as_utf8(path, file, scratch, hints.encoding)
    text = first_bytes(path).decode("utf-8-sig", errors="ignore")
    if is_arff(text):
        return read_arff(path, file)
    if is_libsvm(text):
        return read_libsvm(path, file)
    from foldwise.datasets.reading.delimited import read_delimited  # The sniffer takes 0.2 s to import.

    return read_delimited(path, file, hints)
