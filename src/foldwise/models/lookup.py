"""One model by its name in a study, with keywords in place of the study file's settings."""

import json
import sys
from collections import ChainMap
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from foldwise.datasets.reading.column_names import find, require, select
from foldwise.datasets.typing.target import default_positive
from foldwise.errors import StudyError, suggest
from foldwise.learners import imported
from foldwise.records.arrays import Floats
from foldwise.records.learner import Model
from foldwise.records.table import Table
from foldwise.settings.base import TaskName
from foldwise.settings.catalogue import NESTING, Catalogue, Listed, check_tuning
from foldwise.settings.datasets import DatasetSettings
from foldwise.settings.ensembles import Combiner
from foldwise.settings.judging import decision, stakes
from foldwise.settings.kind import Kind
from foldwise.settings.learners import Imported, WithParams
from foldwise.settings.models import IMPORT_PATH, KINDS, Recipe, kind_of, own_settings
from foldwise.settings.study import Study, parse_study
from foldwise.settings.study_file import load_study
from foldwise.settings.validation import checked
from foldwise.steps.decided import decided

OF_THE_DATASET = ("views", "positive")
RESERVED = (*OF_THE_DATASET, "tuning", "dataset")

Keywords = dict[str, Any]


class Lookup:
    """A keyword goes to the outermost model that has such a setting; `tree__max_depth` names the model itself."""

    def __init__(self, name: str, study_file: str | Path | None, keywords: Mapping[str, Any]) -> None:
        keywords = {key: _plain(value) for key, value in keywords.items()}
        self.name, self.catalogue = name, Catalogue(_study(study_file, keywords.get("tuning")))
        given = checked(DatasetSettings, {key: keywords.get(key) for key in OF_THE_DATASET}, name)
        self.datasets = (given, *self.catalogue.study.datasets.values())
        self.parts: dict[str, Listed] = {}
        """The model and those inside it, by the prefix of their keywords."""
        self._declare(name, "", {key: value for key, value in keywords.items() if key not in RESERVED}, {}, [])

    def settings(self) -> dict[str, Any]:
        """Every setting by its keyword, defaults included, but for those that are tuned."""
        return {
            prefix + key: value
            for prefix, listed in self.parts.items()
            for key, value in own_settings(listed.settings).items()
            if key not in listed.settings.searched
        }

    def does(self, task: TaskName, name: str | None = None) -> bool:
        listed = self.catalogue.models[name or self.name]
        members = [self.does(task, member) for member in listed.members]
        those_that_apply = members and getattr(listed.settings, "over", None) is None
        return task in self.catalogue.tasks(name or self.name) and (any(members) if those_that_apply else all(members))

    def recipe(self, table: Table, left_out: Collection[str]) -> Recipe:
        """A view may name a column that the study `left_out`, such as a suspected leak, and does without it."""
        patterns = ChainMap(*(dataset.views for dataset in self.datasets))
        used, names = {listed.settings.view for listed in self.parts.values()}, [each.name for each in table.columns]
        views = {
            view: tuple(sorted(kept))
            for view in patterns
            if view in used and (kept := select(patterns[view], [*names, *left_out], "X", f"views.{view}") & {*names})
        }
        task = table.task.name
        positive = None if table.is_regression else self._positive(table)
        of_dataset = self.source, table.classes, positive
        made = self.catalogue.recipe(self.name, task, views, positive, stakes(*of_dataset), decision(*of_dataset))
        for part in made.parts():
            if reason := part.misfit(len(table.classes)):
                raise StudyError(f"{self.name}: {reason}. Leave it out.")
        return made

    def _positive(self, table: Table) -> str | None:
        """The class that the keywords name, or else one of the study's datasets, or else a study's default."""
        if (given := self.datasets[0].positive) is not None:
            return require(given, table.classes, "y", "positive", "class")
        named = filter(None, (find(each.positive, table.classes) for each in self.datasets if each.positive))
        return next(named, default_positive(table.classes, np.bincount(table.y).tolist()))

    def decided(self, model: Model, table: Table, prior: Floats) -> Model:
        """With the dataset's threshold, or its costs where the study is judged by them."""
        positive = None if table.is_regression else self._positive(table)
        asked = decision(self.source, table.classes, positive)
        return decided(model, table, prior, asked, positive, self.catalogue.study.top.measure)

    def score_columns(self) -> set[str]:
        """Those that the model's `column` references read."""
        return {column for each in self.parts.values() if (column := vars(each.settings).get("column"))}

    def use(self, dataset: DatasetSettings, usual_positive: str | None) -> None:
        """Take X for this one of the study's datasets."""
        self.datasets = self.datasets[0], dataset.model_copy(update={"positive": dataset.positive or usual_positive})

    @property
    def source(self) -> DatasetSettings:
        """The settings that surely describe X: those of the dataset in use, or of a study's only one."""
        return self.datasets[1] if len(self.datasets) == 2 else self.datasets[0]

    def _declare(self, name: str, prefix: str, keywords: Keywords, tune: Keywords, outer_keys: list[str]) -> None:
        """Give `name` the keywords that are its own, and hand the rest to the models inside it."""
        if prefix.count("__") > NESTING:
            raise StudyError(f"{self.name}: ensembles nest deeper than the limit of {NESTING}, or contain themselves.")
        listed = self._find(name)
        kind, asked = type(listed.settings), keywords.pop("tune", None) or {}
        if not isinstance(asked, Mapping):  # `auto` is for this model, and not for those inside it.
            keywords["tune"], asked = asked, {}
        tune = tune | dict(asked)
        own, own_tune = (
            {
                key: given.pop(key)
                for key in list(given)
                if key.partition(".")[0] in kind.model_fields or _has_params(kind)
            }
            for given in (keywords, tune)
        )
        listed = self.parts[prefix] = self.catalogue.models[name] = self._changed(name, listed, own, own_tune)

        inside = [*listed.members, *filter(None, [getattr(listed.settings, "final", None)])]
        known = [*outer_keys, *own_settings(listed.settings)]
        handed: dict[str, tuple[Keywords, Keywords]] = {member: ({}, {}) for member in inside}
        for which, given in enumerate((keywords, tune)):
            for key, value in given.items():
                head, _, rest = key.partition("__")
                named = [member for member in inside if rest and head in (member, _head(member))]
                if not named and len(inside) != 1:
                    known += [f"{_head(member)}__{each}" for member in inside for each in self._keys(member)]
                    raise StudyError(f"{self.name}: unknown setting '{key}'. {suggest(key, known)}")
                for member in named or inside:
                    handed[member][which][rest if named else key] = value
        for member, (theirs, their_tune) in handed.items():
            label = _head(member) if [*map(_head, handed)].count(_head(member)) == 1 else member
            self._declare(member, f"{prefix}{label}__", theirs, their_tune, known)

    def _changed(self, name: str, listed: Listed, keywords: Keywords, tune: Keywords) -> Listed:
        kind, values = type(listed.settings), listed.settings.model_dump(exclude_unset=True)
        if kind.role == "wraps" and "over" in keywords:
            raise StudyError(f"{name}: its name tells what it wraps, as in 'bagging-tree'. Leave out `over`.")
        # A setting that is given is no longer searched, so that the value which a study chose can be fixed.
        if tune or listed.settings.tune != "auto":
            searched = listed.settings.searched if "tune" in values else {}
            values["tune"] = {key: each for key, each in searched.items() if key not in keywords} | tune
        if _has_params(kind):
            loose = {key: keywords.pop(key) for key in list(keywords) if key not in kind.model_fields}
            values["params"] = values.get("params", {}) | (keywords.pop("params", None) or {}) | loose
        settings = checked(kind, values | keywords, name)
        check_tuning(name, settings, self.catalogue.study.tuning.trials)
        if isinstance(settings, Imported):
            self.catalogue.inspections[name] = imported.check(listed.type, settings.params)
        elif isinstance(settings, WithParams):
            resolve_name(f"{kind.implementation.partition(':')[0]}:check_names")(settings.params)
        over = settings.over if isinstance(settings, Combiner) else None
        return replace(listed, settings=settings, members=self.catalogue.with_variants(over or listed.members))

    def _keys(self, name: str) -> list[str]:
        return list(own_settings(self._find(name).settings))

    def _find(self, name: str) -> Listed:
        if name not in self.catalogue.models:
            kind = kind_of(name)
            if name in KINDS and kind.role == "wraps":
                raise StudyError(f"'{name}' wraps another model. Name both, as in '{name}-tree'.")
            if name == "column" or kind.role == "combines" or IMPORT_PATH.fullmatch(name):
                learners = [each for each, entry in self.catalogue.study.models.items() if entry.section == "learners"]
                members = tuple(learners) if kind.role == "combines" else ()
                return Listed(name, "ensembles", name, kind.model_construct(), members)
            if name.partition("-")[0] not in KINDS:
                raise StudyError(f"no model is called '{name}'. {suggest(name, [*self.catalogue.models, *KINDS])}")
        return self.catalogue.find(name, "model")


def _head(name: str) -> str:
    """What stands for a model in a keyword: `adaboost` for `adaboost-stump`, `SVC` for `sklearn.svm.SVC`."""
    return name.partition("-")[0].rpartition(".")[2]


def _has_params(kind: type[Kind]) -> bool:
    return "params" in kind.model_fields


def _study(path: str | Path | None, tuning: Any) -> Study:
    if path is None:
        return _without_a_file(json.dumps(tuning, default=repr))
    study = load_study(path, None if tuning is None else {"tuning": tuning})
    if str(study.folder) not in sys.path:
        sys.path.append(str(study.folder))
    return study


@cache
def _without_a_file(tuning: str) -> Study:
    return parse_study({"ensembles": [], "tuning": json.loads(tuning)}, Path(), "estimator", "estimator")


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, which a parameter search hands out, as the values that a study file holds."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value
