"""What else is known of one model: its confusions, size, stability, tuned values and times."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from foldwise.statistics.frames import Piece
from foldwise.statistics.measured import Measured
from foldwise.statistics.resample_result import ResampleResult

FEW_CLASSES = 30
"""Of more, the confusion table lists only the cells that are not 0."""


def confusion(result: ResampleResult) -> Iterator[Piece]:
    t, classes, design = result.tested, np.array(result.panel.classes, object), result.design
    if len(classes) and "labels" not in result.lacks:
        weights = design.case_weights if design.weighted else None
        counts = np.bincount(t.y * len(classes) + t.labels, weights, len(classes) ** 2)
        cells = np.flatnonzero(counts) if len(classes) > FEW_CLASSES else np.arange(len(counts))
        yield {
            "model": result.name,
            "truth": classes[cells // len(classes)],
            "predicted": classes[cells % len(classes)],
            "count": counts[cells] / design.repeats if design.repeats > 1 else counts[cells],
        }


def split_estimates(result: ResampleResult, measured: Mapping[str, Measured]) -> Iterator[Piece]:
    scored = result.stored.scored
    splits = {"model": result.name, "repeat": result.stored.repeat[scored], "fold": result.stored.fold[scored]}
    for measure, own in measured.items() if result.design.inference.has_splits else ():
        yield splits | {"measure": measure, "value": own.spread.by_split}


def criteria(result: ResampleResult) -> Piece:
    stored, fits = result.stored, slice(result.design.splits)
    size, disagreement = stored.size[fits].mean(), instability(result)
    notes = ["the model's size is unknown"] if np.isnan(size) else []
    if np.isnan(disagreement):
        notes.append(result.lacks.get("labels", "no row is tested twice, so there is no instability to see"))
    return {
        "model": result.name,
        "size": size,
        "members": stored.n_members[fits].mean(),
        "instability": disagreement,
        "note": "; ".join(notes),
    }


def instability(result: ResampleResult) -> float:
    """How often two fits that test one row disagree on it; for regression, their root mean square difference."""
    t, row = result.tested, result.design.row
    times = np.bincount(row)
    again = times > 1
    if not again.any() or "labels" in result.lacks:
        return np.nan
    weights = (np.bincount(row, result.design.case_weights) / times)[again]
    if result.panel.classes:
        votes = np.bincount(row * t.n_classes + t.labels, minlength=len(times) * t.n_classes).reshape(len(times), -1)
        agreement = (votes * (votes - 1)).sum(axis=1)[again] / (times * (times - 1))[again]
        return float(1 - np.average(agreement, weights=weights))
    centred = t.scores[:, 0] - (np.bincount(row, t.scores[:, 0]) / times)[row]
    return float(np.sqrt(2 * np.average(np.bincount(row, centred**2)[again] / (times[again] - 1), weights=weights)))


def tuning(result: ResampleResult) -> Iterator[Piece]:
    """By setting, with the commonest value first."""
    counts: Counter[tuple[str, str]] = Counter()
    for chosen, fits in Counter(result.stored.chosen[: result.design.splits].tolist()).items():
        for setting, value in json.loads(chosen).items():
            counts[setting, value if isinstance(value, str) else json.dumps(value)] += fits
    for (setting, value), fits in sorted(counts.items(), key=lambda item: (item[0][0], -item[1], item[0][1])):
        share = fits / result.design.splits
        yield {"model": result.name, "setting": setting, "value": value, "splits": fits, "share": share}


def timings(result: ResampleResult) -> Iterator[Piece]:
    stored, fits = result.stored, ~result.stored.inner
    if np.isfinite(stored.fit_seconds).all():
        yield {
            "model": result.name,
            "fit_seconds": stored.fit_seconds[fits].mean(),
            "predict_seconds": stored.predict_seconds[fits].mean(),
            "update_seconds": (stored.fit_seconds / np.fmax(stored.n_members, 1))[fits].mean(),
            "row_microseconds": 1e6 * stored.predict_seconds[fits].sum() / stored.n_test[fits].sum(),
            "splits": int(fits.sum()),
        }
