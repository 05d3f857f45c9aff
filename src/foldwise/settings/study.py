"""A study: its top-level settings and its sections, validated."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from foldwise.errors import StudyError, suggest
from foldwise.settings import defaults, limits
from foldwise.settings.analyses import ANALYSES, Analysis
from foldwise.settings.base import Names, Positive, Settings, Share, Text
from foldwise.settings.datasets import BUILT_IN, FILE_KEYS, GENERATORS, DatasetSettings
from foldwise.settings.figures import Figures
from foldwise.settings.kind import Kind
from foldwise.settings.measures import MEASURES, RANKED
from foldwise.settings.models import IMPORT_PATH, KINDS, kind_of
from foldwise.settings.schemes import SCHEMES, Scheme
from foldwise.settings.tuning import Tuning
from foldwise.settings.validation import checked, shown
from foldwise.settings.variants import Variant, variants

MODEL_SECTIONS = ("learners", "ensembles", "references")
NAME_BYTES = 150


class TopLevel(Settings):
    name: Text | None = None
    """The report's folder under `reports/`. Default: the file's stem."""
    seed: int = 1
    """Every random draw follows from this."""
    measure: str | None = None
    """The headline measure. Default: `error`, `auc` where the rarer of two classes is under 20%, or `rmse`."""
    measures: Names = ()
    """More measures to show beside it, and to rank by across datasets."""
    alpha: Share = 0.05
    """The level of every verdict; intervals cover 1 − alpha."""
    margin: Positive | None = None
    """Two models are `equivalent` when the interval of their difference lies within ± this."""
    control: Text | None = None
    """Compare each model with this one alone, instead of all pairs."""
    explain: bool = True
    """Show what drives the recommended model, and the coefficients of the linear ones."""
    timeout: Annotated[float, Field(gt=0, le=1e8)] | None = None
    """Seconds that one fit and its predictions may take."""


@dataclass(frozen=True)
class Declared:
    """A model as a section declares it."""

    section: str
    type: str
    settings: Kind
    variant: Variant | None = None
    declared: Kind | None = None
    """Of a variant, the settings with their `vary`."""


@dataclass(frozen=True)
class Study:
    name: str
    folder: Path
    """What its paths are relative to."""
    origin: str
    """How messages name it."""
    top: TopLevel
    tuning: Tuning
    figures: Figures
    datasets: dict[str, DatasetSettings]
    models: dict[str, Declared]
    schemes: dict[str, Scheme]
    analyses: dict[str, Analysis]
    defaulted: frozenset[str]
    """The sections that it left out."""

    def resolved(self) -> dict[str, Any]:
        """The study with its defaults filled in, and with only the base name of an absolute path."""
        document: dict[str, Any] = self.top.model_dump(exclude_none=True) | {"name": self.name}
        document["datasets"] = {name: _dump(settings) for name, settings in self.datasets.items()}
        for settings in document["datasets"].values():
            settings |= {key: Path(settings[key]).name for key in FILE_KEYS if settings.get(key, " ")[0] == "/"}
        document |= {section: {} for section in MODEL_SECTIONS}
        for name, entry in self.models.items():
            written = entry.variant.of if entry.variant else name
            document[entry.section][written] = {"type": entry.type} | _dump(entry.declared or entry.settings)
        document["resampling"] = {name: {"type": type_of(each)} | _dump(each) for name, each in self.schemes.items()}
        document["analyses"] = {name: _dump(each) for name, each in self.analyses.items()}
        return document | {"tuning": _dump(self.tuning), "figures": _dump(self.figures)}


def type_of(scheme: Scheme) -> str:
    return next(name for name, declaration in SCHEMES.items() if type(scheme) is declaration)


def parse_study(document: Any, folder: Path, name: str, origin: str) -> Study:
    """Validate a study's plain values. `name` serves where they give none."""
    try:
        return _parse(document, folder, name, origin)
    except StudyError as error:
        raise StudyError(f"{origin}: {error}") from None


def checked_name(name: str) -> str:
    """The name of a study, which becomes the name of a folder."""
    if name.strip(". ") == "" or re.search(r"[/\\\x00-\x1f]", name) or len(name.encode(errors="replace")) > NAME_BYTES:
        raise StudyError(
            f"name: {shown(name)} cannot name a folder. Use at most {NAME_BYTES} characters, and no slash."
        )
    return name


def _parse(document: Any, folder: Path, name: str, origin: str) -> Study:
    if not isinstance(document, Mapping):
        found = "nothing" if document is None else shown(document)
        raise StudyError(f"expected keys such as `datasets:` and `learners:`, but found {found}.")
    known = [*TopLevel.model_fields, *defaults.SECTIONS, "tuning", "figures"]
    for key in document:
        if key not in known:
            raise StudyError(f"unknown key {shown(key)}. {suggest(key, known)}")
    top = checked(TopLevel, {key: document[key] for key in TopLevel.model_fields if key in document}, "")
    tuning = checked(Tuning, document.get("tuning"), "tuning")
    for shown_measure in top.measures:
        if shown_measure not in MEASURES:
            raise StudyError(f"measures: {shown(shown_measure)} is no measure. {suggest(shown_measure, MEASURES)}")
    for place, measure in (("measure", top.measure), ("tuning.measure", tuning.measure)):
        if measure is not None and measure not in RANKED:
            raise StudyError(f"{place}: {shown(measure)} is no measure to rank by. {suggest(measure, RANKED)}")
    defaulted = frozenset(section for section in defaults.SECTIONS if section not in document)
    sections = {
        section: dict(_entries(section, document.get(section, default)))
        for section, default in defaults.SECTIONS.items()
    }
    study = Study(
        name=checked_name(top.name or name),
        folder=folder,
        origin=origin,
        top=top,
        tuning=tuning,
        figures=checked(Figures, document.get("figures"), "figures"),
        datasets={key: _dataset(key, values) for key, values in sections["datasets"].items()},
        models=_models(sections, defaulted),
        schemes={key: _scheme(key, values) for key, values in sections["resampling"].items()},
        analyses={key: _analysis(key, values) for key, values in sections["analyses"].items()},
        defaulted=defaulted,
    )
    if not study.datasets:
        raise StudyError("datasets: there is none. Name a bundled set, or give a `path` and a `target`.")
    return study


