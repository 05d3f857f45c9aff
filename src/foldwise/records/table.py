"""A dataset as numbers."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from foldwise.records.arrays import Floats, Ints
from foldwise.records.task import Task, task_of

T = TypeVar("T")


@dataclass(frozen=True)
class Column:
    name: str
    levels: tuple[str, ...] | None = None
    """A categorical column's values, in an order that no row influences. None for a numeric column."""
    position: int | None = field(default=None, compare=False)
    """Its place among the columns of its file, without the target. None for one that foldwise derived."""
    dtype: str | None = field(default=None, compare=False)
    """How pandas would hold it, if not as floats: `integer`, `date`, `boolean`, `category` or `text`."""


@dataclass(frozen=True, eq=False)
class Factor:
    """A column by whose levels the results are broken down."""

    name: str
    levels: tuple[str, ...]
    codes: Ints
    """Each row's index in `levels`. Rows with no value have a level of their own."""


@dataclass(frozen=True, eq=False)
class Table:
    """Every row of a dataset, test rows too. A fit may learn only from the rows of its `Sample`."""

    x: Floats
    """Rows × columns, column-major. A category is its index in `Column.levels`; NaN is missing; all else is finite."""
    y: NDArray[Any]
    """Indices into `classes` (int64), or the values of a regression target (float64)."""
    columns: tuple[Column, ...]
    classes: tuple[str, ...] = ()
    """Empty for regression."""
    groups: Ints | None = None
    """Rows with one code stay on one side of every split."""
    group_names: tuple[str, ...] = ()
    """The groups as typed, by code. Empty where the groups only tie copied rows together."""
    time: Floats | None = None
    held_out: int = 0
    """The last `held_out` rows are the outside test set, which only the `fixed` scheme touches."""
    file_rows: Ints | None = None
    """Each row's number among its file's data rows, from 0, where that is not its position."""
    aside: Mapping[str, Floats] = field(default_factory=dict)
    """Columns that no fit sees: existing scores, and the codes of given folds."""
    weights: Floats | None = None
    """Each row's case weight, above 0, for fits and measures. They are sampling weights: only their ratios matter."""
    site: Factor | None = None
    subgroups: tuple[Factor, ...] = ()
    parents: Ints | None = None
    """Where SMOTE added rows: rows × 2, the real rows that each lies between. A real row is its own."""
    _derived: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def task(self) -> Task:
        return task_of(len(self.classes))

    @property
    def is_regression(self) -> bool:
        return not self.classes

    @property
    def outputs(self) -> int:
        """The width of a prediction: one per class, or 1 for regression."""
        return len(self.classes) or 1

    @property
    def factors(self) -> tuple[Factor, ...]:
        return self.subgroups if self.site is None else (self.site, *self.subgroups)

    def place_of(self, positive: str | None) -> int:
        """Of the positive class among `classes`: the second, unless another is named."""
        return self.classes.index(positive) if positive in self.classes else 1

    def weights_of(self, rows: Ints) -> Floats:
        return np.ones(len(rows)) if self.weights is None else self.weights[rows]

    def derived(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A value that depends on `x` alone, such as rank codes, computed once for all fits."""
        if key not in self._derived:
            self._derived[key] = compute()
        return self._derived[key]

    def with_target(self, y: NDArray[Any], classes: tuple[str, ...]) -> "Table":
        return replace(self, y=y, classes=classes)

    def with_features(self, x: Floats, columns: tuple[Column, ...]) -> "Table":
        x = np.asfortranarray(x).view()
        x.flags.writeable = False  # Fits share it.
        return replace(self, x=x, columns=columns, _derived={})

    def with_columns(self, indices: Sequence[int] | Ints) -> "Table":
        return self.with_features(self.x[:, indices], tuple(self.columns[j] for j in indices))
