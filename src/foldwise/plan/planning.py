"""A study's plan: its outline, its cells, and the panels in which they are compared."""

from dataclasses import dataclass

from foldwise.errors import StudyError, suggest
from foldwise.plan.applicability import check_model, check_predictions, count_splits
from foldwise.plan.cell_keys import Address, Cells
from foldwise.plan.records import Cell, PlannedPanel
from foldwise.plan.survey import Dataset, Survey
from foldwise.settings.analyses import explaining
from foldwise.settings.catalogue import Catalogue, NotApplicable
from foldwise.settings.judging import decision, judging, stakes, views
from foldwise.settings.measures import MEASURES
from foldwise.settings.models import Recipe
from foldwise.settings.outline import DatasetOutline, Outline, Problem, SchemeOutline
from foldwise.settings.schemes import Fixed, Given, Scheme, Sites
from foldwise.settings.study import Study, type_of
from foldwise.store import layout
from foldwise.store.keys import key_of, versions

LIBRARIES = (
    "foldwise",
    "snakemake",
    "numpy",
    "scipy",
    "numba",
    "pandas",
    "sklearn",
    "xgboost",
    "matplotlib",
    "seaborn",
)
FEW_PANELS, DRAW_SHARES = 8, 2
"""A small study ends waiting for its last panel's figures, so those of each are dealt to several jobs."""


@dataclass(frozen=True)
class StageCode:
    """The code behind each stage, which enters the keys of what the stage makes."""

    fit: str
    """A module, whose hash each cell joins with that of its own model."""
    evaluate: str
    explain: str
    report: str


@dataclass(frozen=True)
class Plan:
    """All that a run of a study makes, and where."""

    study: Study
    outline: Outline
    folder: layout.StudyFolder
    survey: Survey
    panels: list[PlannedPanel]
    cells: list[Cell]
    problems: list[Problem]
    key: str
    """A hash of all that the report depends on."""


def make_plan(catalogue: Catalogue, found: Survey, code: StageCode) -> Plan:
    """Validate a study against its data, and work out its cells. Reads no file, and fits nothing."""
    _check_against_data(catalogue, found)
    planner = _Planner(catalogue, found, code)
    for dataset in found.datasets:
        try:
            planner.add(dataset)
        except StudyError as error:
            raise StudyError(f"{catalogue.study.origin}: datasets.{dataset.entry}: {error}") from None
    return planner.plan()


def library_versions(modules: list[str]) -> dict[str, str]:
    return {name: version for module in modules for name, version in versions(module).items()}


def _check_against_data(catalogue: Catalogue, found: Survey) -> None:
    """What applies to no dataset at all is a misspelling, not a cell to skip."""
    study = catalogue.study
    summaries = [dataset.facts.summary for dataset in found.datasets]
    in_files = [name for summary in summaries for name in (*summary.features, *summary.left_out)]
    for name, inspection in found.inspections.items():
        for picked in sorted(set(inspection.columns) - set(in_files)):
            place = f"{study.origin}: {catalogue.models[name].place}"
            raise StudyError(
                f"{place}: it picks the column '{picked}', which is no feature. {suggest(picked, in_files)}"
            )
    view_names = {name for settings in study.datasets.values() for name in settings.views}
    columns = {entry.section + "." + name: vars(entry.settings).get("column") for name, entry in study.models.items()}
    columns |= {f"resampling.{name}": each.column for name, each in study.schemes.items() if isinstance(each, Given)}
    for place, column in columns.items():
        if column is not None and not any(column in summary.aside for summary in summaries):
            raise StudyError(
                f"{study.origin}: {place}: no dataset has a column '{column}'. {suggest(column, in_files)}"
            )
    for listed in catalogue.models.values():
        if (view := listed.settings.view) not in (None, *view_names):
            advice = suggest(view, sorted(view_names))
            raise StudyError(f"{study.origin}: {listed.place}: no dataset has a view '{view}'. {advice}")
    for place, measure in (("measure", study.top.measure), ("tuning.measure", study.tuning.measure)):
        if measure and all(summary.task != MEASURES[measure].task for summary in summaries):
            raise StudyError(
                f"{study.origin}: {place}: '{measure}' is for {MEASURES[measure].task}, but every target is taken as "
                f"{summaries[0].task}. Choose another measure, or set the dataset's `task`."
            )


