"""Calibration and a threshold, both learnt from one set of out-of-fold predictions."""

from dataclasses import dataclass

import numpy as np

from foldwise.errors import StudyError
from foldwise.learners.delegate import Delegate
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import Learner, Model
from foldwise.records.sample import Sample
from foldwise.records.seeds import Seed, derive
from foldwise.records.table import Table
from foldwise.resampling.inner import inner_splits
from foldwise.settings.steps import INNER_FOLDS, Aim, Stakes, Steps
from foldwise.steps import threshold
from foldwise.steps.calibrate import Calibration
from foldwise.steps.decided import Thresholded


@dataclass(frozen=True)
class Validating:
    """`learner` selects and balances inside each inner fold, so the rows that it predicts are real and unseen."""

    learner: Learner
    steps: Steps
    positive: str | None
    stakes: Stakes

    def fit(self, table: Table, sample: Sample, seed: Seed) -> Model:
        model = self.learner.fit(table, sample, seed)
        tested, scores = self._out_of_fold(table, sample, seed)
        y = table.y[tested.rows]
        # With one class among the rows, as in a tiny sample, there is nothing to learn from.
        learnable = len(np.unique(y[tested.mass > 0])) > 1
        if self.steps.calibrate and learnable:
            classes = np.flatnonzero(sample.prior(table))
            calibration = Calibration.learn(self.steps.calibrate, scores, y, tested.mass, classes)
            model, scores = Calibrated(model, calibration), calibration(scores)
        if (rule := self.steps.threshold) is None:
            return model
        positive = table.place_of(self.positive)
        if isinstance(rule, float):
            if not model.calibrated and not self.steps.calibrate:
                raise StudyError(f"`threshold: {rule:g}` needs probabilities, which it lacks. Add `calibrate`.")
            return Thresholded(model, positive, rule, learnt=False)
        if not learnable:
            return Thresholded(model, positive, 0.5, learnt=True)
        known = scores[:, positive], y == positive, tested.mass
        if isinstance(rule, Aim):
            return Thresholded(model, positive, threshold.for_aim(rule, *known), learnt=True)
        share = self.stakes.prevalence or sample.prior(table)[positive]
        stakes = self.stakes.false_positive * (1 - share), self.stakes.false_negative * share
        return Thresholded(model, positive, threshold.best(rule, *known, stakes), learnt=True)

    def _out_of_fold(self, table: Table, sample: Sample, seed: Seed) -> tuple[Sample, Floats]:
        """The rows that some inner split tests, which under `time` are not all, and their scores."""
        splits = inner_splits(table, sample, INNER_FOLDS, derive(seed, "steps")) if self.steps.validates else []
        scores = np.full((len(sample), table.outputs), np.nan)
        for split in splits:
            found = self.learner.fit(table, split.train, seed).predict(table, split.test)
            scores[np.searchsorted(sample.rows, split.test)] = found
        tested = ~np.isnan(scores[:, 0])
        return Sample(sample.rows[tested], sample.counts[tested], sample.weights[tested]), scores[tested]


@dataclass(frozen=True, eq=False)
class Calibrated(Delegate):
    calibration: Calibration

    def predict(self, table: Table, rows: Ints) -> Floats:
        return self.calibration(self.model.predict(table, rows))

    def own_labels(self, table: Table, rows: Ints, scores: Floats) -> Ints | None:
        """A threshold that the model set on purpose stands. Else the likeliest class wins."""
        if not self.model.has_threshold:
            return None
        return self.model.own_labels(table, rows, self.model.predict(table, rows))

    def staged_predictions(self, table: Table, rows: Ints, sizes: Ints) -> Floats | None:
        staged = self.model.staged_predictions(table, rows, sizes)
        return None if staged is None else np.array([self.calibration(scores) for scores in staged])

    @property
    def calibrated(self) -> bool:
        return True

    @property
    def labels_only(self) -> bool:
        return False
