"""From one panel's stored predictions to its tables."""

from collections import defaultdict
from typing import Any

import pandas as pd

from foldwise.jobs.gather import gather
from foldwise.plan.records import PanelPlan
from foldwise.records.panel import Panel
from foldwise.records.tables import COLUMNS
from foldwise.settings.outline import Outline
from foldwise.statistics.evaluate import evaluate
from foldwise.store import layout
from foldwise.store.arrays import read_table
from foldwise.store.files import read_json
from foldwise.store.frames import write_frames


def evaluate_panel(planned: dict[str, Any], outlined: dict[str, Any]) -> None:
    """Evaluate the models that finished."""
    plan, outline = PanelPlan.model_validate(planned), Outline.model_validate(outlined)
    lacking = plan.lacking()
    predictions = {}
    analysed: dict[str, list[Any]] = defaultdict(list)
    for model, analysis, stored in plan.sources():
        blocks = dict(stored.blocks())
        if not blocks.keys().isdisjoint(lacking):
            continue
        if analysis is None:
            predictions[model] = gather(stored)
            continue
        cell = {"dataset": plan.dataset.name, "scheme": plan.scheme.name, "model": model}
        for name, rows in read_json(*blocks.values()).items():
            analysed[name] += [cell | row for row in rows]
    tables = {name: pd.DataFrame(rows, columns=COLUMNS[name]) for name, rows in analysed.items()}
    if predictions:
        table = read_table(layout.table(plan.table))
        models = tuple(model for model in outline.models if model.name in predictions)
        panel = Panel(
            dataset=plan.dataset.name,
            scheme=plan.scheme,
            judging=plan.dataset.judging,
            y=table.y,
            classes=table.classes,
            groups=table.groups,
            models=models,
            predictions=predictions,
            weights=table.weights,
            factors=table.factors,
        )
        tables |= evaluate(panel)
    write_frames(layout.evaluation(plan.keys(outline, lacking)[0]), tables)
