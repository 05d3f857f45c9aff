"""What is known of a study's tables and imported models once they are read and tried."""

from dataclasses import dataclass
from pathlib import Path

from foldwise.errors import StudyError
from foldwise.plan.records import Facts
from foldwise.settings.datasets import DatasetSettings, Request
from foldwise.settings.imports import Inspection
from foldwise.settings.requests import TWIN
from foldwise.settings.study import Study


@dataclass(frozen=True)
class Dataset:
    name: str
    entry: str
    """Its key in the study file, which a pattern's files and a generator's draws share."""
    settings: DatasetSettings
    request: Request
    key: str
    digest: str
    facts: Facts
    twin_of: "Dataset | None" = None
    """The dataset that this one is, but for its suspected target leaks."""


@dataclass(frozen=True)
class Survey:
    datasets: list[Dataset]
    inspections: dict[str, Inspection]
    """By the name of each model that was tried."""
    user_code: dict[str, str]
    """A hash of each import path's code."""
    checks: list[Path]


def twin_requests(
    study: Study, requests: dict[str, tuple[str, Request]], datasets: dict[str, Dataset]
) -> dict[str, tuple[str, Request]]:
    """A twin for each dataset that has suspected target leaks, and other features too."""
    twins = {}
    for name, (entry, request) in requests.items():
        summary = datasets[name].facts.summary
        if 0 < len(summary.suspects) < len(summary.features):
            if name + TWIN in requests:
                raise StudyError(
                    f"{study.origin}: datasets.{entry}: '{name}' has a suspected target leak, so the name "
                    f"'{name}{TWIN}' is needed for the run without it. Rename the dataset that has this name."
                )
            twins[name + TWIN] = entry, request.model_copy(update={"without_suspects": True})
    return twins
