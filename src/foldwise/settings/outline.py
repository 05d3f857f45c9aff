"""A study as it is run, with every name and default resolved: what the statistics and the report are told."""

from typing import Any

from pydantic import Field

from foldwise.settings.base import Settings
from foldwise.settings.datasets import Summary
from foldwise.settings.figures import Figures
from foldwise.settings.schemes import SCHEMES, Scheme

BASELINE = "prior"
"""The model of every study that ignores the features."""


class ModelOutline(Settings):
    name: str
    type: str
    """A key of `KINDS`, an import path, or `outside` for predictions made elsewhere."""
    section: str = "learners"
    """`learners`, `ensembles` or `references`."""
    members: tuple[str, ...] = ()
    """The model that it wraps, or those that it combines."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Its own settings, and `tune` and `view` where they are set."""
    cost: float = 0.0
    """The declared cost of one fit on a table of typical size, in rough seconds. 0 for predictions made elsewhere."""
    readable: bool = False
    """Whether a person can follow a fit by eye."""
    rank: bool = True
    """Whether it takes part in the ranks and the shortlist. `prior` does not."""
    variant_of: str | None = None
    """The name that it shares with the other models of one `vary`."""
    levels: dict[str, str] = Field(default_factory=dict)
    """Its value of each varied setting, as text."""


class SchemeOutline(Settings):
    name: str
    type: str
    """A key of `SCHEMES`."""
    settings: dict[str, Any] = Field(default_factory=dict)

    @property
    def declared(self) -> Scheme:
        return SCHEMES[self.type].model_construct(**self.settings)


class Judging(Settings):
    """How one dataset's predictions are judged. None of it touches a fit."""

    measure: str
    measures: tuple[str, ...] = ()
    """Those of the study's `measures` that suit the dataset's task."""
    alpha: float = 0.05
    margin: float | None = None
    control: str | None = None
    positive: str | None = None
    threshold: float | None = None
    costs: tuple[tuple[float, ...], ...] | None = None
    """By true class, then predicted class."""
    priors: tuple[float, ...] | None = None
    seed: int = 1


class DatasetOutline(Settings):
    name: str
    summary: Summary
    judging: Judging
    schemes: tuple[str, ...]
    """The schemes that run on it. The first gives its headline."""
    digest: str = ""
    """The SHA-256 of its files, or of its generator's settings."""
    family: str | None = None
    """The study's name for the generator, where this is one of several `draws`. These get no section of their own."""
    twin: str | None = None
    """The name of the dataset that is this one without its `summary.suspects`, and that counts in its place."""
    twin_of: str | None = None
    """The name of the dataset whose twin this is."""


class Problem(Settings):
    kind: str
    """`failed`, `skipped` or `data`."""
    dataset: str = ""
    scheme: str = ""
    model: str = ""
    message: str


class Outline(Settings):
    name: str
    seed: int = 1
    datasets: tuple[DatasetOutline, ...]
    schemes: tuple[SchemeOutline, ...]
    models: tuple[ModelOutline, ...]
    figures: Figures = Figures()
    study: dict[str, Any] = Field(default_factory=dict)
    """The study file with its defaults filled in, and no absolute path."""
    versions: dict[str, str] = Field(default_factory=dict)
