"""The column `details`, in which an export says what its lines cannot: the design, the settings, and facts of each fit.

A cell is empty or holds JSON. No cell depends on the line that it is on, other than through that line's model, so the
lines may be sorted, and a model's lines may be removed or added.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, ValidationError, model_validator

from foldwise.datasets.predictions.prediction_file import Lines, PredictionFile
from foldwise.datasets.reading.column_names import quoted
from foldwise.records.predictions import Predictions
from foldwise.records.task import task_of
from foldwise.settings.base import Settings
from foldwise.settings.datasets import Finding
from foldwise.settings.measures import MEASURES, RANKED
from foldwise.settings.outline import Judging, ModelOutline, SchemeOutline
from foldwise.settings.schemes import SCHEMES

COLUMN = "details"
OPENING = '{"foldwise":'
"""What tells the column from a user's own of that name."""
_IN_THE_LINES = ("rows", "scores", "labels", "calibrated", "repeat", "fold", "n_test", "inner")
_MEASURED = ("fit_seconds", "predict_seconds")
"""Left out, so that one study always gives one file."""
FACTS = tuple(field.name for field in fields(Predictions) if field.name not in (*_IN_THE_LINES, *_MEASURED))


class Breakdown(Settings):
    """A site or subgroup."""

    name: str
    column: str
    levels: tuple[str, ...]


class Origin(Settings):
    """The dataset and scheme of the study that was exported."""

    scheme: SchemeOutline
    splits: int
    """How many were scored."""
    judging: Judging
    target: str
    classes: tuple[str, ...] = ()
    group: str | None = None
    weights: str | None = None
    site: str | None = None
    breakdowns: tuple[Breakdown, ...] = ()
    warnings: tuple[Finding, ...] = ()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        judging, count = self.judging, len(self.classes)
        by_class = [*(judging.costs or ()), *(each for each in (judging.costs, judging.priors) if each is not None)]
        task = task_of(count).name
        if (
            self.scheme.type not in SCHEMES
            or judging.measure not in RANKED
            or any(name not in MEASURES or MEASURES[name].task != task for name in (judging.measure, *judging.measures))
            or judging.positive not in (None, *self.classes)
            or any(len(each) != count for each in by_class)
            or not 0 < judging.alpha < 1
        ):
            raise ValueError("the scheme, measures or classes do not fit together")
        SCHEMES[self.scheme.type].model_validate(self.scheme.settings)
        return self


class FitDetails(Settings):
    repeat: int
    fold: int
    n_test: int
    facts: dict[str, JsonValue] = Field(default_factory=dict)
    """Those of `FACTS` that are known."""


class ModelDetails(Settings):
    foldwise: Literal[1]
    """The version of this format."""
    origin: Origin | None = None
    model: ModelOutline | None = None
    fits: tuple[FitDetails, ...] = ()


def fits_of(stored: Predictions, with_priors: bool) -> Iterator[FitDetails]:
    """The training sets' class shares matter only where the study sets other `priors`."""
    unknown = Predictions.of(stored.rows, stored.scores, stored.labels, stored.n_test)
    known = {
        name: getattr(stored, name).tolist()
        for name in FACTS
        if getattr(stored, name).tobytes() != getattr(unknown, name).tobytes() and (with_priors or name != "prior")
    }
    for j, (repeat, fold, n_test) in enumerate(np.column_stack([stored.repeat, stored.fold, stored.n_test]).tolist()):
        facts = {name: values[j] for name, values in known.items() if values[j] == values[j]}
        yield FitDetails(repeat=repeat, fold=fold, n_test=n_test, facts=facts)


def facts_by_split(fits: list[FitDetails | None], like: Predictions) -> dict[str, Any]:
    """As the fields of `Predictions`. `like` has as many splits, and stands in for what a fit does not say."""
    facts, said = {}, [fit.facts if fit else {} for fit in fits]
    for name in set().union(*said).intersection(FACTS):
        unknown = getattr(like, name)
        values = [own.get(name, default) for own, default in zip(said, unknown, strict=True)]
        facts[name] = np.array(values, unknown.dtype.type).reshape(unknown.shape)
    return facts


@dataclass(frozen=True)
class Details:
    """What a file's cells hold in all. That of a file made elsewhere is empty."""

    origin: Origin | None
    models: dict[str, ModelOutline]
    fits: dict[str, dict[tuple[int, int], FitDetails]]
    """By model, then by repeat and fold."""

    @classmethod
    def of(cls, file: PredictionFile, column: str | None, lines: Mapping[str, Lines]) -> "Details":
        origin, models = None, {}
        fits: dict[str, dict[tuple[int, int], FitDetails]] = {}
        for model, own in lines.items() if column else ():
            for text in filter(None, file.text(str(column), own).values):
                try:
                    entry = ModelDetails.model_validate_json(text)
                except ValidationError:
                    raise damaged(file, model) from None
                origin = origin or entry.origin
                if entry.model:
                    models[model] = entry.model.model_copy(update={"name": model})
                fits.setdefault(model, {}).update({(fit.repeat, fit.fold): fit for fit in entry.fits})
        return cls(origin, models, fits)


def damaged(file: PredictionFile, model: str) -> Exception:
    return file.error(
        f"a cell of model {quoted(model)} in the column {quoted(COLUMN)} is damaged, or from a later version of "
        "foldwise. Export the study again, or remove the column."
    )
