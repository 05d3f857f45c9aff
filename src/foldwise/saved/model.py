"""A saved model: how it is made from a fit, and what it says of new rows."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.datasets.features import Features
from foldwise.datasets.reading.cells import from_values
from foldwise.datasets.reading.column_names import POSITION_NAME, require, unique_names
from foldwise.datasets.reading.sheet import Sheet
from foldwise.datasets.typing.variables import ColumnParser
from foldwise.errors import StudyError
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Model, labels_of
from foldwise.records.table import Table
from foldwise.saved import archive
from foldwise.saved.novelty import Extent
from foldwise.settings.datasets import Source

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class SavedModel:
    """A validated model. `predict` and `predict_proba` take a DataFrame, whose columns they find by name."""

    about: Mapping[str, Any]
    """Its name, settings, target, columns, score and provenance, as in the file's about.json."""
    model: Model
    features: Features
    prior: Floats
    extent: Extent
    """Of the numeric features that it reads."""

    def __repr__(self) -> str:
        return f"<foldwise model {self.about['model']!r}, which predicts {self.about['target']!r}>"

    @property
    def needed(self) -> list[str]:
        """The columns that new rows must have."""
        return list(dict.fromkeys([*self._read.needed, *self._roles.values()]))

    @cached_property
    def classes_(self) -> np.ndarray:
        """The classes, in the order of `predict_proba`'s columns: whole numbers or booleans where they all are."""
        classes = self.about["classes"]
        if classes and all(each.removeprefix("-").isdecimal() and str(int(each)) == each for each in classes):
            return np.array(list(map(int, classes)))
        is_boolean = {each.lower() for each in classes} == {"false", "true"}
        return np.array([each.lower() == "true" for each in classes]) if is_boolean else np.array(classes, object)

    def predict(self, X: "pd.DataFrame") -> np.ndarray:
        """Each row's class, at the threshold that was validated, or its value."""
        scores, labels = self._of_frame(X)
        return scores[:, 0] if labels is None else self.classes_[labels]

    def predict_proba(self, X: "pd.DataFrame") -> Floats:
        """Rows × `classes_`."""
        if not self.about["classes"] or not self.model.calibrated:
            advice = "Give it `calibrate` in the study" if self.about["classes"] else "It predicts a number"
            raise StudyError(f"'{self.about['model']}' gives no probabilities. {advice}.")
        return self._of_frame(X)[0]

    def score_sheet(self, sheet: Sheet) -> tuple[Floats, Ints | None, list[str]]:
        """The scores, the labels where there are classes, and what the user should know of these rows."""
        table, remarks = self._table(sheet)
        rows = np.arange(len(table))
        if not len(rows):
            return np.empty((0, table.outputs)), rows if table.classes else None, remarks
        try:
            scores = self.model.predict(table, rows)
            labels = labels_of(self.model, table, rows, scores, self.prior) if table.classes else None
        except Exception as error:
            if not self.about["pickled"]:
                raise
            cause = f"{type(error).__name__}: {error}".partition("\n")[0]  # as of a gap that a pipeline cannot fill
            raise StudyError(f"the model's estimator failed on {sheet.file} ({cause}). Check those rows.") from error
        return scores, labels, remarks

    def paired(self, names: list[str], file: str) -> list[str]:
        """The training file's names for these columns. If it had no header, they are paired by position."""
        if not (unnamed := self.about["reading"].get("unnamed")):
            return names
        for own in (unnamed, [name for name in unnamed if name != self.about["target"]]):
            if len(own) == len(names):
                return own
        raise StudyError(
            f"{file} has {len(names):,} columns, and the training file had {len(unnamed):,} and no header. Give the "
            "same columns in the same order, with or without the target."
        )

    def _of_frame(self, frame: "pd.DataFrame") -> tuple[Floats, Ints | None]:
        from foldwise.datasets.reading.dataframes import required_cells

        if not hasattr(frame, "iloc"):
            raise StudyError("X should be a pandas DataFrame, since the model finds its columns by name.")
        names = unique_names(map(str, frame.columns))
        names = names if any(map(POSITION_NAME.fullmatch, names)) else self.paired(names, "X")
        places = self._read.places(names, "X").tolist()
        places += [names.index(require(name, names, "X", role, "column")) for role, name in self._roles.items()]
        columns = {names[j]: required_cells(frame.iloc[:, j], names[j]) for j in dict.fromkeys(places)}
        scores, labels, remarks = self.score_sheet(
            Sheet("X", "DataFrame", columns or {"": from_values(np.zeros(len(frame)))})
        )
        for remark in remarks:
            warnings.warn(remark, stacklevel=3)
        return scores, labels

    @cached_property
    def _places(self) -> list[int]:
        reads = set(self.about["reads"])
        return [j for j, each in enumerate(self.features.features) if each.name in reads]

    @cached_property
    def _read(self) -> Features:
        """A model that selects its features needs no others."""
        return replace(self.features, features=tuple(self.features.features[j] for j in self._places))

    @property
    def _roles(self) -> dict[str, str]:
        return {role: self.about[role] for role in ("group", "time") if self.about[role]}

    def _table(self, sheet: Sheet) -> tuple[Table, list[str]]:
        if sheet.format == "LIBSVM":  # It does not write zeros.
            zeros = dict.fromkeys(self._read.needed, from_values(np.zeros(len(sheet))))
            sheet = replace(sheet, columns=zeros | sheet.columns)
        table, findings = self._read.of_sheet(sheet, tuple(self.about["classes"]))
        numeric = numeric_places(self._read)
        names = [self._read.features[j].name for j in numeric]
        remarks = [finding.message for finding in findings] + list(self.extent.remarks(table.x, numeric, names))
        if len(self._places) < len(self.features.features):
            x = np.full((len(table), len(self.features.features)), np.nan, order="F")
            x[:, self._places] = table.x
            table = table.with_features(x, self.features.columns)
        for role, name in self._roles.items():
            parser = ColumnParser(sheet, Source(dates=self.about["reading"].get("dates")))
            cells = sheet.columns[require(name, list(sheet.columns), sheet.file, role, "column")]
            values = (parser.category if role == "group" else parser.infer)(name, cells).values
            # A row with no group is a group of its own.
            codes = np.where(np.isnan(values), -1 - np.arange(len(values)), values).astype(np.int64)
            table = replace(table, groups=codes) if role == "group" else replace(table, time=values)
        return table, remarks


def numeric_places(features: Features) -> list[int]:
    """Dates are left out, since new rows are always later."""
    return [j for j, each in enumerate(features.features) if each.kind in ("number", "duration")]


def load(path: str | PathLike[str], trust: bool = False) -> SavedModel:
    """The model that `foldwise fit` saved.

    A model that is not foldwise's own is stored as a pickle, which can run any code, and loads only with `trust`.
    """
    about, parts = archive.read(Path(path), trust)
    return SavedModel(about, parts["model"], Features.from_json(parts["features"]), parts["prior"], parts["extent"])
