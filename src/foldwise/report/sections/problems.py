"""What failed, and what was skipped."""

from collections.abc import Iterator

import pandas as pd

from foldwise.report.display_table import DisplayTable, plain
from foldwise.report.names import file_stem
from foldwise.report.results import Results
from foldwise.report.sections.section import Section

_KINDS = {
    "failed": ("What failed", "The next run tries these again."),
    "skipped": ("What was skipped", "These do not apply."),
}


def sections(results: Results) -> Iterator[Section]:
    for kind, (title, caption) in _KINDS.items():
        if len(rows := results.problems(kind)):
            # One row for each message, with everywhere that it arose.
            merged = rows.groupby(["message", "model"], sort=False)[["dataset", "scheme"]].agg(_distinct).reset_index()
            merged = merged.groupby(["message", "dataset", "scheme"], sort=False)["model"].agg(_distinct).reset_index()
            columns = plain(merged, {"model": "Of", "dataset": "Dataset", "scheme": "Scheme", "message": "Reason"})
            table = DisplayTable("problems", file_stem("problems", kind), title, caption, columns)
            yield Section(kind, title, [table], is_folded=kind == "skipped")


def _distinct(names: pd.Series) -> str:
    return ", ".join(dict.fromkeys(names))
