"""From one panel's stored predictions to its tables."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from foldwise.ensembles.fixed_rules import combine_stored
from foldwise.plan.records import PlannedPanel, Stored
from foldwise.records.panel import Panel
from foldwise.records.predictions import Predictions
from foldwise.records.tables import COLUMNS
from foldwise.settings.outline import Outline
from foldwise.statistics.evaluate import evaluate
from foldwise.statistics.participants import participants
from foldwise.statistics.permutation import permutation_test
from foldwise.store.columnar import read_predictions, read_table, write_frames
from foldwise.store.files import inherited, read_failure, read_json

LOST = "its job ended without a result: the cluster cancelled it, or it passed its `memory` or `minutes`"


def evaluate_panel(planned: PlannedPanel, outline: Outline) -> None:
    """Evaluate the models that finished. The others become rows of the table `failures`."""
    rows: dict[str, list[Any]] = defaultdict(list)
    finished = []
    for model, analysis, stored in planned.sources():
        cell = {"dataset": planned.dataset.name, "scheme": planned.scheme.name, "model": model}
        if reason := next(_failures(stored), None):
            part = f"the {analysis} analysis failed: " if analysis else "a member failed: " if stored.members else ""
            rows["failures"].append(cell | {"kind": "failed", "message": part + reason})
        elif analysis is None:
            finished.append(model)
        else:
            for name, found in (table for path in stored.blocks for table in read_json(path, sure=True).items()):
                rows[name] += [cell | row for row in found]
    tables = tables_of(rows)
    if "permuted" in tables:
        dataset = planned.dataset
        tables["permutation"] = permutation_test(tables.pop("permuted"), dataset.name, dataset.judging.measure)
    if finished:
        tables |= evaluate(stored_panel(planned, outline, finished))
    if planned.scheme.name == (dataset := planned.dataset).schemes[0]:
        tables["participants"] = participants(read_table(planned.table), dataset.name, dataset.summary.target)
    write_frames(planned.evaluation, tables, inherited(planned.files()))


def tables_of(rows: dict[str, list[Any]]) -> dict[str, pd.DataFrame]:
    """From rows by table, as the analyses store them: with None for an undefined number."""
    return {
        name: pd.DataFrame([{k: v for k, v in row.items() if v is not None} for row in own], columns=COLUMNS.get(name))
        for name, own in rows.items()
    }


def stored_panel(planned: PlannedPanel, outline: Outline, models: list[str]) -> Panel:
    table = read_table(planned.table)
    return Panel(
        dataset=planned.dataset.name,
        scheme=planned.scheme,
        judging=planned.dataset.judging,
        y=table.y,
        classes=table.classes,
        groups=table.groups,
        models=tuple(model for model in outline.models if model.name in models),
        predictions={name: gather(planned.models[name]) for name in models},
        weights=table.weights,
        factors=table.factors,
    )


def gather(stored: Stored) -> Predictions:
    if stored.rule is not None:
        return combine_stored(stored.rule, [gather(member) for member in stored.members])
    return Predictions.joined([read_predictions(path) for path in stored.blocks])


def _failures(stored: Stored) -> Iterator[str]:
    return filter(None, (read_failure(path) if path.exists() else LOST for path in stored.files()))
