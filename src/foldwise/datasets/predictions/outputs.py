"""What one model of a predictions file gave: labels, probabilities, scores that only rank, or values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from foldwise.datasets.predictions.prediction_file import Lines, PredictionFile
from foldwise.datasets.reading.column_names import listing
from foldwise.datasets.typing.categories import Categories
from foldwise.records.arrays import Floats, Ints
from foldwise.records.learner import TIE, decide
from foldwise.records.predictions import NO_LABEL

SUM_TOLERANCE = 0.02
"""Rounded probabilities may miss a sum of 1 by this, and by half a hundredth for each class."""


@dataclass(frozen=True, eq=False)
class Output:
    scores: Floats
    labels: Ints
    calibrated: bool = True
    cut: float | None = None
    """Where scores that are no probabilities were cut into labels."""
    names_classes: bool = True
    """False where the file does not say which class a high number stands for."""

    @property
    def is_labels_only(self) -> bool:
        return bool(np.isnan(self.scores[0]).all())


@dataclass(frozen=True, eq=False)
class OutputReader:
    file: PredictionFile
    categories: Categories | None
    """None for regression."""
    shares: Floats
    """Of the classes among the test rows. The largest wins a tie."""
    positive: int
    threshold: float | None
    reverse: bool = False
    """Whether a low number stands for the positive class."""

    @property
    def classes(self) -> tuple[str, ...]:
        return self.categories.levels if self.categories else ()

    def read(self, lines: Lines, single: list[str], by_class: Mapping[int, str], calibrated: bool) -> Output | None:
        """From columns of labels or scores, and of each class's probability. None where all of them are blank."""
        filled = [column for column in single if not self._is_blank(column, lines)]
        if self.categories is None:
            values = self.file.finite_numbers((filled or single)[0], lines)
            return Output(values[:, None], np.zeros(len(lines), np.int64))
        outputs = [self._labels_or_scores(column, lines) for column in filled]
        if any(not self.file.is_blank(column, lines) for column in by_class.values()):
            outputs.append(self._probabilities(by_class, lines, calibrated))
        labelled = [output for output in outputs if output.is_labels_only]
        scored = [output for output in outputs if output not in labelled]
        if labelled and scored:
            return replace(scored[-1], labels=labelled[0].labels, cut=None)
        return outputs[-1] if outputs else None

    def holds_labels(self, column: str, lines: Lines) -> bool:
        return bool(self.classes) and not np.isnan(self._codes(column, lines)).any()

    def _is_blank(self, column: str, lines: Lines) -> bool:
        return self.file.is_blank(column, lines) and not self.holds_labels(column, lines)

    def _codes(self, column: str, lines: Lines) -> Floats:
        """Each cell's class, or NaN. Scores are many distinct cells, so the first few decide whether to go on."""
        assert self.categories is not None
        head = self.categories.codes(self.file.cells(column, lines[:100]))
        return head if np.isnan(head).any() else self.categories.codes(self.file.cells(column, lines))

    def _labels_or_scores(self, column: str, lines: Lines) -> Output:
        codes = self._codes(column, lines)
        named = not np.isnan(codes).any()
        if not named:
            if len(self.classes) > 2 or np.isnan(self.file.numbers(column, lines[:100])).all():
                self.file.refuse(column, lines, np.isnan(codes), f"one of the classes ({listing(self.classes)})")
            scores = self.file.finite_numbers(column, lines)
            if not np.isin(scores, (0, 1)).all():
                return replace(self._from_scores(scores), names_classes=False)
            codes = np.where((scores == 1) != self.reverse, self.positive, 1 - self.positive)
        no_scores = np.broadcast_to(np.nan, (len(lines), len(self.classes)))
        return Output(no_scores, codes.astype(np.int64), names_classes=named)

    def _from_scores(self, given: Floats) -> Output:
        calibrated, scored = bool(((given >= 0) & (given <= 1)).all()), self.positive ^ self.reverse
        scores = np.column_stack([calibrated - given, given])[:, :: 1 if scored else -1]
        if calibrated:
            return Output(scores, decide(scores, self.shares))
        cut = 0.0 if self.threshold is None and given.min() < 0 < given.max() else self.threshold
        if cut is None:
            return Output(scores, np.full(len(scores), NO_LABEL), calibrated=False)
        return Output(scores, np.where(given > cut, scored, 1 - scored), calibrated=False, cut=cut)

    def _probabilities(self, by_class: Mapping[int, str], lines: Lines, calibrated: bool) -> Output:
        scores = np.zeros((len(lines), len(self.classes)))
        for k, column in by_class.items():
            scores[:, k] = own = self.file.finite_numbers(column, lines)
            outside = calibrated & (np.abs(own - 0.5) > 0.5 + 1e-6)
            self.file.refuse(column, lines, outside, "a probability from 0 to 1, or other scores in a column `score`,")
        if len(self.classes) == 2 and len(by_class) == 1:
            scores[:, 1 - k] = 1 - own
        if calibrated:
            total = scores.sum(axis=1)
            if (off := np.abs(total - 1) > SUM_TOLERANCE + 0.005 * len(self.classes)).any():
                line = self.file.line_numbers[lines[off.argmax()]]
                raise self.file.error(
                    f"on data line {line}, {listing(list(by_class.values()))} sum to "
                    f"{total[off.argmax()]:.4g}. Give every class's probability, or add a column `calibrated` "
                    "of False for scores that only rank."
                )
            # Float noise stays, so that an export's scores tie exactly where the study's did.
            scores = np.where(np.abs(scores - 0.5) > 0.5 + TIE, scores.clip(0, 1), scores)
        return Output(scores, decide(scores, self.shares), calibrated)
