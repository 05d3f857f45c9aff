"""Reading an estimator's X, at `fit` and at every call after it, as one table's columns."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from foldwise.datasets.features import Features
from foldwise.models.inputs import as_numbers, column_names, group_codes, has_names
from foldwise.records.arrays import Ints
from foldwise.records.table import Table
from foldwise.settings.datasets import Finding, Source


@dataclass(frozen=True, eq=False)
class XReader:
    """Columns are found by name where X has names and so had the training rows, and else by position."""

    features: Features
    source: Source
    labels: pd.Index
    """Of the columns of the first X."""
    places: Ints
    """Of the features among those."""
    by_name: bool

    def table(self, frame: pd.DataFrame, classes: tuple[str, ...], groups: Any, time: Any) -> Table:
        table, findings = self.features.of_frame(frame, self._places_in(frame), classes)
        warn_of(findings)
        return replace(
            table,
            groups=None if groups is None else group_codes(groups),
            time=None if time is None else as_numbers(time, "time", self.source),
        )

    def _places_in(self, frame: pd.DataFrame) -> Ints:
        if self.by_name and has_names(frame) and not frame.columns.equals(self.labels):
            return self.features.places(column_names(frame), "X")
        if frame.shape[1] != len(self.labels):
            raise ValueError(
                f"X has {frame.shape[1]} features, but estimator is expecting {len(self.labels)} features as input."
            )
        return self.places


def warn_of(findings: Iterable[Finding]) -> None:
    for finding in findings:
        if finding.level == "warning":
            warnings.warn(finding.message, stacklevel=4)
