"""Columns whose codes have value labels, as SPSS, Stata, SAS and R's `haven` keep them."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.reading.cells import Cells, as_text
from foldwise.datasets.reading.sheet import Hints, Sheet

ValueLabels = Mapping[Any, str]


def apply_labels(sheet: Sheet, labels: Mapping[str, ValueLabels], hints: Hints) -> None:
    """Make categories of the columns in which most codes have a label. An age with a label for 99 stays a number."""
    for name in labels.keys() & sheet.columns.keys():
        cells, known = sheet.columns[name], labels[name]
        codes = pc.unique(cells).drop_null()
        values = codes.to_pylist()
        sheet.labelled[name] = hints.labelled.get(name, 2 * sum(value in known for value in values) > len(values))
        if sheet.labelled[name]:
            sheet.columns[name] = _labelled(cells, codes, known)
            if set(values) == {0, 1} and 1 in known:
                sheet.positives[name] = known[1].strip()


def _labelled(cells: Cells, codes: pa.Array, labels: ValueLabels) -> Cells:
    bare = as_text(pa.chunked_array([codes])).to_pylist()
    texts = [labels.get(value, "").strip() or text for value, text in zip(codes.to_pylist(), bare, strict=True)]
    return pa.chunked_array([texts], pa.string()).take(pc.index_in(cells, codes)).dictionary_encode()
