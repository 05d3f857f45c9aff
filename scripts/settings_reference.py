"""Write docs/settings.md and the workflow's JSON schema from the declarations in foldwise.settings."""

import json
from pathlib import Path

from pydantic import BaseModel

from foldwise.settings.analyses import ANALYSES
from foldwise.settings.datasets import DatasetSettings
from foldwise.settings.figures import Figures
from foldwise.settings.kind import Kind
from foldwise.settings.learners import Imported
from foldwise.settings.models import KINDS
from foldwise.settings.schema import study_schema
from foldwise.settings.schemes import SCHEMES, Scheme
from foldwise.settings.study import TopLevel
from foldwise.settings.tuning import Tuning

DOCS = Path(__file__).parents[1] / "docs"
SCHEMA = DOCS.parent / "workflow/schemas/config.schema.json"
INTRODUCTION = """\
# Settings

Every key of a [study file](study-file.md). `scripts/settings_reference.py` writes this page from the code.
"""
ROLES = {
    "Learners": ("learner",),
    "Ensembles that wrap: one model per name in `over`, called `<ensemble>-<name>`": ("wraps",),
    "Ensembles that stand alone": ("alone",),
    "Ensembles that combine: one model": ("combines",),
    "References": ("reference",),
}


def rows(declaration: type[BaseModel], without: type[BaseModel] | None = None) -> list[str]:
    lines = []
    for key, field in declaration.model_fields.items():
        if without is None or key not in without.model_fields:
            value = round(field.default, 3) if isinstance(field.default, float) else field.default
            unset = field.default_factory is not None or value in (None, ())
            default = (
                "required" if field.is_required() else "" if unset else f"`{json.dumps(value).replace(chr(34), '')}`"
            )
            lines.append(f"`{key}` | {default} | {field.description or ''} |")
    return lines


def table(title: str, declaration: type[BaseModel]) -> str:
    return "\n".join(
        [f"## {title}\n", "| key | default | meaning |\n|---|---|---|", *(f"| {row}" for row in rows(declaration)), ""]
    )


def registry(title: str, declarations: dict[str, type[BaseModel]], shared: type[BaseModel] | None) -> str:
    lines = [f"## {title}\n", "| type | key | default | meaning |\n|---|---|---|---|"]
    for name, declaration in declarations.items():
        tasks = getattr(declaration, "tasks", ())
        only = f" For {tasks[0]} only." if len(tasks) == 1 else ""
        lines += [
            f"| **{name}** | | | {declaration.__doc__}{only} |",
            *(f"| | {row}" for row in rows(declaration, shared)),
        ]
    return "\n".join([*lines, ""])


def reference() -> str:
    models = [
        registry(title, {name: kind for name, kind in KINDS.items() if kind.role in roles}, Kind)
        for title, roles in ROLES.items()
    ]
    sections = [
        INTRODUCTION,
        table("Top level", TopLevel),
        table("Datasets", DatasetSettings),
        table("Any model", Kind),
        *models,
        registry("Imported models, in any section", {"an import path": Imported}, Kind),
        table("Any scheme", Scheme),
        registry("Resampling", dict(SCHEMES), Scheme),
        table("Tuning", Tuning),
        registry("Analyses", dict(ANALYSES), None),
        table("Figures", Figures),
    ]
    return "\n".join(sections)


if __name__ == "__main__":
    (DOCS / "settings.md").write_text(reference(), encoding="utf-8")
    SCHEMA.write_text(json.dumps(study_schema(), indent=1) + "\n", encoding="utf-8")
