"""What drives the recommended model, which is known only once its dataset is evaluated."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from foldwise.jobs.evaluate_panel import tables_of
from foldwise.plan.records import Cell, PlannedPanel
from foldwise.store.columnar import read_frames, write_frames
from foldwise.store.files import inherited, read_json


def chosen_cells(panel: PlannedPanel) -> Iterator[tuple[str, Cell]]:
    """Of the panel's explaining cells, the importance of the recommended model, and the others of all that finished."""
    tables = read_frames(panel.evaluation)
    if "choice" not in tables:
        return
    choice, finished = tables["choice"], set(tables["estimates"]["model"])
    recommended = set(choice.loc[choice["measure"] == panel.dataset.judging.measure, "recommended"])
    for model, cell in panel.explaining:
        if model in (recommended if cell.analysis == "importance" else finished):
            yield model, cell


def write_explanation(path: Path, panel: PlannedPanel, cells: list[tuple[str, Cell]]) -> None:
    rows: dict[str, list[Any]] = defaultdict(list)
    for model, cell in cells:
        place = {"dataset": panel.dataset.name, "scheme": panel.scheme.name, "model": model}
        for name, found in read_json(cell.blocks[0].path, sure=True).items():
            rows[name] += [place | row for row in found]
    write_frames(path, tables_of(rows), inherited([panel.evaluation, *(cell.blocks[0].path for _, cell in cells)]))
