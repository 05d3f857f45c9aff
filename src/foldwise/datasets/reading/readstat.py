"""SPSS, Stata and SAS files, read by ReadStat. What a file declares as missing is missing."""

import re
from pathlib import Path
from typing import Any

from foldwise.datasets.reading.column_names import unique_names
from foldwise.datasets.reading.labelled import apply_labels
from foldwise.datasets.reading.sheet import Hints, Sheet, check_size
from foldwise.errors import StudyError

FORMATS = {
    rb"\$FL[23]@\(#\)": ("SPSS", "read_sav"),
    rb"(?s).{40}ASCII SPSS PORT FILE": ("SPSS", "read_por"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": ("Stata", "read_dta"),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS", "read_sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "read_xport"),
}
"""By how a file starts: its program, and pyreadstat's function."""


def readstat_format(start: bytes) -> tuple[str, str] | None:
    return next((found for magic, found in FORMATS.items() if re.match(magic, start)), None)


def read_readstat(path: Path, file: str, program: str, function: str, hints: Hints) -> Sheet:
    import pyreadstat

    from foldwise.datasets.reading.dataframes import sheet_of

    read, catalog = getattr(pyreadstat, function), hints.catalog
    options: dict[str, Any] = {"encoding": hints.encoding} if hints.encoding and function != "read_por" else {}
    try:
        declared = read(str(path), metadataonly=True, **options)[1]
        check_size(file, declared.number_rows or 0, declared.number_columns)
        frame, about = read(str(path), **options)
        formats = pyreadstat.read_sas7bcat(str(catalog), **options)[1].value_labels if catalog else about.value_labels
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise StudyError(
            f"{file}{f' with {catalog.name}' if catalog else ''} cannot be read as {program}: {error}. Save it again, "
            "or if its text is the cause, name its `encoding` (--encoding)."
        ) from error
    sheet = sheet_of(frame, file, program)
    names = dict(zip(about.column_names, unique_names(about.column_names), strict=True))
    apply_labels(
        sheet, {names[name]: formats[each] for name, each in about.variable_to_label.items() if each in formats}, hints
    )
    return sheet
