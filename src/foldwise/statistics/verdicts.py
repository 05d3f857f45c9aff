"""All that is decided on one measure: the pairs' verdicts, the shortlist and the choice."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from foldwise.records.panel import Panel
from foldwise.statistics.choice import choice
from foldwise.statistics.comparisons import Comparison, compare
from foldwise.statistics.design import Design
from foldwise.statistics.disagreement import Disagreement
from foldwise.statistics.frames import Piece
from foldwise.statistics.measured import Measured
from foldwise.statistics.shortlist import Shortlist


@dataclass(frozen=True, eq=False)
class Verdicts:
    measure: str
    values: Mapping[str, float]
    """The estimates of the models that have the measure. The jackknife's and the bootstrap's differ from `measured`."""
    measured: Mapping[str, Measured]
    errors: Disagreement | None
    design: Design
    panel: Panel

    @cached_property
    def comparison(self) -> Comparison | None:
        if not self.design.inference.has_tests or len(self.measured) < 2:
            return None
        return compare(self.measure, self.measured, self.errors, self.design, self.panel.judging)

    @cached_property
    def shortlist(self) -> Shortlist:
        ranked = [model.name for model in self.panel.models if model.rank and model.name in self.values]
        values = {model: self.values[model] for model in ranked}
        return Shortlist.of(self.measure, values, self.comparison, self.panel.judging.alpha)

    @cached_property
    def pairs(self) -> Piece | None:
        return self._pairs(self.panel.judging.control)

    @property
    def all_pairs(self) -> Piece | None:
        """Whatever the control."""
        return self.pairs if self.panel.judging.control is None else self._pairs(None)

    @property
    def choice(self) -> Piece:
        return choice(self.shortlist, self.measured, self.comparison, self.design, self.panel)

    def _pairs(self, control: str | None) -> Piece | None:
        if self.comparison is None:
            return None
        return self.comparison.piece(self.panel.judging, control, self.shortlist.families)
