"""A study's models by name: ensembles spread over their members, and resolved into recipes."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import prod
from typing import Any

from foldwise.errors import StudyError, suggest
from foldwise.settings import limits
from foldwise.settings.base import TaskName
from foldwise.settings.imports import Inspection, shown_path, with_shown_paths
from foldwise.settings.kind import Kind, Range, Shape
from foldwise.settings.learners import Imported, WithParams
from foldwise.settings.measures import ONE_SIDED
from foldwise.settings.models import KINDS, Recipe, kind_of, own_settings, weighs_positives
from foldwise.settings.outline import ModelOutline
from foldwise.settings.steps import STEPS, Select, Stakes, Steps
from foldwise.settings.study import Study
from foldwise.settings.tuning import Decision
from foldwise.settings.validation import checked
from foldwise.settings.variants import Variant

NEED_A_POSITIVE = (*ONE_SIDED, "average_precision", "imprecision", "cost")
NESTING = 10
TYPICAL = Shape(rows=1000, features=20, width=20, outputs=2)
"""The table on which the declared costs of models are compared."""


class NotApplicable(StudyError):
    """A model that makes no sense on a dataset. A study skips the cell, with this reason."""


@dataclass(frozen=True)
class Listed:
    place: str
    section: str
    type: str
    settings: Kind
    members: tuple[str, ...] = ()
    variant: Variant | None = None


class Catalogue:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.models: dict[str, Listed] = {}
        """The models that the report shows. A member may also be a built-in kind that the study does not declare."""
        self.inspections: dict[str, Inspection] = {}
        """What trying a model has shown, by its name. Whoever tries the models fills this in."""
        learners = tuple(name for name, entry in study.models.items() if entry.section == "learners")
        try:
            for name, entry in study.models.items():
                place = f"{entry.section}.{entry.variant.of if entry.variant else name}"
                check_tuning(place, entry.settings, study.tuning.trials)
                over = getattr(entry.settings, "over", ())
                if over is None:
                    over = entry.settings.default_members or learners
                over = self.with_variants(over)
                if entry.settings.role == "combines" and len(set(over)) < max(len(over), 1):
                    raise StudyError(f"{place}: `over` needs at least one model, and each only once.")
                spread = [(name, over, entry.variant)]
                if entry.settings.role == "wraps":
                    wrapped = {one: self._wrapping(entry.variant or Variant(name, {}), one) for one in over}
                    spread = [(wrapped[one].name, (one,), wrapped[one]) for one in over]
                for model, members, variant in spread:
                    if model in self.models:
                        raise StudyError(f"{place}: two models are called '{model}'. Rename one.")
                    self.models[model] = Listed(place, entry.section, entry.type, entry.settings, members, variant)
            for name, listed in self.models.items():
                self._check_members(listed, (name,))
            if study.top.control not in (None, *self.models):
                raise StudyError(
                    f"control: no model is '{study.top.control}'. {suggest(study.top.control, self.models)}"
                )
        except StudyError as error:
            raise StudyError(f"{study.origin}: {error}") from None

    def with_variants(self, names: Iterable[str]) -> tuple[str, ...]:
        """The name of a model with `vary` stands for all its variants."""
        return tuple(each for name in names for each in self._variants_of(name) or [name])

    def _variants_of(self, name: str) -> list[str]:
        known = {each: entry.variant for each, entry in self.study.models.items() if entry.settings.role != "wraps"}
        known |= {each: listed.variant for each, listed in self.models.items()}
        return [each for each, variant in known.items() if variant and variant.of == name]

    def _wrapping(self, ensemble: Variant, member: str) -> Variant:
        """An ensemble is varied by its own settings, and by those of the model that it wraps."""
        found = self.models.get(member) or self.study.models.get(member)
        inner = found.variant if found and found.variant else Variant(member, {})
        own = {f"{ensemble.of}.{key}" if key in inner.levels else key: at for key, at in ensemble.levels.items()}
        return Variant(f"{ensemble.of}-{inner.of}", {**inner.levels, **own})

    def outline(self, name: str) -> ModelOutline:
        listed = self.models[name]
        settings, inspection = self._own_settings(name), self.inspections.get(name)
        settings |= listed.settings.model_dump(include={"view", "final", *STEPS}, exclude_defaults=True)
        if searched := listed.settings.searched:
            settings["tune"] = {key: each if isinstance(each, list) else dict(each) for key, each in searched.items()}
        return ModelOutline(
            name=name,
            type=(inspection and inspection.description) or listed.type,
            section=listed.section,
            members=listed.members,
            settings=with_shown_paths(settings),
            cost=self._cost(name),
            readable=listed.settings.readable,
            rank=listed.settings.rank,
            variant_of=listed.variant.of if listed.variant and listed.variant.levels else None,
            levels=dict(listed.variant.levels) if listed.variant else {},
        )

    def tasks(self, name: str) -> tuple[TaskName, ...]:
        """Those that the model can do, whatever its members can."""
        return (self.inspections.get(name) or self.find(name, "model").settings).tasks

    def _own_settings(self, name: str) -> dict[str, Any]:
        """With the `input` that an imported estimator gets."""
        settings = own_settings(self.find(name, "model").settings)
        if "input" in settings and name in self.inspections:
            usual = self.inspections[name].input
            settings["input"] = usual and (settings["input"] or usual)
        return settings

    def _cost(self, name: str) -> float:
        views = {
            view: ("",) * int(TYPICAL.features) for dataset in self.study.datasets.values() for view in dataset.views
        }
        for task in self.models[name].settings.tasks:
            with suppress(NotApplicable):
                return self.recipe(name, task, views).seconds(TYPICAL)
        return 0.0

    def recipe(
        self,
        name: str,
        task: TaskName,
        views: Mapping[str, tuple[str, ...]] | None = None,
        positive: str | None = None,
        stakes: Stakes | None = None,
        decision: Decision | None = None,
    ) -> Recipe:
        """The model for a dataset with this task, and with these columns in each of its views."""
        listed = self.find(name, "model")
        settings = listed.settings
        if task not in self.tasks(name):
            raise NotApplicable(f"{shown_path(listed.type)} does not do {task}")
        if settings.view is not None and settings.view not in (views or {}):
            raise NotApplicable(f"the dataset has no view '{settings.view}'")

        def resolve(member: str) -> Recipe:
            return self.recipe(member, task, views, positive, stakes, decision)

        members = []
        for member in listed.members:
            try:
                members.append(resolve(member))
            except NotApplicable:
                # "All learners" means all that apply.
                if getattr(settings, "over", None) is not None or (member == listed.members[-1] and not members):
                    raise
        final = None
        if "final" in settings.takes:
            final = resolve(getattr(settings, "final", None) or ("linear" if task == "regression" else "logistic"))
        tuning = self.study.tuning.for_task(task, self.study.top.measure) if settings.searched else None
        if tuning and settings.tune == "auto":
            tuning = tuning.model_copy(update={"halving": True})
        one_sided = "positive" in settings.takes or (tuning is not None and tuning.measure in NEED_A_POSITIVE)
        cuts = [settings.threshold, *(each for key, each in settings.searched.items() if key.startswith("threshold"))]
        heeded = decision.heeded_by(tuning.measure) if decision and tuning else Decision()
        one_sided |= weighs_positives(vars(settings)) or any(cuts) or heeded.threshold is not None
        by_cost = any("cost" in (each if isinstance(each, list) else [each]) for each in cuts)
        return Recipe(
            type=listed.type,
            settings=self._own_settings(name),
            members=tuple(members),
            final=final,
            columns=views[settings.view] if views and settings.view is not None else None,
            steps=settings.steps,
            tune=settings.searched,
            tuning=tuning,
            positive=positive if one_sided else None,
            decision=heeded,
            stakes=stakes if by_cost and stakes else Stakes(),
        )

    def find(self, name: str, place: str) -> Listed:
        """A declared model, or else a built-in kind with its defaults, such as `lda` or `adaboost-stump`."""
        if name in self.models:
            return self.models[name]
        type_name, dash, member = name.partition("-")
        kind = kind_of(type_name)
        needs_settings = kind.role == "combines" or any(field.is_required() for field in kind.model_fields.values())
        if type_name not in KINDS or needs_settings or (kind.role == "wraps") != bool(dash):
            raise StudyError(f"{place}: no model is called '{name}'. {suggest(name, self.models)}")
        return Listed(place, "learners", type_name, kind(), (member,) if dash else ())

    def _check_members(self, listed: Listed, trail: tuple[str, ...]) -> None:
        final = getattr(listed.settings, "final", None)
        for member in (*listed.members, *([final] if final else [])):
            if member in trail:
                raise StudyError(f"{listed.place}: a model cannot contain itself ({' → '.join((*trail, member))}).")
            if len(trail) > NESTING:
                raise StudyError(f"{listed.place}: ensembles nest deeper than the limit of {NESTING}.")
            self._check_members(self.find(member, listed.place), (*trail, member))


def check_tuning(place: str, settings: Kind, trials: int | None) -> None:
    if settings.tune == "auto":
        if isinstance(settings, Imported):
            raise StudyError(f"{place}.tune: only built-in models have `auto`. List values, as in {{C: [0.1, 1, 10]}}.")
        return
    own = own_settings(settings)
    for key, values in settings.searched.items():
        if isinstance(values, Range) and (values.low >= values.high or (values.log and values.low <= 0)):
            raise StudyError(f"{place}.tune.{key}: `low` must be below `high`, and above 0 with `log`.")
        if settings.owns(key, isinstance(settings, WithParams)):
            amounts = (
                {"select.by": Steps(select=Select(k=1))} if {"select.k", "select.share"} & {*settings.searched} else {}
            )
            for value in (values.low, values.high) if isinstance(values, Range) else values:
                amounts.get(key, settings.steps).with_value(key, value, f"{place}.tune")
        elif key in own:
            for value in (values.low, values.high) if isinstance(values, Range) else values:
                checked(type(settings), own | {key: value}, f"{place}.tune")
        elif not isinstance(settings, WithParams):
            raise StudyError(f"{place}.tune: unknown setting '{key}'. {suggest(key, own)}")
    grid = [len(values) for values in settings.searched.values() if isinstance(values, list)]
    if trials is None and len(grid) == len(settings.searched) and prod(grid) > limits.TUNING_CANDIDATES:
        raise StudyError(
            f"{place}.tune: a grid of {prod(grid):,} points is past the limit of {limits.TUNING_CANDIDATES:,}. "
            "Search it at random, with `tuning: {trials: 100}`."
        )
