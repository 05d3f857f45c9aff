"""From the panels' stored tables to their figures, and from both to the report."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise.plan.records import Publication, ReportOrder
from foldwise.records.tables import COLUMNS
from foldwise.report.drawing import SavedFigure, draw_overview, draw_panel
from foldwise.report.publish import publish
from foldwise.report.results import LONG, PANELS, Tables
from foldwise.report.terminal import leaderboard
from foldwise.settings.outline import Outline, Problem
from foldwise.statistics.across import summarise
from foldwise.store import layout
from foldwise.store.columnar import read_frames, write_frames
from foldwise.store.files import inherited, read_failure, read_json, write_json
from foldwise.store.keys import file_digest
from foldwise.store.report_files import published_files

MANY_PANELS = 40
"""Beyond this, the long tables stay on disk, and are read a few panels at a time."""


def draw_stored(sources: list[Path], scheme: str, outline: Outline, share: tuple[int, int]) -> list[Any]:
    """Draw a share of the figures of the outline's one dataset, and list them."""
    tables = {name: table for path in sources if not read_failure(path) for name, table in read_frames(path).items()}
    figures = draw_panel(outline, outline.datasets[0].name, scheme, tables, layout.FIGURES, share)
    return [figure.model_dump(mode="json") for figure in figures]


def report_study(plan: Path, source: str) -> None:
    order = ReportOrder.model_validate(read_json(plan, sure=True))
    outline, folder = order.outline, layout.StudyFolder(order.outline.name)
    figures: list[SavedFigure] = []
    for *_, drawings in order.panels:
        shares = [read_json(path, sure=True) for path in drawings if not read_failure(path)]
        figures += [SavedFigure.model_validate(each) for turn in zip_longest(*shares) for each in turn if each]
    tables = _joined(_stored_tables(order))
    failures = [Problem(**row) for row in tables.pop("failures", pd.DataFrame()).to_dict("records")]
    tables, figures = write_report(outline, [tables], figures, [*failures, *order.problems], source)
    write_frames(folder.report_tables, tables)
    publication = Publication(
        key=order.key,
        files={name: file_digest(folder.report / name) for name in published_files(folder.report)},
        figures=tuple(name for figure in figures for name in figure.files.values()),
        leaderboard=leaderboard(outline, tables),
        failures=len(failures),
    )
    sources = (path for _, _, *tabled, drawings in order.panels for path in (*tabled, *drawings) if path)
    write_json(folder.publication, publication.model_dump(), inherited(sources))


def write_report(
    outline: Outline,
    parts: Iterable[Tables],
    figures: list[SavedFigure],
    problems: list[Problem],
    source: str,
) -> tuple[dict[str, pd.DataFrame], list[SavedFigure]]:
    """Add what spans datasets to the panels' tables and figures, write the report, and return them all."""
    tables = {name: pd.DataFrame(columns=columns) for name, columns in COLUMNS.items()} | _joined(parts)
    tables["problems"] = pd.DataFrame([problem.model_dump() for problem in problems], columns=COLUMNS["problems"])
    tables |= summarise(outline, tables)
    figures = [*draw_overview(outline, tables, layout.FIGURES), *figures]
    publish(outline, tables, figures, layout.FIGURES, layout.StudyFolder(outline.name).report, source)
    return tables, figures


def _stored_tables(order: ReportOrder) -> Iterator[Tables]:
    """Each panel's tables, with a row of `failures` for each of its files that could not be made."""
    headlines = {dataset.name: dataset.judging.measure for dataset in order.outline.datasets}
    is_large = len(order.panels) > MANY_PANELS
    for dataset, scheme, evaluation, explanation, drawings in order.panels:
        place, faults = {"dataset": dataset, "scheme": scheme}, []
        if not read_failure(evaluation):
            tables = read_frames(evaluation, lambda name: not is_large or name not in LONG or name == "comparisons")
            if is_large:
                tables[PANELS] = pd.DataFrame([place | {"path": str(evaluation)}])
            if is_large and "comparisons" in tables:  # The methods paragraph names the headline's tests.
                pairs = tables["comparisons"].dropna(subset="p")
                tables["comparisons"] = pairs[pairs["measure"] == headlines[dataset]].drop_duplicates("test")
            yield tables
            if explanation and (reason := read_failure(explanation)):
                faults.append(f"what drives the recommended model could not be found: {reason}")
            elif explanation:
                yield read_frames(explanation)
        if reason := next(filter(None, map(read_failure, (evaluation, *drawings))), None):
            faults.append(f"its tables or figures could not be made: {reason}")
        if faults:
            yield {"failures": pd.DataFrame([place | {"kind": "failed", "model": "", "message": m} for m in faults])}


def _joined(parts: Iterable[Tables]) -> dict[str, pd.DataFrame]:
    """The tables of each name, end to end."""
    pieces = defaultdict(list)
    for part in parts:
        for name, frame in part.items():
            if len(frame):
                pieces[name].append(frame)
    return {name: pd.concat(pieces.pop(name), ignore_index=True) for name in list(pieces)}