def _sources(panel: PlannedPanel) -> list[str]:
    """The keyed names of the files that hold a panel's tables."""
    return [path.name for path in (panel.evaluation, panel.explanation) if path]


def _views(dataset: Dataset) -> dict[str, tuple[str, ...]]:
    """A twin has its dataset's views, less the columns that it lacks."""
    features = set(dataset.facts.summary.features)
    named = views(dataset.settings, (dataset.twin_of or dataset).facts.summary)
    return {name: kept for name, columns in named.items() if (kept := tuple(filter(features.__contains__, columns)))}


class _Planner:
    def __init__(self, catalogue: Catalogue, found: Survey, code: StageCode) -> None:
        self.study, self.catalogue, self.found, self.code = catalogue.study, catalogue, found, code
        catalogue.inspections = found.inspections
        self.folder = layout.StudyFolder(self.study.name)
        self.cells = Cells(self.folder, self.study.top.seed, code.fit, found.user_code)
        self.models = {name: catalogue.outline(name) for name in catalogue.models}
        self.schemes: dict[str, SchemeOutline] = {}
        self.datasets: list[DatasetOutline] = []
        self.panels: list[PlannedPanel] = []
        self.problems: list[Problem] = []

    def add(self, dataset: Dataset) -> None:
        summary = dataset.facts.summary
        self.problems += [Problem(kind="data", dataset=dataset.name, message=each.message) for each in summary.findings]
        splits = {}
        for name, scheme in self._schemes_of(dataset).items():
            try:
                splits[name] = count_splits(scheme, dataset.facts)
                self.schemes[name] = SchemeOutline(name=name, type=type_of(scheme), settings=scheme.model_dump())
            except NotApplicable as reason:
                self._skip(dataset, name, "", reason)
        first = next((self.schemes[name].type for name in splits), "")
        outline = DatasetOutline(
            name=dataset.name,
            summary=summary,
            judging=judging(self.study.top, dataset.settings, summary, first),
            schemes=tuple(splits),
            digest=dataset.digest,
            family=dataset.entry if dataset.settings.draws > 1 else None,
            twin=next((each.name for each in self.found.datasets if each.twin_of is dataset), None),
            twin_of=dataset.twin_of.name if dataset.twin_of else None,
        )
        recipes = self._recipes(dataset, outline)
        if splits:
            self.datasets.append(outline)
        for name, count in splits.items():
            self.panels.append(self._panel(dataset, outline, self.schemes[name], count, recipes))

    def plan(self) -> Plan:
        study = self.study
        if not self.panels:
            skips = [
                f"{each.scheme} on {each.dataset}: {each.message}" for each in self.problems if each.kind == "skipped"
            ]
            raise StudyError(f"{study.origin}: nothing can run: {skips[0] if skips else '`resampling` is empty'}.")
        used = {name for panel in self.panels for name in panel.models}
        imported = sorted(
            {path.partition(".")[0] for path in self.found.user_code}
            | {library for each in self.found.inspections.values() for library in each.libraries}
        )
        outline = Outline(
            name=study.name,
            seed=study.top.seed,
            datasets=tuple(self.datasets),
            schemes=tuple(self.schemes[name] for name in study.schemes | self.schemes if name in self.schemes),
            models=tuple(model for name, model in self.models.items() if name in used),
            figures=study.figures,
            study=study.resolved(),
            versions=library_versions([*LIBRARIES, *imported]),
        )
        looks = outline.model_dump_json(include={"figures", "models", "schemes"})
        panels = [self._with_drawings(panel, looks) for panel in self.panels]
        problems = [problem.model_dump() for problem in self.problems]
        key = key_of(outline.model_dump_json(), problems, list(map(_sources, panels)), self.code.report)
        cells = list(self.cells.by_key.values())
        return Plan(study, outline, self.folder, self.found, panels, cells, self.problems, key)

    def _with_drawings(self, panel: PlannedPanel, looks: str) -> PlannedPanel:
        if panel.dataset.family is not None:
            return panel
        shares = DRAW_SHARES if len(self.panels) <= FEW_PANELS else 1
        key = key_of(_sources(panel), looks, panel.dataset.model_dump_json(), self.code.report, shares)
        place = panel.dataset.name, panel.scheme.name
        drawings = tuple(self.folder.drawings(*place, key_of(key, share)) for share in range(shares))
        return panel.model_copy(update={"drawings": drawings})

    def _schemes_of(self, dataset: Dataset) -> dict[str, Scheme]:
        settings, schemes = dataset.settings, dict(self.study.schemes)
        has_test_set = settings.test is not None or settings.test_rows or settings.draws > 1
        if has_test_set and not any(isinstance(scheme, Fixed) for scheme in schemes.values()):
            schemes.setdefault("fixed", Fixed())
        if settings.site is not None and not any(isinstance(scheme, Sites) for scheme in schemes.values()):
            schemes.setdefault("sites", Sites())
        for name in settings.resampling or ():
            if name not in schemes:
                raise StudyError(f"resampling: the study has no scheme '{name}'. {suggest(name, schemes)}")
        return schemes if settings.resampling is None else {name: schemes[name] for name in settings.resampling}

    def _recipes(self, dataset: Dataset, outline: DatasetOutline) -> dict[str, Recipe]:
        summary, columns, recipes = outline.summary, _views(dataset), {}
        for name, listed in self.catalogue.models.items():
            try:
                positive = outline.judging.positive
                recipe = self.catalogue.recipe(
                    name,
                    summary.task,
                    columns,
                    positive,
                    stakes(dataset.settings, summary.classes, positive),
                    decision(dataset.settings, summary.classes, positive),
                )
                check_model(recipe, summary)
                recipes[name] = recipe
            except NotApplicable as reason:
                # The default sections hold models for both tasks. Nobody asked for those of the other.
                if listed.section not in self.study.defaulted:
                    for scheme in outline.schemes:
                        self._skip(dataset, scheme, name, reason)
        return recipes

    def _panel(
        self, dataset: Dataset, outline: DatasetOutline, scheme: SchemeOutline, splits: int, recipes: dict[str, Recipe]
    ) -> PlannedPanel:
        check_predictions(scheme.name, scheme.declared, outline.summary, len(recipes))
        places = {
            name: Address(dataset, scheme, splits, name, self.catalogue.models[name].settings) for name in recipes
        }
        # A rule comes after its members, so that their cells are kept under their own names.
        in_turn = sorted(recipes, key=lambda name: recipes[name].combines_stored)
        stored = {name: self.cells.predictions(places[name], recipes[name]) for name in in_turn}
        models = {name: stored[name] for name in recipes}
        analyses = []
        for name, analysis in self.study.analyses.items() if scheme.name == outline.schemes[0] else ():
            if outline.summary.task not in analysis.tasks:
                self._skip(dataset, scheme.name, "", NotApplicable(f"the {name} analysis needs classes"))
                continue
            if scheme.declared.inference.leaves_one_out:
                reason = f"the {name} analysis needs test sets of many rows: list a scheme such as kfold first"
                self._skip(dataset, scheme.name, "", NotApplicable(reason))
                continue
            analyses += [
                (name, model, self.cells.analysis(places[model], recipe, name, analysis, outline.judging))
                for model, recipe in recipes.items()
                if analysis.applies_to(recipe.kind)
            ]
        key = key_of(
            outline.model_dump_json(include={"name", "judging"}),
            dataset.key,
            scheme.model_dump_json(),
            scheme.name == outline.schemes[0],  # The first panel also describes the participants.
            [(self.models[name].model_dump_json(), each.identity()) for name, each in models.items()],
            [(name, model, each.identity()) for name, model, each in analyses],
            self.code.evaluate,
        )
        explained = self.study.top.explain and scheme.name == outline.schemes[0] and outline.family is None
        cells = tuple(
            (model, self.cells.spare(places[model], recipe, name, analysis, outline.judging))
            for name, analysis in (explaining() if explained else {}).items()
            if name not in self.study.analyses
            and not (name == "importance" and scheme.declared.inference.leaves_one_out)
            for model, recipe in recipes.items()
            if analysis.applies_to(recipe.kind)
        )
        explanation = key_of(key, [cell.key for _, cell in cells], self.code.explain)
        return PlannedPanel(
            dataset=outline,
            scheme=scheme,
            table=layout.table(dataset.key),
            models=models,
            analyses=tuple(analyses),
            evaluation=self.folder.evaluation(dataset.name, scheme.name, key),
            explaining=cells,
            explanation=self.folder.explanation(dataset.name, scheme.name, explanation) if cells else None,
        )

    def _skip(self, dataset: Dataset, scheme: str, model: str, reason: NotApplicable) -> None:
        self.problems.append(
            Problem(kind="skipped", dataset=dataset.name, scheme=scheme, model=model, message=str(reason))
        )
