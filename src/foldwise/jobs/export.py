"""A panel's stored predictions as one long table."""

import pandas as pd

from foldwise.datasets.predictions.long_table import export_frame
from foldwise.errors import StudyError, suggest
from foldwise.jobs.evaluate_panel import stored_panel
from foldwise.jobs.upkeep import Holdings
from foldwise.plan.planning import Plan
from foldwise.store.columnar import read_table


def export(plan: Plan, dataset: str | None, scheme: str | None) -> tuple[pd.DataFrame, list[str]]:
    """The predictions of the models that have them, and the names of those that do not."""
    own = [each.name for each in plan.outline.datasets if each.twin_of is None]
    dataset = own[0] if dataset is None and len(own) == 1 else dataset
    dataset = _choose("dataset", dataset, [each.name for each in plan.outline.datasets])
    panels = {panel.scheme.name: panel for panel in plan.panels if panel.dataset.name == dataset}
    panel = panels[_choose("scheme", scheme, list(panels))]
    holdings = Holdings(plan)
    holdings.restore()
    ready = [name for name, stored in panel.models.items() if all(map(holdings.is_sound, stored.files()))]
    if not ready:
        raise StudyError(f"{plan.study.origin}: nothing is fitted yet in this folder. Run the study first.")
    frame = export_frame(read_table(panel.table), panel.dataset.summary, stored_panel(panel, plan.outline, ready))
    return frame, [name for name in panel.models if name not in ready]


def _choose(what: str, name: str | None, known: list[str]) -> str:
    if name is None and len(known) > 1:
        raise StudyError(f"say which --{what} to export: {', '.join(known)}.")
    if name not in (None, *known):
        raise StudyError(f"--{what}: the study runs no {what} '{name}'. {suggest(name, known)}")
    return name or known[0]
