"""The report from predictions made elsewhere. With nothing to fit, it needs no Snakemake."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise.datasets.predictions.options import Options
from foldwise.datasets.predictions.outside import read_predictions
from foldwise.datasets.predictions.score_table import read_scores
from foldwise.jobs.launch import print_ending
from foldwise.jobs.session import use_writable_cache
from foldwise.jobs.write_report import write_report
from foldwise.plan.planning import library_versions
from foldwise.report.drawing import draw_panel
from foldwise.report.terminal import leaderboard
from foldwise.settings.outline import Problem
from foldwise.settings.requests import stem_of
from foldwise.settings.study import checked_name
from foldwise.settings.validation import checked
from foldwise.statistics.evaluate import evaluate
from foldwise.store import layout
from foldwise.store.report_files import lasting_name, make_room, provenance_of


def compare_file(path: Path, given: Mapping[str, Any]) -> tuple[dict[str, pd.DataFrame], Path]:
    """The report's tables and its page."""
    options = checked(Options, dict(given), "")
    name = checked_name(options.name or stem_of(path))
    if provenance_of(layout.StudyFolder(name).report).get("study"):
        name = checked_name(f"{name}-predictions")
    use_writable_cache()
    if options.scores:
        outline, estimates = read_scores(path, options)
        tables, figures = {"estimates": estimates}, []
    else:
        outline, panel = read_predictions(path, options)
        tables = evaluate(panel)
        figures = draw_panel(outline, panel.dataset, panel.scheme.name, tables, layout.FIGURES)
    versions = library_versions(["foldwise", "numpy", "scipy", "pandas"])
    outline = outline.model_copy(update={"name": name, "versions": versions})
    dataset = outline.datasets[0]
    problems = [Problem(kind="data", dataset=dataset.name, message=each.message) for each in dataset.summary.findings]
    folder, source = layout.StudyFolder(name), lasting_name(path)
    make_room(folder.report, source, [path])
    tables, _ = write_report(outline, [tables], figures, problems, source)
    print_ending(folder, leaderboard(outline, tables))
    return tables, folder.page.absolute()
