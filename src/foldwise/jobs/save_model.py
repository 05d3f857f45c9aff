"""Saving the model that a study recommends, or another of its models."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from foldwise.errors import StudyError, suggest
from foldwise.jobs.launch import run_study
from foldwise.jobs.own_code import admit
from foldwise.jobs.session import Session, Source
from foldwise.jobs.upkeep import Holdings
from foldwise.plan.planning import Plan
from foldwise.plan.records import PlannedPanel
from foldwise.report import rounding
from foldwise.report.names import label
from foldwise.saved.archive import is_model
from foldwise.settings.datasets import Request
from foldwise.settings.models import Recipe
from foldwise.settings.outline import DatasetOutline
from foldwise.store import layout
from foldwise.store.columnar import read_frames
from foldwise.store.keys import file_digest
from foldwise.workers.pool import CallFailed


def save_model(
    source: Source, options: Mapping[str, Any], dataset: str | None, model: str | None, output: Path, cores: int | None
) -> list[str]:
    """Finish the study, fit one of its models on all rows, and write it to `output`. Returns what to tell the user."""
    if output.exists() and not is_model(output):
        raise StudyError(f"{output} exists, and is no saved model. Name another file with --output.")
    session = Session(cores)
    _panel(session.open(source, options), dataset, model)  # A wrong name should not wait for the study.
    plan, _ = run_study(source, options, cores, (), ())
    if Holdings(plan).publication() is None:
        raise StudyError("the study did not finish, so no model is saved.")
    panel = _panel(plan, dataset, model)
    model, score = _validated(panel, model)
    stored, found = panel.models[model], next(each for each in plan.survey.datasets if each.name == panel.dataset.name)
    cells = [cell for cell in plan.cells if cell.blocks[0].path in set(stored.files())]
    about = {
        "model": model,
        "score": score,
        "provenance": {
            "study": plan.outline.name,
            "dataset": panel.dataset.name,
            "data_sha256": panel.dataset.digest,
            "seed": plan.outline.seed,
            "left_out": panel.dataset.summary.left_out,
            "versions": plan.outline.versions,
        },
    }
    paths = {path for cell in cells for path in cell.code.import_paths}
    recipe = stored.rule or cells[0].recipe
    try:
        pickled = session.workers.call(
            _FinalFit(output.absolute(), recipe, found.request, panel.dataset, about, paths, plan.study.folder)
        )
    except CallFailed as error:
        raise StudyError(f"'{model}' could not be fitted on all rows: {error}. See {layout.LOG}.") from None
    return [f"Saved {model} as {output}.", *_remarks(panel.dataset, score, pickled)]


@dataclass(frozen=True)
class _FinalFit:
    """Runs in a worker, which has one thread, as the fits that validated the model had."""

    output: Path
    recipe: Recipe
    request: Request
    dataset: DatasetOutline
    about: dict[str, Any]
    import_paths: set[str]
    folder: Path

    def __call__(self) -> list[str]:
        from foldwise.datasets.prepare import read_dataset
        from foldwise.saved.saving import fit_and_save

        request, prepared = self.request, read_dataset(self.request)
        if request.path and file_digest(Path(request.path)) not in self.dataset.digest:
            raise StudyError(f"{request.path} changed after the study ran. Give the command again.")
        sources = {str(source) for path in self.import_paths for source in admit(path, self.folder)[1]}
        about = self.about | {"reading": prepared.reading}

        def own_modules() -> list[Any]:
            return [each for each in list(sys.modules.values()) if getattr(each, "__file__", None) in sources]

        return fit_and_save(
            self.output, self.recipe, prepared.table, prepared.features, self.dataset, about, own_modules
        )


def _panel(plan: Plan, dataset: str | None, model: str | None) -> PlannedPanel:
    """The dataset's first scheme. One with a suspected leak gives way to its twin, unless it is named."""
    first = {panel.dataset.name: panel for panel in plan.panels if panel.scheme.name == panel.dataset.schemes[0]}
    safe = [name for name, panel in first.items() if panel.dataset.twin is None]
    if dataset is None and len(safe) > 1:
        raise StudyError(f"say which --dataset to fit on: {', '.join(safe)}.")
    if dataset not in (None, *first):
        raise StudyError(f"--dataset: the study runs no dataset '{dataset}'. {suggest(dataset, first)}")
    panel = first[dataset or safe[0]]
    if model not in (None, *panel.models):
        raise StudyError(f"--model: the study runs no model '{model}' there. {suggest(model, panel.models)}")
    return panel


def _validated(panel: PlannedPanel, model: str | None) -> tuple[str, dict[str, Any]]:
    """The model, and its score: the honest one where the study picked it, and else its own estimate."""
    tables, measure = read_frames(panel.evaluation), panel.dataset.judging.measure

    def rows(table: str) -> list[dict[str, Any]]:
        return [row for row in tables[table].to_dict("records") if row["measure"] == measure] if table in tables else []

    choice = next(iter(rows("choice")), {})
    if not (model := model or choice.get("recommended")):
        raise StudyError("the study recommends no model. Name one with --model.")
    if not (estimate := next((row for row in rows("estimates") if row["model"] == model), None)):
        raise StudyError(f"'{model}' failed in the study, so it is not saved. The report says why.")
    is_honest = model in (choice.get("recommended"), choice.get("best")) and not math.isnan(choice["honest_value"])
    row = choice | {"value": choice["honest_value"]} if is_honest else estimate
    return model, {
        "measure": measure,
        **{key: None if math.isnan(row[key]) else row[key] for key in ("value", "low", "high")},
        "allows_for_the_choice": is_honest,
        "beats_guessing": {"yes": True, "no": False}.get(choice.get("beats_prior", "")),
        "alpha": panel.dataset.judging.alpha,
        "scheme": panel.scheme.declared.phrase(),
    }


def _remarks(dataset: DatasetOutline, score: dict[str, Any], pickled: list[str]) -> list[str]:
    value, low, high = (math.nan if score[key] is None else score[key] for key in ("value", "low", "high"))
    places = rounding.decimals([value], [high - low])
    within = "" if math.isnan(low) else f" ({rounding.number(low, places)} to {rounding.number(high, places)})"
    picked = "" if score["allows_for_the_choice"] else " If you picked it for that score, expect a little worse."
    remarks = [f"Expected {label(score['measure'])} on new cases: {rounding.number(value, places)}{within}.{picked}"]
    if score["beats_guessing"] is False:
        remarks.append("No model of the study was shown to beat guessing, so do not rely on this one.")
    if dataset.twin_of:
        remarks.append(f"It does without the suspected leak. To use that column, say --dataset {dataset.twin_of}.")
    elif dataset.summary.suspects:
        remarks.append(f"It may use a suspected leak: {', '.join(dataset.summary.suspects)}.")
    if pickled:
        remarks.append(f"It holds a pickle of {', '.join(pickled)}, so `foldwise predict` will need --trust.")
    return remarks
