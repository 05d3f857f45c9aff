"""Parquet files."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from foldwise.datasets.reading.cells import Cells, as_text, is_number
from foldwise.datasets.reading.column_names import listing, unique_names
from foldwise.datasets.reading.sheet import Sheet, check_size, warning


def read_parquet(path: Path, file: str) -> Sheet:
    with path.open("rb") as stream, pq.ParquetFile(stream, pre_buffer=False) as parquet:
        check_size(file, parquet.metadata.num_rows, len(parquet.schema_arrow))
        return sheet_from(parquet.read(use_threads=False), file, "Parquet")


def sheet_from(table: pa.Table, file: str, format: str) -> Sheet:
    columns = dict(zip(unique_names(table.column_names), map(simplified, table.columns), strict=True))
    usable = {
        name: cells
        for name, cells in columns.items()
        if cells is not None and not name.startswith("__index_level_")  # pandas' unnamed index
    }
    sheet = Sheet(file, format, usable)
    if nested := [name for name, cells in columns.items() if cells is None]:
        sheet.findings.append(warning(f"Left out {listing(nested)}, whose cells are lists, records or bytes."))
    return sheet


def simplified(cells: Cells) -> Cells | None:
    """The column in one of the types that the other formats give, if it has such a form."""
    kind = cells.type
    if pa.types.is_duration(kind):
        return cells.cast(pa.duration("ms"), safe=False).cast(pa.int64())
    if pa.types.is_time(kind):
        return pc.replace_substring_regex(as_text(cells), r"\.0+$", "")  # as a CSV file or a workbook has it
    if pa.types.is_float16(kind):
        return cells.cast(pa.float64())
    if is_number(cells) or pa.types.is_temporal(kind) or pa.types.is_boolean(kind):
        return cells
    try:
        text = as_text(cells)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    return text.dictionary_encode() if pa.types.is_dictionary(kind) else text
