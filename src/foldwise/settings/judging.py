"""A dataset's settings that name classes or columns, matched to those that it has."""

import re
from collections.abc import Mapping

from foldwise.errors import StudyError, suggest
from foldwise.settings.datasets import DatasetSettings, Summary
from foldwise.settings.measures import MEASURES, default_measure
from foldwise.settings.outline import Judging
from foldwise.settings.schemes import SCHEMES
from foldwise.settings.steps import Stakes
from foldwise.settings.study import TopLevel
from foldwise.settings.tuning import Decision

MISTAKES = ("false_positive", "false_negative")


def judging(top: TopLevel, settings: DatasetSettings, summary: Summary, first_scheme: str) -> Judging:
    classes = summary.classes
    for key, needs_two in (("positive", True), ("threshold", True), ("costs", False), ("priors", False)):
        if getattr(settings, key) is not None and (not classes or (needs_two and len(classes) != 2)):
            found = f"has {len(classes)} classes" if classes else "is a regression target"
            raise StudyError(f"`{key}` needs {'two ' * needs_two}classes, but '{summary.target}' {found}. Remove it.")
    positive = summary.positive if settings.positive is None else _class("positive", settings.positive, classes)
    return Judging(
        measure=_headline(top.measure, summary, first_scheme),
        measures=tuple(name for name in dict.fromkeys(top.measures) if MEASURES[name].task == summary.task),
        alpha=top.alpha,
        margin=top.margin,
        control=top.control,
        positive=positive,
        **dict(decision(settings, classes, positive)),
        seed=top.seed,
    )


def decision(settings: DatasetSettings, classes: tuple[str, ...], positive: str | None) -> Decision:
    if not classes:
        return Decision()
    return Decision(
        threshold=None if positive is None else settings.threshold,
        costs=None if settings.costs is None else _costs(settings.costs, classes, positive),
        priors=None if settings.priors is None else _priors(settings.priors, classes),
    )


def stakes(settings: DatasetSettings, classes: tuple[str, ...], positive: str | None) -> Stakes | None:
    """What a threshold by cost is told of a dataset of two classes."""
    if positive is None:
        return None
    costs, yes = _costs(settings.costs or {}, classes, positive), classes.index(positive)
    return Stakes(
        false_positive=costs[1 - yes][yes] - costs[1 - yes][1 - yes],
        false_negative=costs[yes][1 - yes] - costs[yes][yes],
        prevalence=None if settings.priors is None else _priors(settings.priors, classes)[yes],
    )


def views(settings: DatasetSettings, summary: Summary) -> dict[str, tuple[str, ...]]:
    """Each view's columns. In a pattern only `*` is special, since names hold brackets and question marks."""
    resolved = {}
    for name, patterns in settings.views.items():
        chosen: set[str] = set()
        for pattern in patterns:
            expression = re.compile(".*".join(map(re.escape, pattern.strip().split("*"))), re.IGNORECASE)
            matches = [pattern] if pattern in summary.features else list(filter(expression.fullmatch, summary.features))
            if not matches:
                raise StudyError(f"views.{name}: no feature matches '{pattern}'. {suggest(pattern, summary.features)}")
            chosen.update(matches)
        if not chosen:
            raise StudyError(f"views.{name}: name at least one column.")
        resolved[name] = tuple(feature for feature in summary.features if feature in chosen)
    return resolved


def _headline(measure: str | None, summary: Summary, first_scheme: str) -> str:
    if measure is not None and MEASURES[measure].task == summary.task:
        return measure
    return default_measure(summary.class_counts, not (first_scheme and SCHEMES[first_scheme].inference.leaves_one_out))


def _class(key: str, written: str, classes: tuple[str, ...]) -> str:
    if written in classes:
        return written
    alike = [name for name in classes if _loosely(name) == _loosely(written)]
    if len(alike) != 1:
        raise StudyError(f"{key}: no class is called '{written}'. {suggest(written, classes)}")
    return alike[0]


def _loosely(name: str) -> str | float:
    """YAML hands over `True` as true and `+1.0` as 1.0."""
    try:
        return float(name)
    except ValueError:
        return name.strip().casefold()


def _costs(
    written: Mapping[str, float | dict[str, float]], classes: tuple[str, ...], positive: str | None
) -> tuple[tuple[float, ...], ...]:
    """The cost matrix. A mistake that is not named costs 1."""
    matrix = {truth: {predicted: float(predicted != truth) for predicted in classes} for truth in classes}
    for key, cost in written.items():
        if key in MISTAKES and key not in classes and positive is not None:
            truth = next(name for name in classes if (name == positive) == (key == "false_negative"))
        else:
            truth = _class(f"costs (by true class, or {' and '.join(MISTAKES)})", key, classes)
        if isinstance(cost, dict):
            matrix[truth] |= {_class(f"costs.{key}", predicted, classes): each for predicted, each in cost.items()}
        else:
            matrix[truth] |= {predicted: cost for predicted in classes if predicted != truth}
    return tuple(tuple(row.values()) for row in matrix.values())


def _priors(written: Mapping[str, float], classes: tuple[str, ...]) -> tuple[float, ...]:
    """The class shares. One class may be left out, and gets the rest."""
    shares = {_class("priors", name, classes): share for name, share in written.items()}
    absent = [name for name in classes if name not in shares]
    if len(absent) == 1 and sum(shares.values()) < 1:
        shares[absent[0]] = 1 - sum(shares.values())
    elif absent:
        raise StudyError(f"priors: give a share for '{absent[0]}' too.")
    return tuple(shares[name] / sum(shares.values()) for name in classes)
