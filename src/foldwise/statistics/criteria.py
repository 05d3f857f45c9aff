"""What else is known of one model: its confusions, size, stability, tuned values and times."""

import json
from collections import Counter
from collections.abc import Iterator

import numpy as np

from foldwise.statistics.entrant import Entrant
from foldwise.statistics.frames import Block


def confusion(entrant: Entrant) -> Iterator[Block]:
    t, classes, design = entrant.tested, np.array(entrant.panel.classes, object), entrant.design
    if len(classes) and "labels" not in entrant.lacks:
        counts = np.bincount(t.y * len(classes) + t.labels, minlength=len(classes) ** 2)
        yield {
            "model": entrant.name,
            "truth": np.repeat(classes, len(classes)),
            "predicted": np.tile(classes, len(classes)),
            "count": counts / design.repeats if design.repeats > 1 else counts,
        }


def criteria(entrant: Entrant) -> Block:
    stored, fits = entrant.stored, slice(entrant.design.splits)
    size, disagreement = stored.size[fits].mean(), instability(entrant)
    notes = ["the model's size is unknown"] if np.isnan(size) else []
    if np.isnan(disagreement):
        notes.append(entrant.lacks.get("labels", "no row is tested twice, so there is no instability to see"))
    return {
        "model": entrant.name,
        "size": size,
        "members": stored.n_members[fits].mean(),
        "instability": disagreement,
        "note": "; ".join(notes),
    }


def instability(entrant: Entrant) -> float:
    """How often two fits that test one row disagree on it; for regression, their root mean square difference."""
    t, row = entrant.tested, entrant.design.row
    times = np.bincount(row)
    again = times > 1
    if not again.any() or "labels" in entrant.lacks:
        return np.nan
    if entrant.panel.classes:
        votes = np.bincount(row * t.n_classes + t.labels, minlength=len(times) * t.n_classes).reshape(len(times), -1)
        return float(1 - np.mean((votes * (votes - 1)).sum(axis=1)[again] / (times * (times - 1))[again]))
    centred = t.scores[:, 0] - (np.bincount(row, t.scores[:, 0]) / times)[row]
    return float(np.sqrt(2 * np.mean(np.bincount(row, centred**2)[again] / (times[again] - 1))))


def tuning(entrant: Entrant) -> Iterator[Block]:
    """By setting, with the commonest value first."""
    counts: Counter[tuple[str, str]] = Counter()
    for chosen, fits in Counter(entrant.stored.chosen[: entrant.design.splits].tolist()).items():
        for setting, value in json.loads(chosen).items():
            counts[setting, value if isinstance(value, str) else json.dumps(value)] += fits
    for (setting, value), fits in sorted(counts.items(), key=lambda item: (item[0][0], -item[1], item[0][1])):
        share = fits / entrant.design.splits
        yield {"model": entrant.name, "setting": setting, "value": value, "splits": fits, "share": share}


def timings(entrant: Entrant) -> Iterator[Block]:
    stored = entrant.stored
    if np.isfinite(stored.fit_seconds).all():
        yield {
            "model": entrant.name,
            "fit_seconds": stored.fit_seconds.mean(),
            "predict_seconds": stored.predict_seconds.mean(),
            "update_seconds": (stored.fit_seconds / np.fmax(stored.n_members, 1)).mean(),
            "row_microseconds": 1e6 * stored.predict_seconds.sum() / stored.n_test.sum(),
            "splits": len(stored.n_test),
        }
