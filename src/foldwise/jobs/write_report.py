"""From the panels' stored tables to their figures, and from both to the report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise.plan.records import Publication, ReportOrder
from foldwise.records.tables import COLUMNS
from foldwise.report.drawing import SavedFigure, draw_overview, draw_panel
from foldwise.report.publish import publish
from foldwise.report.terminal import leaderboard
from foldwise.settings.outline import Outline, Problem
from foldwise.statistics.across import summarise
from foldwise.store import layout
from foldwise.store.columnar import read_frames, write_frames
from foldwise.store.files import inherited, read_failure, read_json, write_json
from foldwise.store.keys import file_digest
from foldwise.store.report_files import published_files


def draw_stored(sources: list[Path], scheme: str, outline: Outline) -> list[Any]:
    """Draw the figures of the outline's one dataset, and list them."""
    tables = {name: table for path in sources if not read_failure(path) for name, table in read_frames(path).items()}
    figures = draw_panel(outline, outline.datasets[0].name, scheme, tables, layout.FIGURES)
    return [figure.model_dump(mode="json") for figure in figures]


def report_study(plan: Path, source: str) -> None:
    order = ReportOrder.model_validate(read_json(plan, sure=True))
    outline, folder = order.outline, layout.StudyFolder(order.outline.name)
    parts, failures = [], []
    figures: list[SavedFigure] = []
    for dataset, scheme, evaluation, explanation, drawings in order.panels:
        if not (reason := read_failure(evaluation)):
            parts.append(read_frames(evaluation))
            failures += [Problem(**row) for row in parts[-1].pop("failures", pd.DataFrame()).to_dict("records")]
            if explanation and (fault := read_failure(explanation)):
                message = f"what drives the recommended model could not be found: {fault}"
                failures.append(Problem(kind="failed", dataset=dataset, scheme=scheme, message=message))
            elif explanation:
                parts.append(read_frames(explanation))
        if drawings and not (reason := read_failure(drawings)):
            figures += map(SavedFigure.model_validate, read_json(drawings, sure=True))
        if reason:
            message = f"its tables or figures could not be made: {reason}"
            failures.append(Problem(kind="failed", dataset=dataset, scheme=scheme, message=message))
    tables, figures = write_report(outline, parts, figures, [*failures, *order.problems], source)
    write_frames(folder.report_tables, tables)
    publication = Publication(
        key=order.key,
        files={name: file_digest(folder.report / name) for name in published_files(folder.report)},
        figures=tuple(name for figure in figures for name in figure.files.values()),
        leaderboard=leaderboard(outline, tables),
        failures=len(failures),
    )
    sources = (path for _, _, *paths in order.panels for path in paths if path)
    write_json(folder.publication, publication.model_dump(), inherited(sources))


def write_report(
    outline: Outline,
    parts: Iterable[Mapping[str, pd.DataFrame]],
    figures: list[SavedFigure],
    problems: list[Problem],
    source: str,
) -> tuple[dict[str, pd.DataFrame], list[SavedFigure]]:
    """Add what spans datasets to the panels' tables and figures, write the report, and return them all."""
    pieces = defaultdict(list)
    for part in parts:
        for name, frame in part.items():
            if len(frame):
                pieces[name].append(frame)
    tables = {name: pd.DataFrame(columns=columns) for name, columns in COLUMNS.items()}
    tables |= {name: pd.concat(frames, ignore_index=True) for name, frames in pieces.items()}
    tables["problems"] = pd.DataFrame([problem.model_dump() for problem in problems], columns=COLUMNS["problems"])
    tables |= summarise(outline, tables)
    figures = [*draw_overview(outline, tables, layout.FIGURES), *figures]
    publish(outline, tables, figures, layout.FIGURES, layout.StudyFolder(outline.name).report, source)
    return tables, figures
