"""The study file's JSON schema, made from the same declarations that validate it."""

from typing import Any

from pydantic import BaseModel

from foldwise.settings.analyses import ANALYSES
from foldwise.settings.datasets import DatasetSettings
from foldwise.settings.figures import Figures
from foldwise.settings.learners import Imported
from foldwise.settings.measures import RANKED
from foldwise.settings.models import KINDS
from foldwise.settings.schemes import SCHEMES
from foldwise.settings.study import MODEL_SECTIONS, TopLevel
from foldwise.settings.tuning import Tuning


def study_schema() -> dict[str, Any]:
    definitions: dict[str, Any] = {}

    def settings(declaration: type[BaseModel], type_schema: Any = None) -> dict[str, Any]:
        schema = declaration.model_json_schema()
        definitions.update(schema.pop("$defs", {}))
        if type_schema:
            schema["properties"]["type"] = type_schema
        definitions[declaration.__name__] = schema | {"type": ["object", "null"]}
        return {"$ref": f"#/$defs/{declaration.__name__}"}

    def section(entries: dict[str, Any]) -> dict[str, Any]:
        mapping = {"type": "object"} | entries
        return {
            "anyOf": [
                mapping,
                {"type": "array", "items": {"anyOf": [{"type": "string"}, mapping]}},
                {"type": ["string", "null"]},
            ]
        }

    def typed(registry: dict[str, Any], *others: Any) -> dict[str, Any]:
        named = {name: settings(declaration, {"const": name}) for name, declaration in registry.items()}
        choice = {"anyOf": [*named.values(), *others]}
        by_name = {
            name: {"if": {"type": "object", "required": ["type"]}, "then": choice, "else": each}
            for name, each in named.items()
        }
        return section({"properties": by_name, "additionalProperties": choice})

    definitions["models"] = typed(KINDS, settings(Imported, {"type": "string", "pattern": r"\."}))
    schema = TopLevel.model_json_schema()
    schema["properties"]["measure"]["anyOf"] = [{"enum": [*RANKED, None]}]
    schema["properties"] |= {
        "datasets": section({"additionalProperties": settings(DatasetSettings)}),
        **{name: {"$ref": "#/$defs/models"} for name in MODEL_SECTIONS},
        "resampling": typed(SCHEMES),
        "analyses": section(
            {"properties": {name: settings(each) for name, each in ANALYSES.items()}, "additionalProperties": False}
        ),
        "tuning": settings(Tuning),
        "figures": settings(Figures),
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": "foldwise study",
        "$defs": definitions,
    }
