"""A model that sees only some of the columns."""

from dataclasses import dataclass, replace

from foldwise.learners.delegate import Delegate
from foldwise.learners.prior import Prior
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed
from foldwise.records.table import Table


@dataclass(frozen=True)
class OnColumns:
    learner: Learner
    columns: tuple[str, ...]

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        view = _narrowed(table, self.columns)
        # A random subspace may hold none of the view's columns.
        learner = self.learner if view.columns else Prior()
        return ViewModel(learner.fit(view, sample, seed), self.columns)


@dataclass(frozen=True, eq=False)
class ViewModel(Delegate):
    columns: tuple[str, ...]

    def seen(self, table: Table) -> Table:
        return _narrowed(table, self.columns)


def _narrowed(table: Table, names: tuple[str, ...]) -> Table:
    def narrow() -> Table:
        wanted = set(names)
        return table.with_columns([j for j, column in enumerate(table.columns) if column.name in wanted])

    # One copy serves every split, and keeps its rank codes. The target may differ between calls.
    return replace(table.derived(("view", names), narrow), y=table.y, classes=table.classes)
