"""How much of a plan the cache already holds."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from foldwise.plan.planning import Plan
from foldwise.plan.records import PanelPlan
from foldwise.settings.base import Settings
from foldwise.store import layout
from foldwise.store.files import is_intact, is_whole, read_json
from foldwise.store.keys import file_digest


class Stamp(Settings):
    """The record of a published report."""

    files: dict[str, str]
    """The hash of each file that it wrote."""
    figures: tuple[str, ...]
    """The cached figure files that it was made from."""
    leaderboard: str
    failures: int


@dataclass(frozen=True)
class Remaining:
    blocks: set[Path]
    to_evaluate: list[PanelPlan]
    to_draw: list[PanelPlan]
    report: bool


def report_folder(name: str) -> Path:
    return layout.REPORTS / name


def report_page(name: str) -> Path:
    return (report_folder(name) / "index.html").absolute()


def report_digests(name: str, files: Iterable[str]) -> dict[str, str]:
    return {file: file_digest(report_folder(name) / file) for file in files}


def read_stamp(key: str) -> Stamp | None:
    stored = read_json(layout.stamp(key))
    return None if stored is None else Stamp.model_validate(stored)


def everything(plan: Plan) -> Remaining:
    blocks = {path for cell in plan.cells.values() for path in cell.blocks()}
    return Remaining(blocks, plan.panels, [panel for panel in plan.panels if panel.dataset.family is None], True)


def remaining(plan: Plan) -> Remaining:
    whole = everything(plan)
    blocks = {path for path in whole.blocks if not is_whole(path)}
    if not blocks and _is_published(plan):
        return Remaining(set(), [], [], False)
    to_evaluate, to_draw = [], []
    for panel in plan.panels:
        tables, drawings = panel.keys(plan.outline, [])
        paths = {path for *_, stored in panel.sources() for _, path in stored.blocks()}
        stale = bool(paths & blocks) or not is_intact(layout.evaluation(tables))
        if stale:
            to_evaluate.append(panel)
            # These are about to be read, so damage inside them is worth finding now.
            blocks |= {path for path in paths - blocks if not is_intact(path)}
        if panel.dataset.family is None and (stale or not _is_drawn(drawings)):
            to_draw.append(panel)
    return Remaining(blocks, to_evaluate, to_draw, True)


def cached_cells(plan: Plan) -> dict[tuple[str, str, str], bool]:
    """Whether each dataset, scheme and model has all its predictions."""
    return {
        (panel.dataset.name, panel.scheme.name, model): all(is_whole(path) for _, path in stored.blocks())
        for panel in plan.panels
        for model, stored in panel.models.items()
    }


def used_files(plan: Plan) -> set[Path]:
    """Every file of the cache that running the plan again would read."""
    used = {*everything(plan).blocks, *plan.checks, layout.stamp(plan.key), layout.report_tables(plan.key)}
    if stamp := read_stamp(plan.key):
        used |= {layout.FIGURES / name for name in stamp.figures}
    for panel in plan.panels:
        tables, drawings = panel.keys(plan.outline, panel.lacking())
        used |= {layout.table(panel.table), layout.summary(panel.table), layout.evaluation(tables)}
        used |= {layout.drawings(drawings), *_figure_files(read_json(layout.drawings(drawings)) or [])}
    return used


def _is_published(plan: Plan) -> bool:
    stamp = read_stamp(plan.key)
    if stamp is None or stamp.failures or not is_intact(layout.report_tables(plan.key)):
        return False
    try:
        return stamp.files == report_digests(plan.outline.name, stamp.files)
    except OSError:
        return False


def _is_drawn(key: str) -> bool:
    drawings = read_json(layout.drawings(key))
    return drawings is not None and all(map(is_intact, _figure_files(drawings)))


def _figure_files(drawings: list[dict]) -> list[Path]:
    return [layout.FIGURES / name for drawn in drawings for name in drawn["files"].values()]
