"""One model of a panel, with its predictions as the dataset's settings read them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from foldwise.measures.tested import Tested
from foldwise.records.arrays import Ints
from foldwise.records.panel import Panel
from foldwise.records.predictions import Predictions, lacks_of
from foldwise.settings.measures import Needs
from foldwise.statistics.design import Design
from foldwise.statistics.replicates import InnerReplicates, Replicates


@dataclass(frozen=True, eq=False)
class ResampleResult:
    name: str
    panel: Panel
    design: Design
    replicates: Replicates

    @property
    def stored(self) -> Predictions:
        return self.panel.predictions[self.name]

    @property
    def type(self) -> str:
        return next(model.type for model in self.panel.models if model.name == self.name)

    @property
    def positive(self) -> int:
        classes, named = self.panel.classes, self.panel.judging.positive
        return classes.index(named) if named in classes else 1

    @cached_property
    def lacks(self) -> dict[Needs | None, str]:
        """Why there are no measures that need a certain kind of prediction."""
        reasons: dict[Needs | None, str] = {}
        if self.design.inference.leaves_one_out:
            reasons["scores"] = (
                "the scores of different fits cannot be ranked together, and each fit tests too few rows"
            )
        return reasons | lacks_of(self.stored)

    @property
    def keeps_its_labels(self) -> bool:
        """Whether the dataset's threshold and costs may not decide anew from the model's scores."""
        return "probabilities" in self.lacks or bool(self.stored.has_threshold.any())

    @cached_property
    def is_all_or_nothing(self) -> bool:
        """Whether every probability is 0 or 1, as an unpruned tree's are."""
        return bool(self.panel.classes) and bool(((self.tested.scores == 0) | (self.tested.scores == 1)).all())

    @property
    def draws_its_cut(self) -> bool:
        """Whether its labels follow the training set, as those of a column of probabilities do not."""
        return self.type != "column" or "probabilities" in self.lacks

    @property
    def threshold(self) -> float | None:
        """The dataset's, where it applies to this model."""
        applies = len(self.panel.classes) == 2 and not self.keeps_its_labels
        return self.panel.judging.threshold if applies else None

    @cached_property
    def labels(self) -> Ints:
        if self.threshold is None:
            return self.stored.labels
        return np.where(self.stored.scores[:, self.positive] > self.threshold, self.positive, 1 - self.positive)

    @cached_property
    def tested(self) -> Tested:
        design, judging, entries = self.design, self.panel.judging, slice(self.design.entries)
        trained_on = self.stored.prior[: design.splits]
        costs_matter = judging.costs is not None or judging.priors is not None
        return Tested(
            y=self.panel.y[self.stored.rows[entries]],
            scores=self.stored.scores[entries],
            labels=self.labels[entries],
            weights=design.weights,
            split=design.split,
            repeat=design.repeat,
            positive=self.positive,
            costs=None if judging.costs is None else np.array(judging.costs, float),
            priors=None if judging.priors is None else np.array(judging.priors) / sum(judging.priors),
            trained_on=trained_on if np.isfinite(trained_on).all() else None,
            labels_are_final=self.threshold is not None or self.keeps_its_labels or not costs_matter,
            tally=self.replicates,
        )

    @cached_property
    def inner(self) -> Tested | None:
        """The predictions of the inner fits, with each cell as a split."""
        if (nesting := self.design.nesting) is None:
            return None
        outer, layers = self.tested, nesting.folds - 1
        return replace(
            outer,
            y=np.tile(outer.y, layers),
            scores=self.stored.scores[nesting.entry],
            labels=self.labels[nesting.entry],
            weights=np.tile(outer.weights, layers),
            split=nesting.cell,
            repeat=nesting.cell // nesting.folds,
            trained_on=None if outer.trained_on is None else self.stored.prior[nesting.fit],
            tally=InnerReplicates(nesting),
        )

    @property
    def untouched(self) -> Tested:
        """With the model's own labels, whatever the threshold."""
        return replace(self.tested, labels=self.stored.labels[: self.design.entries])

    @property
    def full_fit(self) -> Tested | None:
        entries = slice(self.design.entries, None)
        rows = self.stored.rows[entries]
        if not len(rows):
            return None
        one_split = np.zeros(len(rows), np.int64)
        scores, labels = self.stored.scores[entries], self.labels[entries]
        weights = np.ones(len(rows)) if self.panel.weights is None else self.panel.weights[rows]
        return Tested(self.panel.y[rows], scores, labels, weights, one_split, one_split)
