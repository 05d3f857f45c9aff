"""The study for one table: a few strong and unlike models, with as many fits as the effort and the table afford."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from foldwise.errors import StudyError, suggest
from foldwise.settings.catalogue import Catalogue, NotApplicable
from foldwise.settings.datasets import Summary
from foldwise.settings.kind import Shape
from foldwise.settings.schemes import Nested
from foldwise.settings.study import parse_study

FOLDS = 5
MOST_REPEATS = 8
FEWEST_NESTED_UNITS = 10
GROWTH = 0.38
"""The budget grows by this power of the rows."""
PLENTY_OF_ROWS = 5_000
"""From here on, plain cross-validation of the stronger models is worth more than nested folds of weaker ones."""
OVERRUN = 1.3
"""By how much the fewest fits may pass the budget, before a model gives way."""
STORED_VALUES, STORED_PER_ROW = 4_000_000, 100
"""The most predicted numbers to keep and to score, which is what limits the repeats where classes are many."""


@dataclass(frozen=True)
class Place:
    """A place in the study, and the models that can fill it, from the first choice down to the cheapest."""

    section: str
    choices: tuple[tuple[str, Mapping[str, Any] | None], ...]
    is_needed: bool = False


BOOSTING = {"size": 1000, "max_depth": 4, "subsample": 0.8, "features": 0.5, "patience": 30}
QUICK = (
    Place("learners", (("tree", None),), is_needed=True),
    Place("learners", (("elastic_net", None), ("logistic", None), ("linear", {"penalty": 1})), is_needed=True),
    Place("ensembles", (("forest", None),), is_needed=True),
    Place("ensembles", (("gradient_boosting", BOOSTING), ("gradient_boosting", None))),
)
NORMAL = (
    *QUICK,
    Place("learners", (("gaussian_process", None), ("gaussian_process", {"centres": 500}))),
    Place("ensembles", (("bagging", {"over": ["tree"]}),)),
    Place("ensembles", (("adaboost", {"over": ["tree"]}),)),
    Place("references", (("xgboost", {"tune": "auto"}), ("xgboost", None))),
)
EFFORTS = {
    "quick": (8, QUICK),
    "normal": (70, NORMAL),
    "thorough": (500, (*NORMAL, Place("ensembles", (("auto", None),), is_needed=True))),
}
"""Each with its budget at 1,000 rows, in the seconds that the kinds declare."""
USUAL_EFFORT = "normal"


@dataclass(frozen=True)
class _Costed:
    section: str
    name: str
    settings: Mapping[str, Any] | None
    seconds: float


def check_effort(effort: Any) -> None:
    if effort not in list(EFFORTS):
        raise StudyError(f"effort: found {effort!r}. {suggest(effort, EFFORTS)}")


def starter_sections(summary: Summary, shape: Shape, moments: int, effort: str = USUAL_EFFORT) -> dict[str, Any]:
    """The sections of models, tuning and resampling. `moments` counts the table's distinct times."""
    budget, places = EFFORTS[effort]
    budget *= max(summary.rows / 1000, 0.5) ** GROWTH
    # Leaving out each site, and an outside test set, come on top of the scheme.
    besides = len(summary.sites) + bool(summary.test_rows)
    fewest = FOLDS if moments > 2 or summary.rows >= PLENTY_OF_ROWS else Nested(repeats=1).count(summary.rows)
    models = _within(OVERRUN * budget / (fewest + besides), places, summary, shape)

    sections: dict[str, Any] = {section: {} for section in ("learners", "ensembles", "references")}
    for model in models:
        sections[model.section][model.name] = model.settings
    if summary.classes and any("tune" in (model.settings or {}) for model in models):
        sections["tuning"] = {"measure": "brier"}
    fits = budget / sum(model.seconds for model in models) - besides
    passes = (STORED_VALUES / summary.rows + STORED_PER_ROW) / (shape.outputs * (len(models) + 1))
    return sections | {"resampling": _resampling(summary, moments, fits, passes)}


def _within(seconds: float, places: tuple[Place, ...], summary: Summary, shape: Shape) -> list[_Costed]:
    """A model for each place. The dearest gives way to its next choice, or to none, until one fit of all is in time."""
    left = [(list(_costed(place, summary, shape)), place.is_needed) for place in places]
    while sum(choices[0].seconds for choices, _ in left if choices) > seconds:
        movable = [choices for choices, is_needed in left if len(choices) > is_needed]
        dearest = max(movable, key=lambda choices: choices[0].seconds, default=None)
        if dearest is None or dearest[0].seconds < seconds / len(places):
            break  # The time goes to those that are needed.
        del dearest[0]
    return [choices[0] for choices, _ in left if choices]


def _costed(place: Place, summary: Summary, shape: Shape) -> Iterator[_Costed]:
    for name, settings in place.choices:
        document = {"learners": [], "ensembles": [], "references": [], place.section: {name: settings}}
        catalogue = Catalogue(parse_study(document, Path(), "starter", "starter"))
        with suppress(NotApplicable):
            yield _Costed(
                place.section,
                name,
                settings,
                catalogue.recipe(next(iter(catalogue.models)), summary.task).seconds(shape),
            )


def _resampling(summary: Summary, moments: int, fits: float, passes: float) -> dict[str, Any]:
    """The richest scheme within so many fits of each model, and so many predictions of each row."""
    if moments > 2:
        return {"forward": {"folds": min(FOLDS, moments - 1)}}
    units, nested = summary.groups or summary.rows, Nested(repeats=1).count(summary.rows)
    if OVERRUN * fits < FOLDS:
        return {"holdout": None}
    if units < FEWEST_NESTED_UNITS:
        # With a fold for each group, every repeat would be the same.
        return {"cv": {"type": "kfold", "folds": max(units, 2), "repeats": 1}}
    if OVERRUN * fits < nested or passes < FOLDS:
        return {"cv": {"type": "kfold", "folds": FOLDS, "repeats": 1}}
    repeats = min(max(round(fits / nested), 1), int(passes / FOLDS), MOST_REPEATS)
    return {"cv": {"type": "nested", "folds": FOLDS, "repeats": repeats}}
