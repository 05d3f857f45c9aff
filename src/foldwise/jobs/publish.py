"""Gathering all panels into the report."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from foldwise.plan.progress import Stamp, report_digests, report_folder
from foldwise.plan.records import PanelPlan
from foldwise.records.tables import COLUMNS
from foldwise.report.drawing import SavedFigure, draw_overview
from foldwise.report.publish import publish, published_files
from foldwise.report.terminal import leaderboard
from foldwise.settings.outline import Outline, Problem
from foldwise.statistics.across import summarise
from foldwise.store import layout
from foldwise.store.files import is_whole, read_json, write_json
from foldwise.store.frames import read_frames, write_frames

LOST = "its job ended without a result: the cluster cancelled it, or it passed its `memory` or `minutes`"


def publish_study(key: str, outlined: dict[str, Any], panels: list[Any], known: list[Any]) -> None:
    outline = Outline.model_validate(outlined)
    parts = []
    figures: list[SavedFigure] = []
    failures: list[Problem] = []
    for plan in map(PanelPlan.model_validate, panels):
        lacking = plan.lacking()
        tables_key, drawings_key = plan.keys(outline, lacking)
        if is_whole(layout.evaluation(tables_key)):
            parts.append(read_frames(layout.evaluation(tables_key)))
        figures += map(SavedFigure.model_validate, read_json(layout.drawings(drawings_key)) or [])
        failures += _failures(key, plan, lacking)
    tables, figures = write_report(outline, parts, figures, [*failures, *map(Problem.model_validate, known)])
    write_frames(layout.report_tables(key), tables)
    stamp = Stamp(
        files=report_digests(outline.name, published_files(report_folder(outline.name))),
        figures=tuple(name for figure in figures for name in figure.files.values()),
        leaderboard=leaderboard(outline, tables),
        failures=len(failures),
    )
    write_json(layout.stamp(key), stamp.model_dump())


def write_report(
    outline: Outline, parts: Iterable[Mapping[str, pd.DataFrame]], figures: list[SavedFigure], problems: list[Problem]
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
    publish(outline, tables, figures, layout.FIGURES, report_folder(outline.name))
    return tables, figures


def _failures(run: str, plan: PanelPlan, lacking: list[str]) -> Iterator[Problem]:
    def failed(model: str, message: str) -> Problem:
        return Problem(kind="failed", dataset=plan.dataset.name, scheme=plan.scheme.name, model=model, message=message)

    for model, analysis, stored in plan.sources():
        if cell := next((key for key, _ in stored.blocks() if key in lacking), None):
            part = f"the {analysis} analysis failed: " if analysis else "a member failed: " if stored.members else ""
            yield failed(model, part + (read_json(layout.failure(run, cell)) or LOST))
    if reason := read_json(layout.failure(run, plan.key)):
        yield failed("", f"its tables or figures could not be made: {reason}")
