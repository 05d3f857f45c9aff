"""The report from predictions made elsewhere. With nothing to fit, it needs no Snakemake."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise.datasets.predictions.outside import read_predictions
from foldwise.jobs.publish import write_report
from foldwise.jobs.session import print_ending
from foldwise.plan.planning import library_versions
from foldwise.plan.progress import report_folder, report_page
from foldwise.plan.survey import stem_of
from foldwise.report.drawing import draw_panel
from foldwise.report.publish import holds_a_study
from foldwise.report.terminal import leaderboard
from foldwise.settings.base import Settings, Task, Text
from foldwise.settings.outline import Problem
from foldwise.settings.study import TopLevel, checked_name
from foldwise.settings.validation import checked
from foldwise.statistics.evaluate import evaluate
from foldwise.store import layout


class Options(Settings):
    truth: Text | None = None
    group: Text | None = None
    positive: Text | None = None
    task: Task | None = None
    threshold: float | None = None


def compare_file(path: Path, options: Mapping[str, Any]) -> tuple[dict[str, pd.DataFrame], Path]:
    """The report's tables and its page."""
    shared = {key: value for key, value in options.items() if key in TopLevel.model_fields}
    own = checked(Options, {key: value for key, value in options.items() if key not in shared}, "")
    top = checked(TopLevel, shared, "")
    name = checked_name(top.name or stem_of(path))
    if holds_a_study(report_folder(name)):
        name = checked_name(f"{name}-predictions")
    outline, panel = read_predictions(
        path, name=name, **own.model_dump(), **top.model_dump(exclude={"name", "timeout", "measures"})
    )
    outline = outline.model_copy(update={"versions": library_versions(["foldwise", "numpy", "scipy", "pandas"])})
    tables = evaluate(panel)
    figures = draw_panel(outline, panel.dataset, panel.scheme.name, tables, layout.FIGURES)
    findings = outline.datasets[0].summary.findings
    problems = [Problem(kind="data", dataset=panel.dataset, message=each.message) for each in findings]
    tables, _ = write_report(outline, [tables], figures, problems)
    print_ending(name, leaderboard(outline, tables))
    return tables, report_page(name)
