"""Between the user's labels and the numbers 0, 1, … that an estimator gets for them."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.datasets.reading.column_names import find
from foldwise.errors import StudyError, suggest
from foldwise.learners.foreign.parts import params_of, parts_of
from foldwise.records.arrays import Ints

WEIGHTS = ("class_weight", "class_weights")
KEYED_BY_CLASS = (*WEIGHTS, "sampling_strategy")
NAMING_A_CLASS = ("pos_label", "constant")


class ByLabel(dict[str, Any]):
    """A param from a study file, whose keys must be labels."""


@dataclass(frozen=True, eq=False)
class Numbering:
    classes: tuple[str, ...]
    """All that the table has."""
    present: Ints
    """Those of the training rows. The estimator knows `present[i]` as i."""

    def renumber_params(self, estimator: Any) -> None:
        """Put numbers in place of the labels that the params of the estimator and its parts name."""
        for prefix, part in parts_of(estimator).items():
            for name, value in params_of(part).items():
                if (renumbered := self._renumbered(prefix + name, name, value)) is not value:
                    part.set_params(**{name: renumbered})

    def codes(self, answers: Any) -> Ints:
        """The table's classes, from an estimator's `classes_` or predictions."""
        distinct, index = np.unique(np.ravel(answers), return_inverse=True)
        numbers = [_number(each) for each in distinct.tolist()]
        if set(numbers) <= set(range(len(self.present))):
            return self.present[np.array(numbers, np.int64)][index]
        # An estimator that was fitted elsewhere answers with the labels themselves.
        codes = [self._code(each) for each in distinct.tolist()]
        if None in codes:
            raise ValueError(f"the estimator should answer with a class, not {distinct[codes.index(None)]}")
        return np.array(codes, np.int64)[index]

    def _renumbered(self, key: str, name: str, value: Any) -> Any:
        if name in KEYED_BY_CLASS and isinstance(value, Mapping):
            codes = self._named(key, list(value), may_be_numbers=not isinstance(value, ByLabel))
            given = dict(zip(codes, value.values(), strict=True))
            return {i: given.get(code, 1) for i, code in enumerate(self.present) if name in WEIGHTS or code in given}
        if name in NAMING_A_CLASS and isinstance(value, str | int | float | np.generic):
            return self._position(key, value)
        if name == "scoring" and (label := getattr(value, "_kwargs", {}).get("pos_label")) is not None:
            scorer = copy(value)
            scorer._kwargs = value._kwargs | {"pos_label": self._position(key, label)}
            return scorer
        return value

    def _position(self, key: str, label: Any) -> int:
        (code,) = self._named(key, [label], may_be_numbers=True)
        if code not in self.present:
            raise StudyError(f"`{key}` names the class '{label}', which no training row has.")
        return int(np.searchsorted(self.present, code))

    def _named(self, key: str, labels: list[Any], may_be_numbers: bool) -> list[int]:
        """The classes with these labels or, if some label is unknown, with these numbers from 0."""
        codes = [self._code(label) for label in labels]
        if None not in codes:
            return [code for code in codes if code is not None]
        if may_be_numbers and all(label in range(len(self.classes)) for label in labels):
            return [int(label) for label in labels]
        unknown = labels[codes.index(None)]
        raise StudyError(f"The target has no class '{unknown}', which `{key}` names. {suggest(unknown, self.classes)}")

    def _code(self, label: Any) -> int | None:
        numbers = [_number(each) for each in self.classes]
        if str(label) not in self.classes and (number := _number(label)) is not None:
            return numbers.index(number) if number in numbers else None
        name = find(str(label), self.classes)
        return None if name is None else self.classes.index(name)


def _number(label: Any) -> float | None:
    try:
        return float({"true": 1, "false": 0}.get(str(label).lower(), label))
    except ValueError:
        return None