def _entries(section: str, content: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """A section's names and settings, from a mapping, a list of names and mappings, or one name."""
    seen = set()
    for item in content if isinstance(content, list | tuple) else [] if content is None else [content]:
        for key, values in item.items() if isinstance(item, Mapping) else [(item, None)]:
            if not isinstance(key, str | int | float) or not str(key).strip():
                raise StudyError(f"{section}: expected a name, but found {shown(key)}.")
            if not isinstance(values, Mapping | None):
                raise StudyError(
                    f"{section}.{key}: expected settings such as {{key: value}}, or nothing, but found {shown(values)}."
                )
            if str(key) in seen:
                raise StudyError(f"{section}: '{key}' is given twice. Give each its own name and a `type`.")
            seen.add(str(key))
            yield str(key), dict(values or {})


def _dataset(name: str, values: dict[str, Any]) -> DatasetSettings:
    place = f"datasets.{name}"
    settings = checked(DatasetSettings, values, place)
    if settings.openml is not None:
        if settings.path is not None or settings.type is not None:
            raise StudyError(f"{place}: give one of `openml`, `path` and `type`, not several.")
    elif settings.path is None:
        settings = settings.model_copy(update={"type": settings.type or name})
        if settings.type not in BUILT_IN:
            raise StudyError(
                f"{place}: '{settings.type}' is no bundled set or generator, and has no `path`. "
                f"{suggest(settings.type, BUILT_IN)}"
            )
    elif settings.type is not None:
        raise StudyError(f"{place}: give either `type` or `path`, not both.")
    if settings.type not in GENERATORS and (settings.rows is not None or settings.draws > 1):
        raise StudyError(f"{place}: `rows` and `draws` are for the generators ({', '.join(GENERATORS)}) only.")
    return settings


def _models(sections: dict[str, dict[str, Any]], defaulted: frozenset[str]) -> dict[str, Declared]:
    declared = {name for section in MODEL_SECTIONS if section not in defaulted for name in sections[section]}
    models: dict[str, Declared] = {}
    for section in MODEL_SECTIONS:
        for name, values in sections[section].items():
            if section in defaulted and name in declared:
                continue
            for each, entry in _varied(name, _model(section, name, values)):
                if each in models:
                    raise StudyError(f"{section}.{each}: {models[each].section} has this name already. Rename one.")
                models[each] = entry
    if models.setdefault("prior", _model("references", "prior", {})).type != "prior":
        raise StudyError("the name 'prior' is taken by the model that every study has. Rename yours.")
    return models


def _varied(name: str, entry: Declared) -> Iterator[tuple[str, Declared]]:
    if not entry.settings.vary:
        yield name, entry
        return
    for variant, settings in variants(name, entry.settings, f"{entry.section}.{name}"):
        yield variant.name, Declared(entry.section, entry.type, settings, variant, entry.settings)


def _model(section: str, name: str, values: dict[str, Any]) -> Declared:
    place = f"{section}.{name}"
    type_name = str(values.pop("type", None) or ("column" if "column" in values else name))
    if type_name not in KINDS and not IMPORT_PATH.fullmatch(type_name):
        raise StudyError(
            f"{place}: unknown type '{type_name}'. {suggest(type_name, KINDS)} "
            "A `type` may also be an import path, such as sklearn.svm.SVC."
        )
    if kind_of(type_name).role in ("wraps", "combines") and section != "ensembles":
        raise StudyError(f"{place}: '{type_name}' is made of other models. Move it to `ensembles`.")
    return Declared(section, type_name, checked(kind_of(type_name), values, place))


def _scheme(name: str, values: dict[str, Any]) -> Scheme:
    place = f"resampling.{name}"
    type_name = str(values.pop("type", None) or name)
    if type_name not in SCHEMES:
        raise StudyError(f"{place}: unknown type '{type_name}'. {suggest(type_name, SCHEMES)}")
    scheme = checked(SCHEMES[type_name], values, place)
    if scheme.count(1) > limits.SPLITS:
        raise StudyError(f"{place}: {scheme.count(1):,} splits are past the limit of {limits.SPLITS:,}. Repeat less.")
    return scheme


def _analysis(name: str, values: dict[str, Any]) -> Analysis:
    if name not in ANALYSES:
        raise StudyError(f"analyses: unknown analysis '{name}'. {suggest(name, ANALYSES)}")
    return checked(ANALYSES[name], values, f"analyses.{name}")


def _dump(settings: Settings) -> dict[str, Any]:
    return {key: value for key, value in settings.model_dump(mode="json").items() if value not in (None, "", [], {})}
