"""From one panel's tables to its figures."""

from typing import Any

from foldwise.plan.records import PanelPlan
from foldwise.report import drawing
from foldwise.settings.outline import Outline
from foldwise.store import layout
from foldwise.store.files import write_json
from foldwise.store.frames import read_frames


def draw_panel(planned: dict[str, Any], outlined: dict[str, Any]) -> None:
    plan, outline = PanelPlan.model_validate(planned), Outline.model_validate(outlined)
    tables_key, drawings_key = plan.keys(outline, plan.lacking())
    tables = read_frames(layout.evaluation(tables_key))
    figures = drawing.draw_panel(outline, plan.dataset.name, plan.scheme.name, tables, layout.FIGURES)
    write_json(layout.drawings(drawings_key), [figure.model_dump(mode="json") for figure in figures])
