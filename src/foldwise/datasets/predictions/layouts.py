"""Which column of a predictions file holds what, in the long and the wide layout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from foldwise.datasets.auditing.identifiers import Role, role_of
from foldwise.datasets.predictions.details import COLUMN, OPENING, Origin
from foldwise.datasets.predictions.options import Options
from foldwise.datasets.predictions.outputs import OutputReader
from foldwise.datasets.predictions.prediction_file import Lines, PredictionFile
from foldwise.datasets.predictions.side_fits import PREFIX
from foldwise.datasets.reading.cells import as_text, from_values
from foldwise.datasets.reading.column_names import find, fold, listing, position_name, quoted, require
from foldwise.datasets.reading.sheet import note
from foldwise.datasets.typing.categories import Categories
from foldwise.datasets.typing.target import read_target
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.settings.base import TaskName
from foldwise.settings.datasets import Source

_KEYS = ("row", "repeat", "fold", "n_train", "group")
_LONG = ("model", "truth", "predicted", "score", "calibrated")
_PROBABILITY = "p_"


@dataclass(frozen=True, eq=False)
class Layout:
    file: PredictionFile
    roles: dict[str, str]
    """The column in each role that the file fills."""
    others: list[str]
    """Wide: the models and any IDs. Long: what is not read."""
    probabilities: list[str]

    @classmethod
    def of(cls, file: PredictionFile, options: Options) -> "Layout":
        names, truth, group = list(file.columns), options.truth, options.group
        is_long = truth is None or all(find(role, names) for role in ("model", "row"))
        roles = {role: name for role in _KEYS + _LONG * is_long if (name := find(role, names))}
        ignored = [roles.pop("group")] if group is not None and "group" in roles else []
        if group is not None and fold(group) != "none":
            roles["group"] = require(group, names, file.name, "--group")
        if options.weights is not None and fold(options.weights) != "none":
            roles["weight"] = require(options.weights, names, file.name, "--weights")
        if is_long and COLUMN in names and pc.any(pc.starts_with(as_text(file.columns[COLUMN]), OPENING)).as_py():
            roles[COLUMN] = COLUMN
        if truth is not None:
            roles["truth"] = require(truth, names, file.name, "--truth")
        if is_long and (absent := [role for role in ("model", "row", "truth") if role not in roles]):
            raise file.error(
                f"a long table needs the columns model, row and truth, and this has no {listing(absent)}. For a wide "
                "table, with one column per model, name the true values with --truth. "
                "For a table of results, with a line for each dataset, say --scores higher or --scores lower. "
                f"The columns are {listing(names, 30)}."
            )
        rest = [name for name in names if name not in (*roles.values(), *ignored)]
        probabilities = [name for name in rest if is_long and name.startswith(_PROBABILITY)]
        layout = cls(file, roles, [name for name in rest if name not in probabilities], probabilities)
        if not (layout.single or probabilities):
            wanted = "`predicted`, `score`, or `p_<class>` for each class" if is_long else "for each model"
            raise file.error(f"it holds no predictions. Add a column {wanted}.")
        return layout

    def as_exported(self, origin: Origin, options: Options) -> "Layout":
        """With the columns that the export's details account for."""
        weighted = {"weight": origin.weights} if origin.weights in self.others and options.weights is None else {}
        known = {origin.weights, *(each.column for each in origin.breakdowns)}
        others = [name for name in self.others if name not in known and not re.fullmatch(PREFIX, name)]
        return replace(self, roles=self.roles | {role: str(name) for role, name in weighted.items()}, others=others)

    @property
    def is_long(self) -> bool:
        return "model" in self.roles

    @property
    def single(self) -> list[str]:
        """The columns that hold one label, score or value a line."""
        return (
            [self.roles[role] for role in ("predicted", "score") if role in self.roles] if self.is_long else self.others
        )

    def lines_by_model(self) -> dict[str, Lines]:
        """In a wide table all models share all lines, which go under the name ""."""
        if not self.is_long:
            return {"": np.arange(len(self.file))}
        models = self.file.names(self.roles["model"])
        ends = np.cumsum(np.bincount(models.codes))[:-1]
        return dict(zip(models.values, np.split(np.argsort(models.codes, kind="stable"), ends), strict=True))

    def truth(self, task: TaskName | None, origin: Origin | None) -> Variable:
        """NaN where it is missing."""
        file, column = self.file, self.roles["truth"]
        if origin and origin.classes:
            categories = Categories(origin.classes)
            return Variable(column, categories.codes(file.cells(column)), "category", categories)

        def read(task: TaskName | None) -> Variable:
            return read_target(column, file.cells(column), ColumnParser(file.sheet, Source(task=task)), False)

        truth = read("regression" if origin else task or ("classification" if self.probabilities else None))
        # Whole numbers that are predicted by fractions are no classes.
        if task is None and len(truth.levels) > 2 and not self.probabilities and self._predicts_fractions():
            truth = read("regression")
        return truth

    def classes(self, tested: Categories) -> tuple[Categories, dict[int, str]]:
        """The classes, where those that no test row has come last, and the column of each one's probability."""
        named = [column.removeprefix(_PROBABILITY) for column in self.probabilities]
        codes = tested.codes(from_values(named))
        if named and np.isnan(codes).all():
            raise self.file.error(
                f"the columns {listing(self.probabilities)} name none of the true classes, {listing(tested.levels)}. "
                "Call each p_<class>."
            )
        unseen = [label for label, code in zip(named, codes, strict=True) if np.isnan(code)]
        if not named and len(tested.levels) > 2:
            unseen = list(dict.fromkeys(self._unseen_labels(tested)))
        if unseen:
            self.file.findings.append(note(f"No test row is of the predicted classes {listing(unseen)}."))
        categories = replace(tested, levels=(*tested.levels, *unseen))
        return categories, dict(zip(map(int, categories.codes(from_values(named))), self.probabilities, strict=True))

    def left_out(self, reader: OutputReader, lines: Lines, group_is_settled: bool) -> dict[str, str]:
        """The columns that are no model's, with the reason. `lines` hold each row once."""
        reasons = {}
        for column in self.others:
            role = None if reader.holds_labels(column, lines) else self.role_of(column, lines)
            if role in (Role.UNIT, Role.LIKELY_UNIT) and not group_is_settled:
                raise self.file.error(
                    f"the column {quoted(column)} looks like an ID that repeats, and rows that share one are not "
                    f"independent. Name it with --group, or say --group none."
                )
            if role or self.is_long:
                reasons[column] = role.value if role else "a long table has no use for it"
        return reasons

    def role_of(self, column: str, lines: Lines) -> Role | None:
        variable = self.file.parser.infer(column, self.file.cells(column, lines))
        first = column == next(iter(self.file.columns))
        rows, has_header = np.arange(len(lines)), self.file.sheet.has_header
        return role_of(variable, rows, first=first, unnamed=column == position_name(0), has_header=has_header)

    def _predicts_fractions(self) -> bool:
        lines = np.arange(min(len(self.file), 1000))
        truths = self.file.numbers(self.roles["truth"], lines)
        if not np.isfinite(truths).all():
            return False
        return any((self.file.numbers(name, lines) % 1 > 0).any() for name in self.single)

    def _unseen_labels(self, tested: Categories) -> Iterator[str]:
        """From columns that mostly hold true classes."""
        for column in self.single:
            coded = self.file.text(column)
            unknown = np.isnan(tested.codes(from_values(coded.values)))
            if unknown[coded.codes].mean() < 0.5 and unknown.sum() <= len(tested.levels):
                yield from (label for label, new in zip(coded.values, unknown, strict=True) if new and label)
