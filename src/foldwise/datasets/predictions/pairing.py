"""Lining up the models of a predictions file, by repeat, fold and row."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.datasets.predictions.prediction_file import Coded, Lines, PredictionFile
from foldwise.datasets.reading.column_names import quoted
from foldwise.datasets.reading.sheet import warning
from foldwise.errors import counted
from foldwise.records.arrays import Floats, Ints
from foldwise.settings.outline import SchemeOutline

_STRADDLING = (
    "Some groups are tested in several folds of one repeat, so the models may have trained on rows of the groups that "
    "they were tested on. Such estimates are too good for new groups."
)


@dataclass(frozen=True, eq=False)
class Keys:
    """What each line of the file is a prediction of."""

    file: PredictionFile
    row: Coded
    repeat: Coded
    fold: Coded

    @classmethod
    def of(cls, file: PredictionFile, roles: Mapping[str, str]) -> "Keys":
        repeat, fold = file.ordered(roles.get("repeat")), file.ordered(roles.get("fold"))
        if "row" in roles:
            return cls(file, file.ordered(roles["row"]), repeat, fold)
        if len(repeat.values) > 1:
            raise file.error("it has repeats, so add a column `row` that tells which lines are of the same row.")
        return cls(file, Coded(list(map(str, range(len(file)))), np.arange(len(file))), repeat, fold)

    def line_up(self, lines: Mapping[str, Lines]) -> dict[str, Lines]:
        """Each model's lines in order of repeat, fold and row, which all models must share."""
        occasion = self.repeat.codes * len(self.row.values) + self.row.codes
        ordered: dict[str, Lines] = {}
        for model, own in lines.items():
            own = own[np.argsort(occasion[own], kind="stable")]
            if (doubled := np.diff(occasion[own]) == 0).any():
                owner = f"model {quoted(model)}" if model else "it"
                raise self.file.error(
                    f"{owner} has {self._place(own[doubled.argmax()])} twice. "
                    "Remove one line, or tell the repeats apart in a column `repeat`."
                )
            ordered[model] = own
            first = next(iter(ordered))
            self._require_the_same(occasion, {first: ordered[first], model: own})
        shared = ordered[first]
        by_split = np.lexsort((self.fold.codes[shared], self.repeat.codes[shared]))
        return {model: own[by_split] for model, own in ordered.items()}

    def per_row(self, column: str, lines: Lines, values: NDArray[Any]) -> NDArray[Any]:
        """Each row's value, on which all of these lines must agree."""
        rows, some_line = self.row.codes[lines], np.zeros(len(self.row.values), np.int64)
        some_line[rows] = np.arange(len(values))
        if (differs := values != values[some_line][rows]).any():
            line = lines[differs.argmax()]
            lines = np.sort([line, lines[some_line[self.row.codes[line]]]])
            cells, numbers = self.file.text(column, lines), self.file.line_numbers[lines]
            raise self.file.error(
                f"row {self.row[line]} has {quoted(cells[0])} in column {quoted(column)} on data line {numbers[0]}, "
                f"but {quoted(cells[1])} on data line {numbers[1]}. Number the rows alike in every model and fold."
            )
        return values[some_line]

    def _require_the_same(self, occasion: Ints, two: Mapping[str, Lines]) -> None:
        if len(two) == 1:
            return
        (a, of_a), (b, of_b) = two.items()
        if not np.array_equal(occasion[of_a], occasion[of_b]):
            for has, own, lacks, other in ((a, of_a, b, of_b), (b, of_b, a, of_a)):
                if len(missing := own[~np.isin(occasion[own], occasion[other])]):
                    more = f" ({counted(len(missing), 'row')} missing in all)" if len(missing) > 1 else ""
                    raise self.file.error(
                        f"model {quoted(lacks)} has no prediction for {self._place(missing[0])}, which {quoted(has)} "
                        f"has{more}. Test every model on the same rows."
                    )
        if (moved := self.fold.codes[of_a] != self.fold.codes[of_b]).any():
            line_a, line_b = of_a[moved.argmax()], of_b[moved.argmax()]
            raise self.file.error(
                f"{self._place(line_a)} is in fold {self.fold[line_a]} for model {quoted(a)}, but in fold "
                f"{self.fold[line_b]} for {quoted(b)}. Test every model on the same splits."
            )

    def _place(self, line: int) -> str:
        return f"row {self.row[line]}" + (f" of repeat {self.repeat[line]}" if len(self.repeat.values) > 1 else "")


@dataclass(frozen=True, eq=False)
class Pairing:
    """The splits that the lines show, laid out as in `Predictions`."""

    rows: Ints
    repeat: Ints
    fold: Ints
    n_test: Ints
    n_train: Floats
    scheme: SchemeOutline

    @classmethod
    def of(cls, keys: Keys, lines: Lines, n_train_column: str | None, groups: Ints | None) -> "Pairing":
        """From one model's lines, as `Keys.line_up` orders them."""
        rows, repeat, fold = (key.codes[lines] for key in (keys.row, keys.repeat, keys.fold))
        opens = (np.diff(repeat, prepend=-1) != 0) | (np.diff(fold, prepend=-1) != 0)
        split = np.cumsum(opens) - 1
        n_test = units = np.bincount(split)
        n_train = np.full(len(n_test), np.nan)
        if n_train_column and not keys.file.is_blank(n_train_column, lines):
            n_train = keys.file.numbers(n_train_column, lines[opens])
            keys.file.refuse(n_train_column, lines[opens], ~(n_train >= 1), "the number of training rows")
        if groups is not None:
            units = np.bincount(np.unique(split * len(groups) + groups[rows]) // len(groups))
            if units.sum() > len(np.unique(repeat * len(groups) + groups[rows])):
                keys.file.findings.append(warning(_STRADDLING))
        scheme = _infer_scheme(repeat[opens], n_test, n_train, len(keys.row.values), units)
        return cls(rows, repeat[opens], fold[opens], n_test, n_train, scheme)


def _infer_scheme(repeat: Ints, n_test: Ints, n_train: Floats, rows: int, units_per_split: Ints) -> SchemeOutline:
    """The scheme that gives such splits, where `rows` are tested in all."""
    folds = np.unique(repeat, return_counts=True)[1]
    repeats, used = len(folds), n_train + n_test

    def scheme(kind: str, **settings: Any) -> SchemeOutline:
        return SchemeOutline(name=kind, type=kind, settings=settings)

    if len(n_test) == 1:
        return scheme("holdout", repeats=1)
    if (folds == 1).all():
        # A bootstrap sample is as large as the table, and omits a varying number of its rows.
        if np.ptp(used) > 0 and n_train.mean() > rows - n_test.mean() / 2:
            return scheme("bootstrap", samples=repeats)
        return scheme("holdout", repeats=repeats)
    if repeats == 1 and (units_per_split == 1).all():
        return scheme("loo")
    if repeats == 1 and (n_train[1:] >= used[:-1]).all():
        return scheme("forward", folds=len(n_test))
    if list(folds) == [2] * 5 and n_test.sum() == 5 * rows:
        return scheme("five_by_two")
    return scheme("kfold", folds=int(folds.max()), repeats=repeats)
